#include "studies/link_figures.h"

#include <algorithm>

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration series_step = 500ms;
constexpr double share_after_rise = 0.85;
constexpr Duration queue_after_fall = 100ms;

double capacity_at(const LinkPlan& plan, Time time) {
    const auto next = std::ranges::upper_bound(plan.changes, time, {}, &RateChange::at);
    const auto rate = next == plan.changes.begin() ? plan.out.rate : std::prev(next)->rate;
    return static_cast<double>(rate.value()) / 1e6;
}

/// The slowest answer to a rise of the link's rate, and to a fall.
void add_reactions(Record& figures, const LinkPlan& plan, const LinkLogs& logs) {
    double rise = 0;
    double fall = 0;
    for (std::size_t i = 0; i < plan.changes.size(); ++i) {
        const Window stage{plan.changes[i].at, i + 1 < plan.changes.size() ? plan.changes[i + 1].at
                                                                           : plan.timing.total()};
        const double mbit = capacity_at(plan, stage.begin);
        if (mbit > capacity_at(plan, stage.begin - 1ns)) {
            rise = std::max(rise, seconds_to_reach(logs.large, stage, share_after_rise * mbit));
        } else {
            fall = std::max(fall, seconds_to_drain(logs.out, stage, queue_after_fall));
        }
    }
    figures["rise_s"] = cell(rise);
    figures["fall_s"] = cell(fall);
}

std::vector<Record> series_of(const LinkPlan& plan, const LinkLogs& logs) {
    std::vector<Record> series;
    for (Time end = series_step; end <= plan.timing.total(); end += series_step) {
        const Window step{end - series_step, end};
        series.push_back(
            {{"at_s", field(in_seconds(end))},
             {"capacity_mbit_per_s", field(capacity_at(plan, step.begin))},
             {"sent_mbit_per_s", cell(bytes_sent(logs.out, step) * 8e-6 / in_seconds(series_step))},
             {"mbit_per_s", cell(mbit_per_s(logs.large, step))},
             {"queue_ms", cell(queue_ms(logs.out, step, 0.5))}});
    }
    return series;
}

} // namespace

Findings link_findings(const LinkPlan& plan, const LinkLogs& logs) {
    const Window window{plan.timing.warm_up, plan.timing.warm_up + plan.timing.counted};
    const double goodput = mbit_per_s(logs.large, window);
    const double percent_per_mbit = 100 / capacity_at(plan, 0s);
    const FlowLog& first = *logs.large.front();
    Record figures{
        {"mbit_per_s", cell(goodput)},
        {"queue_p50_ms", cell(queue_ms(logs.out, window, 0.5))},
        {"queue_p99_ms", cell(queue_ms(logs.out, window, 0.99))},
        {"overflow_percent", cell(std::max(overflow_percent(logs.out, logs.socket_overflows),
                                           overflow_percent(logs.back)))},
        {"first_s", cell(seconds_to_first(first))}};
    if (!plan.changes.empty()) {
        add_reactions(figures, plan, logs);
    } else {
        figures["link_percent"] = cell(goodput * percent_per_mbit);
    }
    if (!logs.rival.empty()) {
        figures["rival_percent"] = cell(mbit_per_s(logs.rival, window) * percent_per_mbit);
    }
    if (logs.large.size() > 1) {
        figures["unevenness"] = cell(unevenness(logs.large, window));
    }
    if (first.flow.per_second > 0) {
        figures["frames_per_s"] = cell(messages_per_s(logs.large, window));
        figures["oldest_ms"] = cell(oldest_ms(logs.large, window));
    }
    if (!logs.small.empty()) {
        figures["small_p50_ms"] = cell(latency_ms(logs.small, window, 500));
        figures["small_p99_ms"] = cell(latency_ms(logs.small, window, 990));
    }
    return {figures, series_of(plan, logs)};
}

} // namespace taut::bench
