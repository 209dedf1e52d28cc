#include <limits>

#include "studies/mesh_trial.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

StudyRow row(const std::string& name, const std::string& label, const MeshPlan& plan,
             std::vector<Target> targets, std::vector<std::string> transports = {"taut"}) {
    targets.push_back(at_most("faults", 0));
    const double load = 1000 + 10 * static_cast<double>(plan.flow.per_second);
    return {name,
            label,
            std::move(transports),
            std::move(targets),
            plan.timing.total(),
            load,
            [plan](const Contender& contender, std::uint64_t seed) {
                return run_mesh_trial(plan, contender, seed);
            }};
}

std::vector<std::string> beside_zenoh() {
    return {"taut", "zenoh", "zenoh-tuned"};
}

StudyRow cut(const std::string& name, const std::string& label, Mishap mishap) {
    return row(name, "three members; " + label,
               {.mishap = mishap, .mishap_at = 6s, .timing = {5s, 20s, 2s}},
               {at_most("gap_ms", 250)}, beside_zenoh());
}

StudyRow heavy_loss() {
    // The mishap comes up to a second late, and so from 2 to 3 s before counting begins.
    return row("direct-80", "three members; the direct link loses 80%",
               {.mishap = Mishap::HeavyLoss, .mishap_at = 5s, .timing = {8s, 20s, 2s}},
               {at_most("p99_ms", 100)}, beside_zenoh());
}

StudyRow outlier() {
    return row("outlier", "one of eleven members hears only one other",
               {.members = 11,
                .linked = [](std::size_t a, std::size_t b) { return b < 10 || a == 5; },
                .between_joins = 10ms,
                .both_ways = true,
                .timing = {10s, 20s, 2s}},
               {at_most("suspicions", 0)});
}

StudyRow chain() {
    return row("chain", "a chain of five, each hearing only its neighbours",
               {.members = 5,
                .linked = [](std::size_t a, std::size_t b) { return a + 1 == b; },
                .between_joins = 1s,
                .both_ways = true,
                .flow_start = 4s,
                .timing = {10s, 15s, 2s}},
               {at_most("first_s", 5)});
}

StudyRow behind_nat(const std::string& name, const std::string& label, Mishap mishap) {
    return row(name, "one of three is behind a NAT, " + label,
               {.both_ways = true, .mishap = mishap, .mishap_at = 8s, .timing = {5s, 15s, 2s}},
               {at_most("gap_ms", 1000)});
}

StudyRow in_fades(const std::string& name, const std::string& label, std::int64_t per_second,
                  double p99_ms) {
    return row(name, "five members, 5% in fades, repair 4: " + label,
               {.members = 5,
                .link = {.loss = 0.05, .delay = 15ms, .fade = 20ms},
                .flow = {.size = 512, .per_second = per_second},
                .timing = {8s, 60s, 2s}},
               {at_most("p99_ms", p99_ms)}, {"taut-r4"});
}

StudyRow forwarding() {
    static constexpr Timing timing{1500ms, 2s};
    return {"forwarding",
            "bulk data through a third member, on loopback",
            {"taut"},
            {at_least("relayed_share", 0.5)},
            2 * timing.total(),
            std::numeric_limits<double>::infinity(),
            [](const Contender& contender, std::uint64_t /*seed*/) {
                return run_forwarding_trial(contender, timing);
            }};
}

std::vector<StudyRow> route_rows() {
    return {
        cut("cut", "the direct link is cut", Mishap::Cut),
        cut("cut-out", "only the way out is cut", Mishap::CutOut),
        cut("cut-back", "only the way back is cut", Mishap::CutBack),
        heavy_loss(),
        outlier(),
        chain(),
        behind_nat("nat-port", "whose ports change", Mishap::NewPorts),
        behind_nat("nat-address", "whose address changes", Mishap::NewAddress),
        in_fades("fades-rr", "request-reply", 0, 50),
        in_fades("fades-stream", "300 messages a second", 300, 40),
        forwarding(),
    };
}

} // namespace

const Study& route_study() {
    static const Study study{"routes",
                             {{"gap_ms", "longest gap, ms"},
                              {"p99_ms", "p99 ms"},
                              {"faults", "lost, repeated or reordered"},
                              {"wire", "wire"},
                              {"first_s", "s to the first message"},
                              {"suspicions", "suspicions after 10 s"},
                              {"direct_mbit_per_s", "direct, Mbit/s"},
                              {"relayed_share", "relayed ÷ direct"},
                              {"rig_late_ms", "the rig's worst delay, ms"}},
                             {"gap_ms", "p99_ms", "faults", "wire"},
                             "faults",
                             route_rows()};
    return study;
}

} // namespace taut::bench
