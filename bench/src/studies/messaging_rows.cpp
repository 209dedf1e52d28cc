#include <limits>

#include "studies/messaging_trial.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// What topics and requests may add to the p99 that `send` must reach.
constexpr double allowance_ms = 2;

StudyRow latency_row(LatencyRow workload) {
    static constexpr Timing timing{3s, 30s, 3s};
    // Zenoh takes two processes for each flow, so there are only as many as its p99 needs.
    workload.flows = std::max(workload.flows / (workload.link.loss < 0.2 ? 4 : 2), 1);
    std::vector<Target> targets;
    for (const LatencyTarget& target : workload.targets) {
        if (target.transport == "taut" || target.transport == "taut-r4") {
            for (Target bound :
                 {at_most("p99_ms", target.p99_ms + allowance_ms), at_most("missing", 0)}) {
                bound.of = target.transport;
                targets.push_back(bound);
            }
        }
    }
    return {workload.name,
            workload.workload_label() + ", " + workload.link_label(),
            {"taut", "taut-r4", "taut-send", "zenoh-peer", "zenoh-peer-tuned", "zenoh-peer-quic"},
            std::move(targets),
            timing.total(),
            2800, // Fewer packets than that, but Zenoh's each wake several threads.
            [workload](const Contender& contender, std::uint64_t seed) {
                return run_messaging_trial({&workload, &contender}, seed, timing);
            }};
}

std::vector<StudyRow> messaging_latency_rows() {
    std::vector<StudyRow> rows;
    for (const bool streams : {false, true}) {
        for (const LatencyRow& workload : latency_rows()) {
            if (!workload.targets.empty() && workload.is_stream() == streams) {
                rows.push_back(latency_row(workload));
            }
        }
    }
    return rows;
}

StudyRow throughput_row(std::size_t size) {
    static constexpr Timing timing{500ms, 1500ms};
    return {"topic-" + std::to_string(size),
            "loopback, " + std::to_string(size) + " B",
            {"taut", "taut-send", "zenoh-peer", "zenoh-peer-quic"},
            {at_least("messages_per_s", 0.5, "taut-send")},
            timing.total(),
            std::numeric_limits<double>::infinity(),
            [size](const Contender& contender, std::uint64_t /*seed*/) {
                return run_topic_throughput_trial(contender, size, timing);
            }};
}

} // namespace

const Study& messaging_latency_study() {
    static const Study study{"messaging",
                             {{"samples", "samples"},
                              {"missing", "never arrived"},
                              {"p50_ms", "p50 ms"},
                              {"p99_ms", "p99 ms"},
                              {"wire", "wire"},
                              {"rig_late_ms", "the rig's worst delay, ms"}},
                             {"p99_ms", "wire"},
                             "missing",
                             messaging_latency_rows()};
    return study;
}

const Study& messaging_throughput_study() {
    static const Study study{"messaging-throughput",
                             {{"messages_per_s", "messages/s"}},
                             {"messages_per_s"},
                             "",
                             {throughput_row(32), throughput_row(512)}};
    return study;
}

} // namespace taut::bench
