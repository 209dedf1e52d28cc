#include "drills.h"

#include "recovery.h"
#include "route_drills.h"

namespace taut::mesh {
namespace {

constexpr std::size_t drill_size = 16;

bool finished(const Record* record) {
    return !record || (record->reliable() ? record->outcome.has_value() : record->delivered);
}

bool goes_directly(const Life& from, const Life& to) {
    return from.node->route(to.config.name).value().via.empty() &&
           to.node->route(from.config.name).value().via.empty();
}

/// A handshake and a message, with room for the slowest rate cap and a peer that must reconnect.
Duration time_for_service(const World& world) {
    return 1s + 6 * world.round_trip();
}

std::uint64_t dropped_by_relays(std::span<Process* const> processes) {
    std::uint64_t dropped = 0;
    for (const Process* process : processes) {
        dropped += process->life().node->stats().relay_dropped;
    }
    return dropped;
}

/// From each member to the next three.
std::vector<const Record*> send_around(Cluster& cluster, std::span<Process* const> processes,
                                       Class cls) {
    std::vector<const Record*> sent;
    for (std::size_t i = 0; i < processes.size(); ++i) {
        for (std::size_t step = 1; step < std::min<std::size_t>(processes.size(), 4); ++step) {
            const Life& to = processes[(i + step) % processes.size()]->life();
            sent.push_back(
                cluster.traffic.send(processes[i]->life(), to.config.name, cls, drill_size));
            cluster.world.require(sent.back() != nullptr, "5 service", "a message was refused");
        }
    }
    std::erase(sent, nullptr);
    return sent;
}

/// Routes are found on demand, and a chain is promised within 5 s. A sender whose `peer_timeout` is
/// shorter than that gives up meanwhile, so it sends again.
void await_routes(Cluster& cluster, std::vector<const Record*>& sent) {
    World& world = cluster.world;
    const auto gave_up = [](const Record* record) {
        return record->outcome.value_or(Outcome::Delivered) != Outcome::Delivered &&
               record->flow->timed_out_at >= record->sent_at;
    };
    const auto needs_nothing = [&] { return std::ranges::all_of(sent, finished); };
    for (const Time end = world.now() + 4s; world.now() < end && !world.failure;) {
        for (const Record*& record : sent) {
            const Flow& flow = *record->flow;
            if (gave_up(record)) {
                const Record* const again =
                    cluster.traffic.send(*flow.from, flow.to->config.name, record->cls, drill_size);
                record = again != nullptr ? again : record;
            }
        }
        if (needs_nothing()) {
            return;
        }
        cluster.run_for(100ms);
    }
}

/// What a relay at its cap has had no room for is resent after an RTO, however stretched that is.
Duration time_to_resend(std::span<const Record* const> sent) {
    Duration longest{};
    for (const Record* record : sent) {
        longest = std::max(longest, finished(record) ? Duration{} : record->flow->stats().rto);
    }
    return 4 * longest;
}

void demand_service(Cluster& cluster, std::span<Process* const> processes) {
    World& world = cluster.world;
    const auto seeks_routes = [](const Process* process) {
        return process->life().node->stats().routing_sent > 0;
    };
    // The first round may find that a peer which forgot its sender has dropped the connection.
    for (const Class cls : {Class::ReliableOrdered, Class::ReliableOrdered,
                            Class::ReliableUnordered, Class::Unreliable}) {
        const std::uint64_t dropped_before = dropped_by_relays(processes);
        std::vector<const Record*> sent = send_around(cluster, processes, cls);
        const auto done = [&] { return std::ranges::all_of(sent, finished); };
        cluster.run_for(time_for_service(world), done);
        if (cls == Class::ReliableOrdered && std::ranges::any_of(processes, seeks_routes)) {
            await_routes(cluster, sent);
        }
        const bool has_shed = dropped_by_relays(processes) > dropped_before;
        if (has_shed && cls != Class::Unreliable && !done()) {
            cluster.run_for(time_to_resend(sent), done);
        }
        for (const Record* record : sent) {
            const bool first = record->flow->connected_at >= record->sent_at &&
                               record->outcome == Outcome::Unknown;
            const bool shed = has_shed && cls == Class::Unreliable &&
                              !goes_directly(*record->flow->from, *record->flow->to);
            world.require(first || shed || (record->delivered && finished(record)), "5 service",
                          *record, ", limit ", static_cast<int>(record->flow->stats().limit));
        }
    }
    world.count("drill: service");
}

/// Loses one message. Others must then arrive in one trip, which is before it can be resent.
void drill_hole(Cluster& cluster, Life& from, Life& to) {
    World& world = cluster.world;
    const Config& config = from.config.session;
    if (config.window_pkts < 8 || from.least_rate || config.send_buffer == 1U ||
        to.config.session.receive_buffer == 1U) {
        return; // The hole would rightly take all that there is.
    }
    if (!goes_directly(from, to)) {
        return;
    }
    const Endpoint source = World::address(from.place);
    const Endpoint target = World::address(to.place);
    const std::string& name = to.config.name;
    world.trouble(from.place, to.place, world.now());
    world.net.set_link(source, target, {.loss = 1});
    cluster.traffic.send(from, name, Class::ReliableOrdered, drill_size);
    from.node->flush();
    world.net.reset_link(source, target);
    const std::array others{
        cluster.traffic.send(from, name, Class::ReliableOrdered, drill_size, {.channel = 1}),
        cluster.traffic.send(from, name, Class::ReliableUnordered, drill_size),
        cluster.traffic.send(from, name, Class::Unreliable, drill_size)};
    from.node->flush();
    if (from.node->stats(name)->limit == Limit::Network) {
        return; // The faults have left its pace slow, which is no doing of the hole's.
    }
    cluster.run_for(world.plan.trip());
    for (const Record* record : others) {
        world.require(record && record->delivered, "1 held up", "a hole delayed another lane");
    }
    world.count("drill: hole");
}

/// The new life joins nobody, so the sender has only its own next packet to go by.
void drill_restart(Cluster& cluster, Life& from, Process& victim) {
    World& world = cluster.world;
    const Life& old = victim.life();
    if (!world.plan.terrain.is_open() || world.obstacles.has_moved(old.place) ||
        !goes_directly(from, old)) {
        return;
    }
    const std::string& name = old.config.name;
    const Duration rto = from.node->stats(name)->rto;
    cluster.end(victim);
    const Life& fresh = cluster.start(name, old.place, false)->life();
    cluster.traffic.send(from, name, Class::ReliableOrdered, drill_size);
    const Duration bound = rto + 2 * world.plan.swim.probe_timeout + 200ms + 8 * world.round_trip();
    const bool noticed = cluster.run_for(bound, [&] {
        const std::optional<Member> member = from.node->member(name);
        return member && member->life == fresh.id;
    });
    world.require(noticed, "3 restart unnoticed", from, " missed that of ", old, " for ", bound);
    await_agreement(cluster);
    demand_service(cluster, cluster.processes());
    world.count("drill: restart");
}

void drill_leave(Cluster& cluster, Life& other, Process& leaver) {
    World& world = cluster.world;
    Life& life = leaver.life();
    const Record* const out =
        cluster.traffic.send(life, other.config.name, Class::ReliableOrdered, drill_size);
    const Record* const in =
        cluster.traffic.send(other, life.config.name, Class::ReliableOrdered, drill_size);
    leaver.leave();
    cluster.run_for(time_for_service(world), [&] { return finished(in) && finished(out); });
    for (const Record* record : {out, in}) {
        world.require(record && record->outcome == Outcome::Delivered, "leave", life,
                      " did not let a message finish");
    }
    // It may have a connection to a member that is gone, and a farewell to push.
    cluster.run_for(world.plan.agreement_bound(), [&] { return !life.exists(); });
    world.require(!life.exists(), "leave", life, " has not finished");
    await_agreement(cluster);
    world.count("drill: leave");
}

/// The round trip jumps and packets overtake each other, but none is lost. Resends must die down.
void drill_reordering(Cluster& cluster, Life& from, Life& to) {
    constexpr int half = 150;
    constexpr std::size_t most_unsettled = 40; // A tiny buffer would take minutes over more.
    World& world = cluster.world;
    const Duration delay = world.dice.pick({10ms, 40ms, 120ms});
    const Impairments link{.delay = delay, .jitter = delay * world.dice.pick({0, 1, 5}) / 10};
    world.log("delay ", link.delay, " and jitter ", link.jitter, " between ", from, " and ", to);
    world.net.set_link(World::address(from.place), World::address(to.place), link);
    world.net.set_link(World::address(to.place), World::address(from.place), link);
    world.trouble(from.place, to.place, world.now() + 1h);
    Stats halfway;
    for (int i = 0; i < 2 * half; ++i) {
        halfway = i == half ? *from.node->stats(to.config.name) : halfway;
        if (cluster.ledger.flow(from, to).unsettled < most_unsettled) {
            cluster.traffic.send(from, to.config.name, Class::ReliableUnordered, drill_size);
        }
        cluster.run_for(15ms);
    }
    const Stats end = *from.node->stats(to.config.name);
    const std::uint64_t lost = end.packets_lost - halfway.packets_lost;
    world.require(lost <= half / 5, "6 adaptation", from, " took ", lost, " of ",
                  end.packets_sent - halfway.packets_sent, " packets to ", to, " for lost");
    world.count("drill: reordering");
}

/// Whatever the faults have taught it, a flow that offers far too much must fill a narrow link,
/// overflow its queue little, and leave membership alone.
void drill_overload(Cluster& cluster, Life& from, Life& to) {
    World& world = cluster.world;
    const Config& config = from.config.session;
    if (config.congestion == Congestion::Fixed || config.window_pkts < 64 || from.least_rate ||
        world.plan.features.tiny_buffers || !goes_directly(from, to)) {
        return;
    }
    // Nobody sets datagrams that take over a fifth of a second each.
    const std::uint64_t rate =
        std::max<std::uint64_t>({world.dice.pick({100'000U, 400'000U}), 40 * config.max_datagram,
                                 world.plan.least_rate_at(from.place)});
    Impairments link = world.plan.link;
    link.rate = rate;
    // A queue of under three datagrams overflows whatever the sender does.
    link.queue = std::max(static_cast<std::size_t>(rate / 8 / world.dice.pick({1U, 4U})),
                          3 * config.max_datagram);
    link.bottleneck = world.new_bottleneck();
    world.log("a bottleneck of ", rate, " with queue ", link.queue, " out of ", from);
    for (std::size_t place = 0; place < world.places(); ++place) {
        world.net.set_link(World::address(from.place), World::address(place), link);
    }
    constexpr std::size_t size = 2000;
    const Flow& flow = cluster.ledger.flow(from, to);
    const auto flood = [&](Duration duration) {
        for (const Time end = world.now() + duration; world.now() < end && !world.failure;) {
            world.trouble(from.place, world.now() + 1s);
            while (flow.unsettled < 30 &&
                   cluster.traffic.send(from, to.config.name, Class::ReliableOrdered, size)) {
            }
            cluster.run_for(100ms);
            const std::optional<Member> member = to.node->member(from.config.name);
            world.require(member && member->live(), "9 membership starved", from);
        }
        return flow.stats();
    };
    const Stats before = flood(20s); // As in the benchmark, below 1 Mbit/s.
    const std::uint64_t overflowed_before = world.overflowed_bytes();
    const Stats after = flood(10s);
    const std::uint64_t carried =
        (after.messages_delivered - before.messages_delivered) * size * 8 / 10;
    world.require(carried >= rate / 2, "9 collapse", from, " carries ", carried, " of ", rate,
                  " to ", to);
    const std::uint64_t sent = after.bytes_sent - before.bytes_sent;
    const std::uint64_t lost = world.overflowed_bytes() - overflowed_before;
    world.require(lost <= 2 * config.max_datagram + sent / 10, "9 flood", from, " loses ", lost,
                  " of ", sent, " bytes to ", to);
    for (std::size_t place = 0; place < world.places(); ++place) {
        world.net.reset_link(World::address(from.place), World::address(place));
    }
    world.count("drill: overload");
}

} // namespace

void run_drills(Cluster& cluster, std::string_view wanted) {
    std::vector<Process*> processes = cluster.processes();
    World& world = cluster.world;
    if (world.failure || processes.size() < 2) {
        return;
    }
    world.log("drills");
    world.dice.shuffle(processes);
    demand_service(cluster, processes);
    if (world.failure) {
        return;
    }
    Life& first = processes[0]->life();
    Process& second = *processes[1];
    if (processes.size() > 2 && world.dice.chance(0.2)) {
        drill_outsider(cluster, first, processes[2]->life(), second.life());
    }
    const std::string_view drawn = drill_names[world.dice.below(drill_names.size())];
    const std::string_view drill = wanted.empty() ? drawn : wanted;
    if (drill == "hole") {
        drill_hole(cluster, first, second.life());
    } else if (drill == "restart") {
        drill_restart(cluster, first, second);
    } else if (drill == "leave") {
        drill_leave(cluster, first, second);
    } else if (drill == "overload") {
        drill_overload(cluster, first, second.life());
    } else if (drill == "move") {
        drill_move(cluster, first, second.life());
    } else if (drill == "isolation") {
        drill_isolation(cluster, first, second.life());
    } else if (drill == "detour") {
        drill_detour(cluster, first, second.life());
    } else if (drill == "calm") {
        drill_calm(cluster);
    } else {
        drill_reordering(cluster, first, second.life());
    }
}

} // namespace taut::mesh
