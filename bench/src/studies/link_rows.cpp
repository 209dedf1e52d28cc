#include <algorithm>

#include "studies/link_trial.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

constexpr Timing usual_timing{5s, 12s};
constexpr std::size_t frame_bytes = 30'000;
constexpr Flow small_messages{.size = 64, .per_second = 50, .options = {.channel = 1}};

/// One direction: its rate in IP bytes, and a drop-tail queue given as time at that rate.
Impairments way(double mbit, Duration round_trip, Duration queue, double loss = 0) {
    const double bits = mbit * 1e6;
    return {.loss = loss,
            .delay = round_trip / 2,
            .rate = static_cast<std::uint64_t>(bits),
            .queue = static_cast<std::size_t>(bits / 8 * in_ms(queue) / 1000)};
}

LinkPlan both_ways(const Impairments& link, Timing timing = usual_timing) {
    return {link, link, timing};
}

Flow frames(Class cls, std::int64_t per_second, const SendOptions& options = {}) {
    return {frame_bytes, per_second, cls, options, true};
}

StudyRow row(const std::string& name, const std::string& label, const LinkPlan& plan,
             std::vector<Target> targets) {
    std::vector<std::string> transports{"taut", "taut-fixed", "bbr", "cubic"};
    const std::vector<Flow>& flows = plan.senders[0].flows;
    if (plan.senders.size() == 1 && flows.size() == 1 && flows[0].per_second == 0) {
        transports.emplace_back("ngtcp2");
    }
    targets.push_back(at_most("overflow_percent", plan.beside_cubic ? 10 : 3));

    const Impairments& link = plan.out;
    const double packets_with_acks = 1.5;
    const auto packet_bits = static_cast<double>(8 * link.mtu.value_or(1228));
    const double load = packets_with_acks * static_cast<double>(*link.rate) / packet_bits;
    const double overhead = 200; // So that the slowest rows do not all start at once.
    return {name,
            label,
            transports,
            std::move(targets),
            plan.timing.total(),
            load + overhead,
            [plan](const Contender& contender, std::uint64_t seed) {
                return run_link_trial(plan, contender, seed);
            }};
}

StudyRow long_link() {
    return row("long", "100 Mbit/s, 100 ms, queue 100 ms", both_ways(way(100, 100ms, 100ms)),
               {at_least("mbit_per_s", 0.9, "bbr")});
}

StudyRow stock_buffers() {
    StudyRow stock = long_link();
    stock.name = "long-stock";
    stock.label = "the same, stock socket buffers";
    stock.transports = {"taut-stock", "bbr"};
    return stock;
}

StudyRow thin_return() {
    LinkPlan plan = both_ways(way(10, 30ms, 60ms));
    plan.back = way(0.1, 30ms, 300ms);
    return row("thin-return", "10 Mbit/s, 30 ms, queue 60 ms; 100 kbit/s back, queue 300 ms", plan,
               {at_least("mbit_per_s", 8.5)});
}

StudyRow beside_cubic(std::chrono::milliseconds queue) {
    LinkPlan plan = both_ways(way(10, 30ms, queue), {5s, 35s});
    plan.beside_cubic = true;
    const std::string depth = std::to_string(queue.count());
    return row("cubic-" + depth, "beside CUBIC: 10 Mbit/s, 30 ms, queue " + depth + " ms", plan,
               {at_least("link_percent", 25), at_least("rival_percent", 25)});
}

StudyRow three_flows() {
    LinkPlan plan = both_ways(way(3.5, 100ms, 300ms), {55s, 15s});
    plan.senders = {{.start = 0s}, {.start = 20s}, {.start = 40s}};
    return row("three", "three flows, 20 s apart: 3.5 Mbit/s, 100 ms, queue 300 ms", plan,
               {at_most("unevenness", 1.5)});
}

StudyRow changing() {
    LinkPlan plan = both_ways(way(1, 100ms, 300ms), {5s, 55s});
    for (const auto& [at, mbit] : {std::pair{15s, 2.5}, {30s, 0.6}, {45s, 1.0}}) {
        const Impairments link = way(mbit, 100ms, 300ms);
        plan.changes.push_back({at, link.rate, link.queue});
    }
    StudyRow changing_link = row("changing", "1, 2.5, 0.6, then 1 Mbit/s; 100 ms, queue 300 ms",
                                 plan, {at_most("rise_s", 3), at_most("fall_s", 3)});
    changing_link.plotted = true;
    return changing_link;
}

StudyRow small_beside_bulk() {
    LinkPlan plan = both_ways(way(2, 30ms, 300ms, 0.02), {5s, 40s, 2s});
    plan.senders = {{{Flow{}, small_messages}}};
    return row(
        "small", "64 B at 50/s beside bulk: 2 Mbit/s, 30 ms, queue 300 ms, 2% loss", plan,
        {at_most("small_p50_ms", 40), at_most("small_p99_ms", 110), at_least("mbit_per_s", 1.65)});
}

StudyRow too_many_frames(const std::string& name, const std::string& kind, const Flow& flow) {
    LinkPlan plan = both_ways(way(1, 30ms, 300ms), {5s, 30s});
    plan.senders = {{{flow}}};
    std::vector targets{at_least("frames_per_s", 3.4)};
    if (flow.cls != Class::Unreliable) {
        targets.push_back(at_most("oldest_ms", 700));
    }
    return row("frames-" + name, "30 kB frames " + kind + ": 1 Mbit/s, 30 ms, queue 300 ms", plan,
               targets);
}

StudyRow shared_channel() {
    LinkPlan plan = both_ways(way(2, 30ms, 300ms), {5s, 40s, 2s});
    plan.shared_channel = true;
    plan.senders.clear();
    for (int member = 0; member < 5; ++member) {
        plan.senders.push_back(
            {{frames(Class::ReliableUnordered, 5, {.key = 1}), small_messages}, member * 43ms});
    }
    return row(
        "channel", "five send both kinds on one channel: 2 Mbit/s, 30 ms, queue 300 ms", plan,
        {at_most("small_p99_ms", 150), at_least("link_percent", 65), at_most("unevenness", 1.5)});
}

StudyRow small_mtu(std::size_t mtu) {
    Impairments link = way(10, 30ms, 60ms);
    link.mtu = mtu;
    LinkPlan plan = both_ways(link);
    plan.senders = {{{Flow{.size = frame_bytes}}}};
    const std::string size = std::to_string(mtu);
    return row("mtu-" + size, "MTU " + size + ", no ICMP: 10 Mbit/s, 30 ms, queue 60 ms", plan,
               {at_most("first_s", 2), at_least("link_percent", 85)});
}

std::vector<StudyRow> link_rows() {
    return {
        long_link(),
        stock_buffers(),
        row("loss-5", "20 Mbit/s, 30 ms, queue 60 ms, 5% loss",
            both_ways(way(20, 30ms, 60ms, 0.05)), {at_least("mbit_per_s", 0.93, "bbr")}),
        row("loss-20", "20 Mbit/s, 30 ms, queue 60 ms, 20% loss",
            both_ways(way(20, 30ms, 60ms, 0.2)), {at_least("mbit_per_s", 13)}),
        row("slow", "64 kbit/s, 40 ms, queue 2 s", both_ways(way(0.064, 40ms, 2s), {20s, 50s}),
            {at_least("mbit_per_s", 0.05)}),
        thin_return(),
        row("deep", "10 Mbit/s, 30 ms, queue 300 ms", both_ways(way(10, 30ms, 300ms)),
            {at_most("queue_p50_ms", 15), at_least("mbit_per_s", 8.8)}),
        beside_cubic(30ms),
        beside_cubic(300ms),
        three_flows(),
        changing(),
        small_beside_bulk(),
        too_many_frames("key", "at 5/s with a key",
                        frames(Class::ReliableUnordered, 5, {.key = 1})),
        too_many_frames("ttl", "at 5/s with a ttl of 500 ms",
                        frames(Class::ReliableUnordered, 5, {.ttl = 500ms})),
        too_many_frames("class0", "at 30/s in class 0", frames(Class::Unreliable, 30)),
        shared_channel(),
        small_mtu(1152),
        small_mtu(576),
    };
}

} // namespace

const Study& link_study() {
    static const Study study{"links",
                             {{"mbit_per_s", "Mbit/s"},
                              {"link_percent", "% of the link"},
                              {"queue_p50_ms", "queue, median ms"},
                              {"queue_p99_ms", "queue, p99 ms"},
                              {"overflow_percent", "% overflowed"},
                              {"first_s", "s to the first message"},
                              {"rival_percent", "% left to CUBIC"},
                              {"unevenness", "largest ÷ smallest"},
                              {"rise_s", "s to 85% after a rise"},
                              {"fall_s", "s to 100 ms after a fall"},
                              {"frames_per_s", "frames a second"},
                              {"oldest_ms", "oldest frame, ms"},
                              {"small_p50_ms", "64 B, p50 ms"},
                              {"small_p99_ms", "64 B, p99 ms"},
                              {"rig_late_ms", "the rig's worst delay, ms"}},
                             {"mbit_per_s", "queue_p50_ms", "overflow_percent"},
                             "overflow_percent",
                             link_rows()};
    return study;
}

} // namespace taut::bench
