// Prints the simulated figures of docs/membership.md as rows of its table. Every run gives the same
// output. Arguments choose groups of rows; with none, all are run.

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "membership/rig/trials.h"

namespace taut::rig {
namespace {

constexpr std::uint64_t seed_count = 200;

std::string in_seconds(Duration time) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(time < 100ms ? 3 : 2) << time / 1.0s << " s";
    return time == forever ? "never" : text.str();
}

void print_row(const std::string& figure, const std::string& result, const std::string& sample) {
    std::cout << "| " << figure << " | " << result << " | " << sample << " |\n" << std::flush;
}

void print_row(const std::string& figure, const Distribution& times) {
    print_row(figure,
              in_seconds(times.quantile(0.5)) + " / " + in_seconds(times.quantile(0.99)) + " / " +
                  in_seconds(times.quantile(1)),
              std::to_string(times.size()) + " trials");
}

void print_idle_traffic(Cluster& cluster) {
    print_row("idle traffic per node, " + std::to_string(cluster.size()) + " nodes",
              std::to_string(static_cast<int>(idle_traffic(cluster, 1h))) + " B/s", "1 hour");
}

void detection() {
    print_row("crash reported dead by every survivor, 16 nodes",
              over_seeds(seed_count, 16, crash_to_all_dead));
    print_row("first suspicion, 5 idle nodes", over_seeds(seed_count, 5, crash_to_first_suspicion));
    print_row("first suspicion of a member that is sent 20 messages a second",
              over_seeds(seed_count, 5, crash_to_first_suspicion_under_traffic));
    print_row("joiner known to all 16", over_seeds(seed_count, 16, join_to_known_by_all));
    Cluster cluster(1);
    cluster.form(16);
    print_idle_traffic(cluster);
}

void print_false_deaths(const std::string& conditions, std::size_t size, const Impairments& link) {
    constexpr std::uint64_t runs = 100;
    std::size_t deaths = 0;
    std::uint64_t alarms = 0;
    for (std::uint64_t seed = 1; seed <= runs; ++seed) {
        Cluster cluster(seed, link);
        cluster.form(size);
        cluster.run_for(Duration(1h) / size);
        deaths += cluster.count(MemberChange::Died);
        for (std::size_t i = 0; i < size; ++i) {
            alarms += cluster[i].stats().refutations;
        }
    }
    print_row("healthy nodes declared dead, " + std::to_string(size) + " nodes, " + conditions,
              std::to_string(deaths) + " (" + std::to_string(alarms) + " suspicions refuted)",
              std::to_string(runs) + " node-hours");
}

void loss() {
    print_false_deaths("20% loss", 64, {.loss = 0.2, .delay = 1ms});
    print_false_deaths("100 ± 30 ms RTT, 5% loss in fades", 16,
                       {.loss = 0.05, .delay = 50ms, .jitter = 15ms, .fade = 20ms});
}

void print_pause(const std::string& preset, const SwimConfig& swim, Duration pause) {
    std::size_t fatal = 0;
    for (std::uint64_t seed = 1; seed <= seed_count; ++seed) {
        Cluster cluster(seed, lan, {.swim = swim});
        cluster.form(16);
        fatal += deaths_from_pause(cluster, pause, seed % 2 == 0) > 0 ? 1 : 0;
    }
    print_row("pauses of " + in_seconds(pause) + " that end in a death, " + preset,
              std::to_string(fatal), std::to_string(seed_count) + " trials, half under traffic");
}

void pauses() {
    print_pause("16 nodes", {}, 2s);
    print_pause("16 nodes", {}, 3s);
    print_pause("`patient()`", SwimConfig::patient(), 10s);
}

void partitions() {
    print_row("5 nodes, one cut off until first suspected: all agree again",
              over_seeds(seed_count, 5, brief_cut_to_agreement));
    for (const std::size_t size : {2, 16, 64}) {
        print_row("partition of 0.1 s to 14 min, " + std::to_string(size) +
                      " nodes: all agree again",
                  over_seeds(seed_count, size, partition_to_agreement));
    }
}

/// Forming a cluster of this size takes seconds, so each seed serves for several trials.
void thousand() {
    Distribution crashes;
    Distribution joins;
    for (std::uint64_t seed = 1; seed <= 4; ++seed) {
        Cluster cluster(seed);
        cluster.form(1000);
        for (int trial = 0; trial < 25; ++trial) {
            crashes.add(crash_to_all_dead(cluster));
            joins.add(lossy_join_to_knowing_all(cluster));
            cluster.run_for(3s);
        }
    }
    print_row("crash reported dead by every survivor, 1,000 nodes", crashes);
    print_row("joiner knows all of 1,000, at 10% loss", joins);
}

void thousand_idle() {
    Cluster cluster(1);
    cluster.form(1000);
    print_idle_traffic(cluster);
}

struct Group {
    std::string_view name;
    void (*run)();
};

constexpr std::array groups{Group{"detection", detection}, Group{"loss", loss},
                            Group{"pauses", pauses},       Group{"partitions", partitions},
                            Group{"thousand", thousand},   Group{"thousand-idle", thousand_idle}};

} // namespace
} // namespace taut::rig

int main(int argc, char** argv) {
    using taut::rig::Group;
    using taut::rig::groups;
    const std::vector<std::string_view> chosen(argv + 1, argv + argc);
    for (const std::string_view name : chosen) {
        if (std::ranges::count(groups, name, &Group::name) == 0) {
            std::cerr << "usage: membership_table";
            for (const Group& group : groups) {
                std::cerr << " [" << group.name << ']';
            }
            std::cerr << '\n';
            return 2;
        }
    }
    for (const Group& group : groups) {
        if (chosen.empty() || std::ranges::count(chosen, group.name) > 0) {
            group.run();
        }
    }
}
