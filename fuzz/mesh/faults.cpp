#include "faults.h"

#include "weather.h"

namespace taut::mesh {

Faults::Faults(Cluster& cluster) : cluster_(cluster), world_(cluster.world), dice_(world_.dice) {
    cluster.on_stopped = [this](const Life& life) { plan_restart(life); };
    cluster.start(cluster.names().front(), 0);
    for (std::size_t i = 1; i < world_.plan.size; ++i) {
        world_.after(dice_.up_to({1ms, 1s, 1s, 5s}),
                     [&cluster, i] { cluster.start(cluster.names()[i], i); });
    }
    for (auto episodes = dice_.pick({10, 25, 40}); episodes > 0; --episodes) {
        world_.after(dice_.up_to({world_.plan.heal_at}), [this] { start_episode(); });
    }
    world_.after(world_.plan.heal_at, [this] {
        for (Process* process : cluster_.processes()) {
            process->set_paused(false);
        }
    });
}

/// A fault matters most while messages are under way, so the two are aimed at the same members.
void Faults::start_episode() {
    const std::vector<Process*>& processes = cluster_.processes();
    if (processes.empty()) {
        return;
    }
    Process* sender = processes[dice_.below(processes.size())];
    Process* receiver = processes[dice_.below(processes.size())];
    if (receiver == sender) {
        receiver = sender == processes.front() ? processes.back() : processes.front();
    }
    cluster_.traffic.start_burst(sender->life(), receiver->life().config.name);
    if (dice_.chance(0.3)) {
        cluster_.traffic.start_burst(receiver->life(), sender->life().config.name);
    }
    const std::vector<Fault>& faults = world_.plan.faults;
    while (!faults.empty() && dice_.chance(0.45)) {
        const Fault fault = faults[dice_.below(faults.size())];
        if (dice_.chance(0.5)) {
            std::swap(sender, receiver);
        }
        world_.after(dice_.up_to({1us, 20ms, 300ms}), [this, fault, sender, receiver] {
            if (world_.now() < world_.plan.heal_at && world_.awake(sender->life())) {
                inject(fault, *sender, *receiver);
            }
        });
    }
}

Time Faults::draw_end(std::initializer_list<Duration> scales) {
    return std::min(world_.now() + dice_.up_to(scales), world_.plan.heal_at);
}

void Faults::inject(Fault fault, Process& victim, Process& other) {
    Life& life = victim.life();
    switch (fault) {
    case Fault::OneWay:
        return cut_one_way(life.place, other.life().place);
    case Fault::NarrowPath:
        return narrow(life.place, other.life().place);
    case Fault::Move:
        return move(life.place);
    case Fault::Partition:
        return partition(life.place);
    case Fault::ProcessPause:
        return freeze(life);
    case Fault::SendErrors:
        return break_socket(life);
    case Fault::Crash:
        world_.count("fault: crash");
        cluster_.end(victim);
        return plan_restart(life);
    case Fault::Namesake:
        return start_namesake(life);
    case Fault::Leave:
        return victim.leave();
    case Fault::Abort:
        return victim.abort();
    case Fault::PauseDeliveries:
        victim.set_paused(true);
        return world_.at(draw_end({100ms, 2s, 15s}), [&victim] { victim.set_paused(false); });
    case Fault::Retune:
        return victim.retune();
    case Fault::Metadata:
        return victim.change_metadata();
    default:
        return start_weather(world_, fault, life.place, other.life().place,
                             draw_end({500ms, 5s, 30s}));
    }
}

void Faults::cut_one_way(std::size_t place, std::size_t other) {
    const Time end = draw_end({300ms, 4s, 40s});
    const bool to_all = dice_.chance(0.2);
    const bool from_all = !to_all && dice_.chance(0.2);
    for (std::size_t from = 0; from < world_.places(); ++from) {
        for (std::size_t to = 0; to < world_.places(); ++to) {
            if ((from == place || (from_all && to == other)) && (to == other || to_all)) {
                world_.obstacles.cut(from, to, end);
                world_.trouble(from, to, end);
            }
        }
    }
}

/// It excuses nothing but the wait to find the new size, and may last for good.
void Faults::narrow(std::size_t place, std::size_t other) {
    const std::size_t mtu = dice_.pick<std::size_t>({548, 548, 1124, 1472});
    const Time end = dice_.chance(0.5) ? never : draw_end({300ms, 4s, 40s});
    const bool everywhere = dice_.chance(0.5);
    world_.log("MTU ", mtu, everywhere ? " everywhere, not only" : "", " between @", place,
               " and @", other, " until ", end);
    for (std::size_t from = 0; from < world_.places(); ++from) {
        for (std::size_t to = 0; to < world_.places(); ++to) {
            if (everywhere || (from == place && to == other)) {
                world_.obstacles.narrow(from, to, mtu, end);
                world_.trouble(from, to, world_.now());
            }
        }
    }
}

void Faults::move(std::size_t place) {
    if (!world_.plan.terrain.on_spine(place)) {
        world_.obstacles.move(place);
        world_.trouble(place, world_.now());
    }
}

void Faults::partition(std::size_t place) {
    const Time end = draw_end({300ms, 4s, 40s});
    const double share = dice_.pick({0.0, 0.4});
    std::vector<Endpoint> side;
    for (std::size_t each = 0; each < world_.places(); ++each) {
        if (each == place || dice_.chance(share)) {
            world_.log("partition takes @", each, " until ", end);
            side.push_back(World::address(each));
            world_.trouble(each, end);
        }
    }
    world_.net.partition(side);
    world_.at(end, [this] {
        world_.log("partitions end");
        world_.net.heal();
    });
}

void Faults::freeze(Life& life) {
    life.frozen_until = draw_end({100ms, 3s, 12s});
    world_.log(life, " is frozen until ", life.frozen_until);
    world_.count("fault: process paused");
    world_.trouble(life.place, life.frozen_until);
    if (world_.plan.size > 2) {
        world_.hold_up(life.frozen_until); // It may be a relay.
    }
}

void Faults::break_socket(Life& life) {
    using enum Socket::Ailment;
    const Socket::Ailment ailment = dice_.pick({Full, Sluggish, Failing});
    // A full socket is tried 4,000 times a second, so long spells are kept rare.
    const Time end =
        ailment == Full ? draw_end({2ms, 20ms, 20ms, 200ms, 200ms, 1500ms}) : draw_end({200ms, 5s});
    world_.log(life, " has send errors of kind ", static_cast<int>(ailment), " until ", end);
    life.socket->afflict(ailment, end);
    world_.trouble(life.place, end + 1ms);
    world_.hold_up(end + 1ms);
}

void Faults::start_namesake(const Life& life) {
    const std::optional<std::size_t> place = cluster_.free_place();
    if (place && life.place != 0 && world_.plan.terrain.is_open()) {
        world_.count("fault: namesake started");
        // Until one yields, the others cannot tell which to listen to.
        world_.trouble(*place, *place, world_.plan.heal_at);
        cluster_.start(life.config.name, *place);
    }
}

/// Some members stay down for good, but never those of the spine.
void Faults::plan_restart(const Life& life) {
    if (world_.now() >= world_.plan.heal_at) {
        if (world_.plan.terrain.on_spine(life.place)) {
            restart(life);
        }
    } else if (world_.plan.terrain.on_spine(life.place) || dice_.chance(0.9)) {
        world_.at(draw_end({1ms, 300ms, 3s, 12s}), [this, &life] { restart(life); });
    }
}

void Faults::restart(const Life& life) {
    const std::string& name = life.config.name;
    const auto has_name = [&](const Process* other) { return other->life().config.name == name; };
    if (std::ranges::any_of(cluster_.processes(), has_name)) {
        return;
    }
    const bool moves = life.place != 0 && world_.plan.features.restarts_elsewhere &&
                       world_.plan.terrain.is_open() && dice_.chance(0.5);
    const std::size_t place = moves ? cluster_.free_place().value_or(life.place) : life.place;
    if (cluster_.at(place)) {
        return;
    }
    if (dice_.chance(0.5)) {
        world_.net.clear_receive_queue(World::address(place));
    }
    world_.count(place == life.place ? Met("fault: restart on the same address")
                                     : Met("fault: restart on another address"));
    // The introducer is found again by the others, even with no list of its own.
    cluster_.start(name, place, place != 0 || dice_.chance(0.5));
}

} // namespace taut::mesh
