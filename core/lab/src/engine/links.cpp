#include "engine/links.h"

#include "engine/world.h"

namespace taut::lab {
namespace {

constexpr std::uint32_t channel_queue = 1;

Impairments impairments_of(const Link& link, std::size_t header_bytes, std::uint32_t queue) {
    Impairments impairments = link.impairments;
    impairments.overhead = header_bytes;
    impairments.bottleneck = queue;
    if (link.mtu > 0) {
        impairments.mtu = link.mtu - header_bytes;
    }
    return impairments;
}

} // namespace

Links::Links(const Scenario& scenario, World& world)
    : scenario_(scenario), world_(world), usual_(scenario.link) {
    install_usual();
    if (scenario.sharing == Sharing::Channel && usual_.capacity) {
        world_.net().set_capacity(channel_queue, *usual_.capacity);
        capacities_[channel_queue] = usual_.capacity.get();
    }
}

void Links::install_usual() {
    const std::uint32_t queue = scenario_.sharing == Sharing::Channel ? channel_queue : 0;
    world_.net().set_default(impairments_of(usual_, Host::udp_header_bytes, queue));
}

void Links::add_host(const Host& host) {
    if (!host.flow() && !scenario_.wires_each_link()) {
        return;
    }
    for (std::uint32_t other = host.flow() ? host.other_end() : 0; other < host.index(); ++other) {
        change({other, host.index()}, {});
        change({host.index(), other}, {});
    }
}

void Links::change(const Action& action) {
    if (action.nodes.empty()) {
        action.link.apply_to(usual_);
        install_usual();
        for (const auto& [ends, link] : own_) {
            if (world_.hosts()[ends.first].is_concerned_by(action)) {
                change(ends, action.link);
            }
        }
        return;
    }
    for (const Host* from : world_.hosts_named(action.nodes[0])) {
        if (!from->is_concerned_by(action)) {
            continue;
        }
        const Host& to = from->flow() ? world_.hosts()[from->other_end()]
                                      : *world_.hosts_named(action.nodes[1]).front();
        if (action.type == ActionType::Link) {
            change({from->index(), to.index()}, action.link);
            continue;
        }
        set_cut(*from, to, action.type == ActionType::Cut);
        if (!action.one_way) {
            set_cut(to, *from, action.type == ActionType::Cut);
        }
    }
}

void Links::set_cut(const Host& from, const Host& to, bool is_cut) {
    const Ends ends(from.index(), to.index());
    own_.try_emplace(ends, usual_).first->second.is_cut = is_cut;
    has_cuts_ = true;
    change(ends, {});
}

bool Links::is_cut(const Host& from, const Host& to) const {
    const auto found = own_.find({from.index(), to.index()});
    return found != own_.end() && found->second.is_cut;
}

void Links::change(Ends ends, const LinkChange& change) {
    const Host& from = world_.hosts()[ends.first];
    const Host& to = world_.hosts()[ends.second];
    const auto [place, is_new] = own_.try_emplace(ends, usual_);
    Link& link = place->second;
    change.apply_to(link);

    const std::uint32_t queue = queue_of(from, to, link);
    Impairments impairments = impairments_of(link, from.header_bytes(), queue);
    if (loses_by_message(from, link)) {
        impairments.loss = 0;
    }
    if (link.is_cut) {
        impairments.loss = 1;
        impairments.fade = {};
    }
    world_.net().set_link(from.address(), to.address(), impairments);

    const bool decides_capacity = change.capacity || (is_new && !capacities_.contains(queue));
    if (queue != 0 && decides_capacity &&
        std::exchange(capacities_[queue], link.capacity.get()) != link.capacity.get()) {
        world_.net().set_capacity(queue, link.capacity ? *link.capacity : Capacity{});
    }
}

/// 0 is a queue of the link's own, which cannot follow a trace.
std::uint32_t Links::queue_of(const Host& from, const Host& to, const Link& link) const {
    switch (scenario_.sharing) {
    case Sharing::Channel:
        return channel_queue;
    case Sharing::Bottleneck:
        return 1 + (from.flow() ? from.index() % 2 : from.index());
    case Sharing::None:
        break;
    }
    return link.capacity ? from.index() << 16 | to.index() : 0;
}

/// Fades come by the clock, so they are the same for every flow already.
bool Links::loses_by_message(const Host& from, const Link& link) const {
    return scenario_.loses_by_message && from.flow() && link.impairments.fade == Duration{};
}

double Links::loss_by_message(const Host& from) const {
    const Link& link = own_.at({from.index(), from.other_end()});
    return loses_by_message(from, link) ? link.impairments.loss : 0;
}

} // namespace taut::lab
