#include "weather.h"

namespace taut::mesh {
namespace {

Capacity draw_capacity(World& world, Time end) {
    Dice& dice = world.dice;
    Capacity capacity;
    if (dice.chance(0.5)) {
        for (Duration moment{}; capacity.trace.size() < 100;) {
            moment += dice.chance(0.02) ? 400ms : 1ms * dice.between(1, 20);
            capacity.trace.push_back(moment);
        }
        return capacity;
    }
    for (Time at = world.now(); at < end; at += dice.up_to({1s, 4s})) {
        capacity.changes.push_back({at, dice.pick({0, 30'000, 300'000, 5'000'000})});
    }
    capacity.changes.push_back({end, 1'000'000});
    return capacity;
}

void add_bottleneck(World& world, Impairments& link, Time end) {
    Dice& dice = world.dice;
    link.rate = dice.pick({9600, 64'000, 250'000, 2'000'000});
    link.queue = dice.pick<std::size_t>({3000, 10'000, *link.rate / 4});
    link.overhead = 28;
    if (dice.chance(0.5)) {
        link.bottleneck = world.new_bottleneck();
        if (dice.chance(0.5)) {
            world.count("fault: capacity that changes");
            world.net.set_capacity(link.bottleneck, draw_capacity(world, end));
        }
    }
}

Impairments draw_weather(World& world, Fault fault, Time end) {
    Dice& dice = world.dice;
    Impairments link = world.plan.link;
    for (const Fault kind : world.plan.faults) {
        if (kind != fault && dice.chance(0.5)) {
            continue;
        }
        if (kind == Fault::Loss || kind == Fault::Fades) {
            link.loss = dice.pick({0.03, 0.1, 0.25, 0.6});
            link.fade = kind == Fault::Fades ? dice.up_to({30ms, 500ms}) : 0ms;
        } else if (kind == Fault::Duplication) {
            link.dup = dice.pick({0.05, 0.5});
        } else if (kind == Fault::Corruption) {
            link.corrupt = dice.pick({0.02, 0.2});
        } else if (kind == Fault::LongDelay) {
            link.reorder = dice.pick({0.02, 0.3, 1.0});
            link.reorder_delay = dice.up_to({30ms, 500ms, 5s});
            link.jitter += dice.up_to({1ns, 50ms});
            link.keep_order = dice.chance(0.3);
        } else if (kind == Fault::Bottleneck) {
            add_bottleneck(world, link, end);
        } else if (kind == Fault::LinkPauses) {
            link.pause = dice.up_to({20ms, 400ms});
            link.pause_every = link.pause + dice.up_to({200ms, 2s});
        } else if (kind == Fault::Policer) {
            link.police_rate = dice.pick({100'000, 1'000'000});
        }
    }
    return link;
}

} // namespace

void start_weather(World& world, Fault fault, std::size_t place, std::size_t other, Time end) {
    const Impairments link = draw_weather(world, fault, end);
    const bool everywhere = world.dice.chance(0.6);
    world.log("weather ", everywhere ? "everywhere, not only " : "", "from @", place, " to @",
              other, " until ", end, ": loss ", link.loss, ", fade ", link.fade, ", dup ", link.dup,
              ", corrupt ", link.corrupt, ", late ", link.reorder, " by ", link.reorder_delay,
              ", rate ", link.rate.value_or(0), ", queue ", link.queue, ", bottleneck ",
              link.bottleneck, ", pause ", link.pause, ", policed ", link.police_rate.value_or(0));
    SimNet& net = world.net;
    if (everywhere) {
        world.count("fault: one channel shared by all", link.bottleneck != 0 ? 1 : 0);
        net.set_default(link);
        world.at(end, [&world] { world.net.set_default(world.plan.link); });
        for (std::size_t each = 0; each < world.places(); ++each) {
            world.trouble(each, end);
        }
    } else {
        const Endpoint from = World::address(place);
        const Endpoint to = World::address(other);
        net.set_link(from, to, link);
        world.at(end, [&net, from, to] { net.reset_link(from, to); });
        world.trouble(place, other, end);
    }
}

} // namespace taut::mesh
