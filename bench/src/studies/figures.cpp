#include "studies/figures.h"

#include <algorithm>
#include <limits>
#include <set>

#include "results/table.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

constexpr double never = std::numeric_limits<double>::infinity();

std::span<const Arrival> within(const FlowLog& flow, Window window) {
    return {std::ranges::lower_bound(flow.arrivals, window.begin, {}, &Arrival::at),
            std::ranges::lower_bound(flow.arrivals, window.end, {}, &Arrival::at)};
}

} // namespace

std::string cell(std::optional<double> value) {
    return value ? field(*value, 4) : "";
}

double in_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

double mbit_per_s(const Flows& flows, Window window) {
    std::size_t bytes = 0;
    for (const FlowLog* flow : flows) {
        for (const Arrival& arrival : within(*flow, window)) {
            bytes += arrival.bytes;
        }
    }
    return static_cast<double>(bytes) * 8 / 1e6 / in_seconds(window.end - window.begin);
}

double messages_per_s(const Flows& flows, Window window) {
    std::size_t count = 0;
    for (const FlowLog* flow : flows) {
        count += within(*flow, window).size();
    }
    return static_cast<double>(count) / in_seconds(window.end - window.begin);
}

double unevenness(const Flows& flows, Window window) {
    double least = never;
    double most = 0;
    for (const FlowLog* flow : flows) {
        const double rate = mbit_per_s({flow}, window);
        least = std::min(least, rate);
        most = std::max(most, rate);
    }
    return least > 0 ? most / least : never;
}

std::optional<double> latency_ms(const Flows& flows, Window window, std::size_t per_mille) {
    Tally tally(window);
    for (const FlowLog* flow : flows) {
        for (std::uint64_t number = 0; flow->due(number) < window.end; ++number) {
            tally.expect(flow->due(number));
        }
        std::set<std::uint64_t> seen;
        for (const Arrival& arrival : flow->arrivals) {
            if (seen.insert(arrival.number).second) {
                tally.complete(flow->due(arrival.number), arrival.at);
            }
        }
    }
    return tally.percentile_ms(per_mille);
}

double oldest_ms(const Flows& flows, Window window) {
    std::optional<Duration> oldest;
    for (const FlowLog* flow : flows) {
        for (const Arrival& arrival : within(*flow, window)) {
            oldest = std::max(oldest.value_or(0s), arrival.at - flow->due(arrival.number));
        }
    }
    return oldest ? in_ms(*oldest) : never;
}

double seconds_to_first(const FlowLog& flow) {
    return flow.arrivals.empty() ? never : in_seconds(flow.arrivals.front().at - flow.start);
}

double longest_gap_ms(const FlowLog& flow, Window window) {
    Duration longest{};
    Time previous = window.begin;
    for (const Arrival& arrival : within(flow, window)) {
        longest = std::max(longest, arrival.at - std::exchange(previous, arrival.at));
    }
    const bool resumed = !flow.arrivals.empty() && flow.arrivals.back().at >= window.end;
    return resumed ? in_ms(std::max(longest, window.end - previous)) : never;
}

std::size_t disordered(const FlowLog& flow) {
    std::size_t count = 0;
    std::uint64_t next = 0;
    for (const Arrival& arrival : flow.arrivals) {
        count += arrival.number < next ? 1 : 0;
        next = std::max(next, arrival.number + 1);
    }
    return count;
}

std::size_t missing(const FlowLog& flow, Duration end) {
    std::set<std::uint64_t> awaited;
    for (std::uint64_t number = 0; flow.due(number) < end; ++number) {
        awaited.insert(number);
    }
    for (const Arrival& arrival : flow.arrivals) {
        awaited.erase(arrival.number);
    }
    return awaited.size();
}

double seconds_to_reach(const Flows& flows, Window window, double mbit) {
    for (Time time = window.begin; time <= window.end; time += 50ms) {
        if (mbit_per_s(flows, {time - 500ms, time}) >= mbit) {
            return in_seconds(time - window.begin);
        }
    }
    return never;
}

double bytes_sent(const std::vector<Passage>& passages, Window window) {
    double bytes = 0;
    for (const Passage& passage : passages) {
        bytes += window.contains(passage.at) ? passage.size : 0;
    }
    return bytes;
}

std::optional<double> queue_ms(const std::vector<Passage>& passages, Window window,
                               double quantile) {
    std::vector<Duration> waits;
    for (const Passage& passage : passages) {
        if (window.contains(passage.at) && !passage.overflowed) {
            waits.push_back(passage.wait);
        }
    }
    if (waits.empty()) {
        return std::nullopt;
    }
    const auto rank = static_cast<std::ptrdiff_t>(quantile * static_cast<double>(waits.size() - 1));
    std::ranges::nth_element(waits, waits.begin() + rank);
    return in_ms(waits[rank]);
}

double overflow_percent(const std::vector<Passage>& passages, std::uint64_t more) {
    const std::uint64_t overflowed = more + std::ranges::count_if(passages, &Passage::overflowed);
    return 100.0 * static_cast<double>(overflowed) /
           static_cast<double>(std::max<std::size_t>(passages.size(), 1));
}

double seconds_to_drain(const std::vector<Passage>& passages, Window window, Duration wait) {
    Time calm_since = window.begin;
    for (const Passage& passage : passages) {
        if (!window.contains(passage.at)) {
            continue;
        }
        if (passage.overflowed || passage.wait > wait) {
            calm_since = passage.at;
        } else if (passage.at - calm_since >= 1s) {
            return in_seconds(calm_since - window.begin);
        }
    }
    return never;
}

} // namespace taut::bench
