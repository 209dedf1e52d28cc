#include "route_watch.h"

#include "wire/route_header.h"

namespace taut::mesh {
namespace {

/// By the count of relays.
constexpr std::array<Met, 4> route_lengths{
    "feature: route direct again", "feature: route through one relay",
    "feature: route through two relays", "feature: route through three relays"};

bool are_neighbours(const World& world, const Life& life, const Life& other) {
    return world.plan.terrain.joins(life.place, other.place) &&
           !world.obstacles.is_cut(life.place, other.place) &&
           !world.obstacles.is_cut(other.place, life.place);
}

} // namespace

RouteWatch::RouteWatch(World& world) : world_(world) {
    world.on_sent = [this](const DatagramEvent& event) { on_datagram(event); };
}

void RouteWatch::watch(Life& life) {
    life.node->observe_membership([this, &life](const MembershipEvent& event) {
        if (const auto* change = std::get_if<event::RouteChanged>(&event.detail)) {
            on_route(life, *change);
        }
    });
}

void RouteWatch::on_route(Life& life, const event::RouteChanged& change) {
    std::set<std::string_view> met{life.config.name, change.member};
    std::string via;
    for (const std::string_view relay : change.via) {
        if (!relay.empty()) {
            world_.require(met.insert(relay).second, "11 loop", life, " to ", change.member);
            via.append(" ").append(relay.substr(0, 1));
        }
    }
    world_.log(life, " routes to ", change.member.substr(0, 1), via.empty() ? " directly" : " via",
               via, ", reason ", static_cast<int>(change.reason));
    world_.count(route_lengths.at(via.size() / 2));
    for (const Life& other : world_.lives) {
        if (other.config.name == change.member) {
            world_.note_route(life, other, !via.empty());
        }
    }
}

void RouteWatch::on_end(const Life& life) {
    world_.count("fault: crash of a relay in use",
                 life.running() && life.node->stats().packets_relayed > 0 ? 1 : 0);
}

void RouteWatch::on_datagram(const DatagramEvent& event) {
    // An envelope hides the route, so any datagram may be one that has waited in a relay.
    if (world_.seal != Seal::None && world_.relays_may_be_capped()) {
        world_.hold_up(world_.now());
    }
    if (world_.seal != Seal::None ||
        wire::type_of(wire::first_of(event.bytes)) != wire::PacketType::Relayed) {
        return;
    }
    const auto words = std::as_bytes(std::span(outsiders_words));
    if (!std::ranges::search(event.bytes, words).empty()) {
        world_.require(!world_.find_place(event.id.from), "11 open relay", event.id.from,
                       " forwards for an outsider");
        return;
    }
    wire::Reader in(event.bytes);
    const std::optional<wire::RouteHeader> route = wire::read_route_header(in);
    const Life* const sender = route ? world_.find(route->last_hop()) : nullptr;
    const Life* const next = route ? world_.find(route->next_hop()) : nullptr;
    if (!world_.require(sender && next && World::address(sender->place) == event.id.from &&
                            world_.obstacles.was_at(next->place, event.target),
                        "11 off its route", "a datagram from ", event.id.from, " to ",
                        event.target)) {
        return;
    }
    world_.count("feature: copy on a second route", route->copy ? 1 : 0);
    if (route->passed > 0) {
        world_.require(sender->config.relay.enabled, "11 unwilling relay", *sender);
        check_cap(*sender, event.bytes.size());
        if (world_.relays_may_be_capped()) {
            world_.hold_up(world_.now());
        }
    }
}

void RouteWatch::check_cap(const Life& relay, std::size_t size) {
    if (!relay.config.relay.max_rate) {
        return;
    }
    world_.count("feature: relay with a cap");
    world_.require(allowances_[relay.number].spend(world_.now(), size, *relay.config.relay.max_rate,
                                                   relay.socket->has_ailed()),
                   "11 relay's cap", relay, " forwards more than it");
}

/// A packet to a member that has yet to hear of a newcomer goes unanswered, which draws scouts.
/// So do acks that wait for a node's cap.
void RouteWatch::audit(const Life& life) {
    const bool healthy = world_.plan.terrain.is_open() && world_.troubled_until() == long_ago &&
                         world_.routes_upset_until() + 10s < world_.now() &&
                         !world_.has_total_cap() &&
                         std::ranges::all_of(world_.lives, &Life::running);
    const NodeStats stats = life.node->stats();
    const std::uint64_t paid = stats.routing_sent + stats.packets_relayed;
    const bool pays = std::exchange(paid_[life.number], paid) != paid;
    world_.require(!healthy || !pays, "11 needless routing", life, " pays in a healthy mesh");
}

std::optional<std::size_t> relays_between(const World& world, const Life& from, const Life& to) {
    std::vector<const Life*> reached{&from};
    for (std::size_t relays = 0; relays <= wire::max_relays; ++relays) {
        const std::vector<const Life*> before = reached;
        for (const Life& life : world.lives) {
            if (!life.running() || std::ranges::none_of(before, [&](const Life* known) {
                    return known != &life && are_neighbours(world, *known, life);
                })) {
                continue;
            }
            if (&life == &to) {
                return relays;
            }
            if (life.config.relay.enabled) {
                reached.push_back(&life);
            }
        }
    }
    return std::nullopt;
}

} // namespace taut::mesh
