#include "route_drills.h"

#include "recovery.h"
#include "wire/envelope.h"
#include "wire/route_header.h"

namespace taut::mesh {
namespace {

/// Class 2 messages, 50 a second, none of which may be lost.
class Stream {
public:
    Stream(Cluster& cluster, Life& from, Life& to)
        : cluster_(cluster), world_(cluster.world), flow_(cluster.ledger.flow(from, to)) {}

    /// Sends until `done`, and gives false if `limit` passes first.
    bool run(Duration limit, const std::function<bool()>& done = {}) {
        const Time end = world_.now() + limit;
        while (!world_.failure && world_.now() < end && !(done && done())) {
            if (flow_.unsettled < 20) {
                send();
            }
            cluster_.run_for(20ms);
        }
        return done && done();
    }

    /// What has been sent so far must arrive, and one message more, with no long wait between any.
    void demand_progress(Duration gap, const char* after) {
        const Time start = world_.now();
        const auto has_resumed = [&] {
            return std::ranges::any_of(sent_, [&](const Record* record) {
                return record->sent_at > start && record->outcome == Outcome::Delivered;
            });
        };
        gap += 4 * flow_.stats().rto + 8 * world_.round_trip();
        run(time_for_all(gap), [&] {
            world_.require(world_.now() - std::max(start, flow_.progress_at) <= gap,
                           "11 no delivery", *flow_.from, " has not reached ", *flow_.to, " for ",
                           gap, " after ", after);
            return has_resumed();
        });
        world_.require(has_resumed(), "11 no delivery", *flow_.from, " to ", *flow_.to, " after ",
                       after);
        if (flow_.from->config.session.peer_timeout <= gap && flow_.timed_out_at >= start) {
            return sent_.clear(); // Its settings gave up before the gap that is allowed had passed.
        }
        for (const Record* record : sent_) {
            world_.require(record->outcome.value_or(Outcome::Delivered) == Outcome::Delivered,
                           "11 lost", *record, " after ", after);
        }
    }

private:
    /// A tiny window or buffer takes a round trip for each message that waits.
    Duration time_for_all(Duration gap) const { return gap + 1s + 50 * world_.round_trip(); }

    void send() {
        if (const Record* record = cluster_.traffic.send(*flow_.from, flow_.to->config.name,
                                                         Class::ReliableOrdered, 16)) {
            sent_.push_back(record);
        }
    }

    Cluster& cluster_;
    World& world_;
    Flow& flow_;
    std::vector<const Record*> sent_;
};

Process* first_relay(Cluster& cluster, const Life& from, const Life& to) {
    const std::vector<std::string> via = from.node->route(to.config.name).value().via;
    for (Process* process : cluster.processes()) {
        if (!via.empty() && process->life().config.name == via.front()) {
            return process;
        }
    }
    return nullptr;
}

/// One relay is tried at once. More have to be searched for.
Duration time_to_detour(std::size_t relays) {
    return relays <= 1 ? 1s : 5s;
}

/// The drill has demands of its own, so the audit's are put off.
void excuse_all(World& world) {
    for (std::size_t place = 0; place < world.places(); ++place) {
        world.trouble(place, world.now() + 6s);
    }
}

void crash_relay(Cluster& cluster, Stream& stream, Life& from, Life& to) {
    World& world = cluster.world;
    Process* const relay = first_relay(cluster, from, to);
    if (!relay || world.plan.terrain.on_spine(relay->life().place)) {
        return;
    }
    excuse_all(world);
    cluster.end(*relay);
    if (const std::optional<std::size_t> relays = relays_between(world, from, to)) {
        stream.demand_progress(time_to_detour(*relays), "its relay crashed");
        world.count("drill: detour round a crashed relay");
    }
}

} // namespace

void drill_detour(Cluster& cluster, Life& from, Life& to) {
    World& world = cluster.world;
    Stream stream(cluster, from, to);
    stream.run(500ms);
    const Process* const relay = first_relay(cluster, from, to);
    const std::size_t next = relay ? relay->life().place : to.place;
    const std::uint64_t ways = 1 + world.dice.below(3);
    const auto cut_until = [&](Time until) {
        world.obstacles.cut(from.place, next, (ways & 1) != 0 ? until : long_ago);
        world.obstacles.cut(next, from.place, (ways & 2) != 0 ? until : long_ago);
    };
    cut_until(never);
    if (const std::optional<std::size_t> relays = relays_between(world, from, to)) {
        excuse_all(world);
        stream.demand_progress(time_to_detour(*relays), "a cut");
        world.count("drill: detour round a cut");
        crash_relay(cluster, stream, from, to);
    }
    cut_until(long_ago);
    if (world.plan.terrain.is_open()) {
        const bool returned = stream.run(20s, [&] { return !first_relay(cluster, from, to); });
        world.require(returned, "11 no return", from, " keeps a relay to ", to);
        world.count("drill: return to the direct link");
    }
    await_agreement(cluster);
}

void drill_move(Cluster& cluster, Life& from, Life& to) {
    World& world = cluster.world;
    const Life& mover = world.dice.chance(0.5) ? from : to;
    if (world.plan.terrain.on_spine(mover.place)) {
        return;
    }
    Stream stream(cluster, from, to);
    stream.run(500ms);
    excuse_all(world);
    world.obstacles.move(mover.place);
    // Nobody tells the mover, so a receiver is found again only when it next sends.
    stream.demand_progress(time_to_detour(relays_between(world, from, to).value_or(0)) +
                               2 * world.plan.swim.probe_interval,
                           "a move");
    world.count("drill: move");
    await_agreement(cluster);
}

void drill_calm(Cluster& cluster) {
    World& world = cluster.world;
    if (!world.plan.terrain.is_open()) {
        return;
    }
    const auto paid = [&] {
        std::uint64_t packets = 0;
        for (const Process* process : cluster.processes()) {
            const NodeStats stats = process->life().node->stats();
            packets += stats.routing_sent + stats.packets_relayed;
        }
        return packets;
    };
    // An idle route is checked only when its member's turn to be probed comes.
    const Duration round = std::ssize(cluster.processes()) * world.plan.swim.probe_interval;
    const Time end = world.now() + 90s + 6 * round;
    for (std::optional<std::uint64_t> before; !world.failure && before != paid();) {
        world.require(world.now() < end, "11 needless routing", "a calm mesh keeps paying");
        before = paid();
        cluster.run_for(2 * round + 2s);
    }
    world.count("drill: calm");
}

void drill_outsider(Cluster& cluster, Life& from, Life& relay, Life& to) {
    World& world = cluster.world;
    if (world.seal != Seal::None) {
        return; // An outsider has no envelope.
    }
    std::array<std::byte, 128> buffer{};
    wire::Writer out(buffer);
    wire::write_header(out, wire::RouteHeader{from.id, to.id, wire::Via(relay.id)});
    out.bytes(std::as_bytes(std::span(outsiders_words)));
    out.take(wire::checksum_size);
    wire::Checksum(relay.config.session.cluster).fill(std::span(buffer).first(out.size()));
    excuse_all(world); // The relay looks whether the member has moved there.
    world.net.endpoint(World::address(world.places()))
        .send(std::array{Datagram{World::address(relay.place), out.written()}});
    cluster.run_for(1s);
    world.count("drill: outsider");
}

void drill_isolation(Cluster& cluster, Life& from, Life& to) {
    World& world = cluster.world;
    const Time end = world.now() + world.plan.agreement_bound() + longest_peer_timeout;
    const auto cut_until = [&](Time until) {
        for (std::size_t place = 0; place < world.places(); ++place) {
            world.obstacles.cut(place, to.place, until);
            world.obstacles.cut(to.place, place, until);
        }
    };
    cut_until(end);
    const std::string& name = to.config.name;
    const Record* const record = cluster.traffic.send(from, name, Class::ReliableOrdered, 16);
    const auto is_told = [&] {
        const std::optional<Member> member = from.node->member(name);
        return (!record || record->outcome) && !(member && member->live());
    };
    while (!world.failure && !is_told() && world.now() < end) {
        excuse_all(world);
        cluster.run_for(1s);
    }
    world.require(is_told(), "11 not told", from, " that nothing reaches ", to);
    cut_until(long_ago);
    world.count("drill: isolation");
    await_agreement(cluster);
}

} // namespace taut::mesh
