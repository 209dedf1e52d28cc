#include "trials.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace taut::rig {
namespace {

std::size_t pick_running(Cluster& cluster) {
    for (;;) {
        if (const std::size_t i = cluster.random.below(cluster.size()); cluster.running(i)) {
            return i;
        }
    }
}

std::size_t count_running(const Cluster& cluster) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < cluster.size(); ++i) {
        count += cluster.running(i) ? 1 : 0;
    }
    return count;
}

/// Runs until `wanted` sightings from now on have been `matching`, calling `every_50ms` meanwhile.
Duration time_to_see(
    Cluster& cluster, std::size_t wanted,
    const std::function<bool(const Cluster::Sighting&)>& matching,
    const std::function<void()>& every_50ms = [] {}) {
    const Time start = cluster.now();
    std::size_t read = cluster.log.size();
    const auto seen_all = [&] {
        for (; read < cluster.log.size() && wanted > 0; ++read) {
            wanted -= matching(cluster.log[read]) ? 1 : 0;
        }
        return wanted == 0;
    };
    while (!cluster.run_for(50ms, seen_all)) {
        if (cluster.now() - start > 60s) {
            return forever;
        }
        every_50ms();
    }
    return cluster.now() - start;
}

auto about(std::size_t subject, MemberChange change) {
    return [=](const Cluster::Sighting& seen) {
        return seen.subject == subject && seen.change == change;
    };
}

bool is_suspicion(const Cluster::Sighting& seen) {
    return seen.change == MemberChange::Suspected;
}

void send_reading(Cluster& cluster, std::size_t from, std::size_t to) {
    cluster[from].send(Cluster::name(to), Class::ReliableOrdered, bytes_of("reading"));
}

std::size_t start_joiner(Cluster& cluster) {
    const std::size_t introducer = pick_running(cluster);
    const std::size_t joiner = cluster.size();
    cluster.start(joiner).join({Cluster::address(introducer)});
    return joiner;
}

} // namespace

void Distribution::add(Duration value) {
    sorted_.insert(std::ranges::upper_bound(sorted_, value), value);
}

Duration Distribution::quantile(double share) const {
    const auto rank = static_cast<std::size_t>(std::ceil(share * static_cast<double>(size())));
    return sorted_.at(std::max<std::size_t>(rank, 1) - 1);
}

Distribution over_seeds(std::uint64_t count, std::size_t size,
                        const std::function<Duration(Cluster&)>& trial) {
    Distribution distribution;
    for (std::uint64_t seed = 1; seed <= count; ++seed) {
        Cluster cluster(seed);
        cluster.form(size);
        distribution.add(trial(cluster));
    }
    return distribution;
}

Duration crash_to_all_dead(Cluster& cluster) {
    cluster.run_a_while();
    const std::size_t victim = pick_running(cluster);
    cluster.crash(victim);
    return time_to_see(cluster, count_running(cluster), about(victim, MemberChange::Died));
}

Duration crash_to_first_suspicion(Cluster& cluster) {
    cluster.run_a_while();
    const std::size_t victim = pick_running(cluster);
    cluster.crash(victim);
    return time_to_see(cluster, 1, about(victim, MemberChange::Suspected));
}

Duration crash_to_first_suspicion_under_traffic(Cluster& cluster) {
    const std::size_t victim = pick_running(cluster);
    const auto send = [&] { send_reading(cluster, (victim + 1) % cluster.size(), victim); };
    cluster[victim].on_message([](const Member&, const Message&) {});
    cluster.run_a_while();
    for (int i = 0; i < 20; ++i) {
        cluster.run_for(50ms);
        send();
    }
    const Time next_send = cluster.now() + 50ms;
    cluster.run_a_while(50ms);
    cluster.crash(victim);
    const Time crashed = cluster.now();
    if (!cluster.run_for(next_send - crashed, [&] { return !cluster.log.empty(); })) {
        send();
        if (time_to_see(cluster, 1, about(victim, MemberChange::Suspected), send) == forever) {
            return forever;
        }
    }
    return cluster.now() - crashed;
}

Duration join_to_known_by_all(Cluster& cluster) {
    cluster.run_a_while();
    const std::size_t members = count_running(cluster);
    return time_to_see(cluster, members, about(start_joiner(cluster), MemberChange::Joined));
}

Duration lossy_join_to_knowing_all(Cluster& cluster) {
    cluster.run_a_while();
    cluster.net.set_default({.loss = 0.1, .delay = lan.delay});
    const std::size_t members = count_running(cluster);
    const std::size_t joiner = start_joiner(cluster);
    const Duration time = time_to_see(cluster, members, [&](const Cluster::Sighting& seen) {
        return seen.observer == joiner && seen.change == MemberChange::Joined &&
               cluster.running(seen.subject);
    });
    cluster.net.set_default(lan);
    return time;
}

Duration brief_cut_to_agreement(Cluster& cluster) {
    cluster.run_a_while();
    const std::size_t victim = pick_running(cluster);
    cluster.partition({victim});
    time_to_see(cluster, 1, [&](const Cluster::Sighting& seen) {
        return is_suspicion(seen) && seen.subject == victim;
    });
    cluster.net.heal();
    const Time healed = cluster.now();
    cluster.run_for(20s);
    const bool sound = cluster.disagreement().empty() && cluster.count(MemberChange::Died) == 0;
    return sound ? cluster.log.back().time - healed : forever;
}

Duration partition_to_agreement(Cluster& cluster) {
    cluster.run_a_while();
    std::vector<std::size_t> side(cluster.size());
    std::iota(side.begin(), side.end(), 0);
    cluster.random.shuffle(side);
    side.resize(1 + cluster.random.below(cluster.size() / 2));
    cluster.partition(side);
    // Evenly spread over the scales, so that heals fall before, amid and after every timeout.
    const Duration shortest = 100ms * (1 << cluster.random.below(13));
    cluster.run_for(shortest);
    cluster.run_a_while(shortest);

    cluster.net.heal();
    const Time healed = cluster.now();
    cluster.run_for(30s);
    const auto by_own_side = [&](const Cluster::Sighting& seen) {
        return seen.change == MemberChange::Died &&
               std::ranges::count(side, seen.observer) == std::ranges::count(side, seen.subject);
    };
    if (!cluster.disagreement().empty() || std::ranges::any_of(cluster.log, by_own_side)) {
        return forever;
    }
    return cluster.log.empty() ? 0s : std::max<Duration>(0s, cluster.log.back().time - healed);
}

std::size_t deaths_from_pause(Cluster& cluster, Duration pause, bool traffic) {
    cluster.run_a_while();
    const std::size_t victim = pick_running(cluster);
    cluster[victim].on_message([](const Member&, const Message&) {});
    const auto run = [&](Duration duration) {
        for (const Time end = cluster.now() + duration; cluster.now() < end;) {
            for (std::size_t i = 0; traffic && i < cluster.size(); ++i) {
                send_reading(cluster, i, victim);
            }
            cluster.run_for(std::min<Duration>(50ms, end - cluster.now()));
        }
    };
    run(500ms);
    cluster.pause(victim);
    run(pause);
    cluster.wake(victim);
    run(1s);
    cluster.run_for(10s);
    return cluster.count(MemberChange::Died);
}

double idle_traffic(Cluster& cluster, Duration duration) {
    constexpr std::uint64_t ip_and_udp_headers = 28;
    const SimStats before = cluster.net.stats();
    cluster.run_for(duration);
    const SimStats after = cluster.net.stats();
    const std::uint64_t bytes =
        after.bytes - before.bytes + ip_and_udp_headers * (after.datagrams - before.datagrams);
    return static_cast<double>(bytes) / static_cast<double>(count_running(cluster)) /
           std::chrono::duration<double>(duration).count();
}

} // namespace taut::rig
