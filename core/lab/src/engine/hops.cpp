#include "engine/hops.h"

#include "wire/route_header.h"

namespace taut::lab {
namespace {

constexpr std::array kinds_by_type = {"hello",  "welcome", "reset",   "ack",     "data", "data",
                                      "gossip", "part",    "relayed", "routing", "check"};

std::optional<wire::RouteHeader> route_of(ByteSpan datagram) {
    if (wire::type_of(wire::first_of(datagram)) != wire::PacketType::Relayed) {
        return std::nullopt;
    }
    wire::Reader reader(datagram);
    return wire::read_route_header(reader);
}

} // namespace

std::optional<Journey> Hops::journey_of(ByteSpan datagram) const {
    const auto route = hosts_.empty() ? std::nullopt : route_of(datagram);
    if (!route) {
        return std::nullopt;
    }
    Journey journey{hosts_.at(route->origin),
                    hosts_.at(route->destination),
                    {},
                    route->passed == 0,
                    route->has_arrived()};
    for (const wire::Life relay : route->via.lives()) {
        journey.via.push_back(hosts_.at(relay)->name());
    }
    return journey;
}

ByteSpan Hops::packet_in(ByteSpan datagram) const {
    if (hosts_.empty()) {
        return datagram;
    }
    const auto route = route_of(datagram);
    return datagram.first(datagram.size() - wire::checksum_size)
        .subspan(route ? wire::route_header_size(route->via.size()) : 0);
}

std::string_view Hops::kind_of(ByteSpan datagram) const {
    return name_in(kinds_by_type, wire::type_of(wire::first_of(packet_in(datagram))));
}

} // namespace taut::lab
