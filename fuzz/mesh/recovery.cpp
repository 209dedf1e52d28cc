#include "recovery.h"

#include "audit.h"

namespace taut::mesh {
namespace {

constexpr Duration poll_interval = 250ms;

/// Runs until `complaint` gives an empty string, and fails with its words if `deadline` passes.
void await(Cluster& cluster, const char* check, Time deadline,
           const std::function<std::string()>& complaint) {
    World& world = cluster.world;
    while (!world.failure) {
        const std::string words = complaint();
        if (words.empty() || !world.require(world.now() <= deadline, check, words)) {
            return;
        }
        cluster.run_for(poll_interval);
    }
}

std::string unfinished_work(Cluster& cluster) {
    for (const auto& [ends, flow] : cluster.ledger.flows()) {
        if (!flow.from->exists()) {
            continue;
        }
        const std::string& name = flow.to->config.name;
        const Stats stats = flow.stats();
        if (flow.unsettled + stats.send_buffered + stats.packets_in_flight > 0) {
            return flow.from->config.name + " has not finished sending to " + name;
        }
    }
    for (const Process* process : cluster.processes()) {
        if (!process->life().running()) {
            return process->life().config.name + " has not finished leaving";
        }
    }
    return {};
}

std::string leftovers(Cluster& cluster) {
    for (const auto& [ends, flow] : cluster.ledger.flows()) {
        if (!flow.from->exists()) {
            continue;
        }
        const std::string& name = flow.to->config.name;
        const Stats stats = flow.stats();
        // What waits behind a hole stays while its sender is gone, or has given up and is silent.
        const Flow& inbound = *flow.reverse;
        const bool abandoned = !flow.to->exists() || inbound.timed_out_at > inbound.connected_at ||
                               inbound.severed(cluster.world.now());
        if (stats.send_buffered + stats.packets_in_flight > 0 ||
            (stats.receive_buffered > 0 && !abandoned)) {
            return flow.from->config.name + " still holds something for " + name;
        }
        if (flow.awaits_writable) {
            return flow.from->config.name + " still awaits on_writable for " + name;
        }
    }
    for (const Process* process : cluster.processes()) {
        const Node& node = *process->life().node;
        if (node.stats().connections >= node.members().size()) {
            return node.self().name + " has more connections than members";
        }
    }
    return {};
}

/// Each ping waits two round trips, and a member that is gone keeps the last that was measured.
Duration time_to_bury_the_slowest(Cluster& cluster) {
    constexpr int probes = 3;
    Duration slowest{};
    for (const Process* process : cluster.processes()) {
        const Node& node = *process->life().node;
        for (const Member& member : node.members()) {
            const Life* const life = cluster.world.find(member.life);
            if (member.live() && life != nullptr && !life->exists()) {
                slowest = std::max(slowest, node.stats(member.name).value_or(Stats{}).srtt);
            }
        }
    }
    return probes * cluster.world.plan.swim.probe_attempts * 2 * slowest;
}

} // namespace

void await_agreement(Cluster& cluster) {
    World& world = cluster.world;
    const Duration hold = 6 * world.plan.swim.probe_interval;
    Time since = world.troubled_until();
    for (const Life& life : world.lives) {
        since = std::max({since, life.started_at, life.exists() ? long_ago : life.ended_at});
    }
    since = std::max(since, world.plan.heal_at);
    const Duration bound =
        std::max(world.plan.agreement_bound(), time_to_bury_the_slowest(cluster));
    await(cluster, "agreement", std::max(since + bound, world.now()) + hold, [&] {
        for (Process* process : cluster.processes()) {
            if (world.now() - process->beliefs().changed_at() < hold) {
                return process->life().config.name + " keeps changing its mind";
            }
        }
        return disagreement(world);
    });
}

void await_recovery(Cluster& cluster) {
    World& world = cluster.world;
    cluster.run_until(std::max(world.plan.heal_at, world.troubled_until()));
    world.log("healed");
    Duration carrying{};
    for (const auto& [ends, flow] : cluster.ledger.flows()) {
        carrying = std::max(carrying, time_to_carry(world, flow));
    }
    // A message for a member that is gone waits out `peer_timeout`; any other may first have to
    // wait for its receiver to hear of its sender.
    const Time deadline =
        world.now() + longest_peer_timeout + world.plan.agreement_bound() + carrying;
    await(cluster, "2 no outcome", deadline, [&] { return unfinished_work(cluster); });
    await_agreement(cluster);
}

void await_roll_call(Cluster& cluster) {
    World& world = cluster.world;
    const auto await_endings = [&] {
        await(cluster, "2 no outcome", world.now() + 4 * longest_peer_timeout, [&] {
            const std::string words = cluster.chatter.unfinished();
            return words.empty() ? unfinished_work(cluster) : words;
        });
    };
    cluster.run_until(std::max(world.plan.heal_at, world.troubled_until()));
    await_endings();
    await_agreement(cluster);
    await_endings();
    if (!world.failure) {
        cluster.chatter.begin_roll_call();
        await_endings();
    }
}

void await_rest(Cluster& cluster) {
    // The fragments of a lost class 0 message are kept for `peer_timeout`, checked as often.
    const Time deadline = cluster.world.now() + 2 * longest_peer_timeout + 5s;
    await(cluster, "4 leftovers", deadline, [&] { return leftovers(cluster); });
}

} // namespace taut::mesh
