#include "wire/describe_routing.h"

#include <charconv>

#include "wire/check_packet.h"
#include "wire/part_packet.h"
#include "wire/routing_packet.h"

namespace taut::wire {
namespace {

std::string describe_via(const Via& via) {
    std::string text;
    for (const Life relay : via.lives()) {
        text += (text.empty() ? "through life " : ", then ") + in_hex(relay);
    }
    return via.empty() ? "directly" : text;
}

PacketPart describe_content(const Scout& scout) {
    return {0, 0, "Scout",
            "tries route " + std::to_string(scout.slot) +
                (scout.urgent > 0 ? ", and hears nothing back" : "")};
}

PacketPart describe_content(const Report& report) {
    return {0, 0, "Report",
            "route " + std::to_string(report.slot) + " of round " + std::to_string(report.round) +
                " works"};
}

PacketPart describe_content(const Search& search) {
    return {0, 0, "Search",
            "has come from life " + in_hex(search.trail.origin) + " " +
                describe_via(search.trail.via) + ", depth " + std::to_string(search.depth)};
}

PacketPart describe_content(const Found& found) {
    return {0, 0, "Found", "the search arrived " + describe_via(found.via)};
}

} // namespace

std::string in_hex(std::uint64_t value) {
    std::array<char, 16> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + 16, value, 16).ptr};
}

PacketPart describe_route(const RouteHeader& header) {
    return {0, route_header_size(header.via.size()), "Route",
            std::string(header.copy ? "a copy " : "") + "from life " + in_hex(header.origin) +
                " to life " + in_hex(header.destination) + " " + describe_via(header.via) +
                ", hop " + std::to_string(header.passed + 1)};
}

std::optional<PacketPart> describe_routing(ByteSpan body) {
    if (const auto packet = read_routing_packet(body)) {
        PacketPart part = std::visit([](const auto& content) { return describe_content(content); },
                                     packet->content);
        part.size = body.size();
        part.summary = "from life " + in_hex(packet->from) + " to life " + in_hex(packet->to) +
                       ", stamp " + std::to_string(packet->stamp) + ": " + part.summary;
        return part;
    }
    if (const auto check = read_check(body)) {
        return PacketPart{0, body.size(), "Check",
                          (check->answer ? "confirms" : "asks after") +
                              (" a new address, token " + std::to_string(check->token))};
    }
    if (const auto part = read_part(body)) {
        return PacketPart{0, body.size(), "Part",
                          std::to_string(part->index + 1) + " of " + std::to_string(part->count) +
                              " of gossip packet " + in_hex(part->whole)};
    }
    return std::nullopt;
}

} // namespace taut::wire
