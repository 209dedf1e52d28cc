#include "wire/route_header.h"

namespace taut::wire {
namespace {

constexpr std::uint8_t flag_copy = 1;

std::uint8_t first_byte_of(const RouteHeader& header) {
    return first_byte(PacketType::Relayed, header.copy ? flag_copy : 0);
}

} // namespace

void write_via(Writer& out, const Via& via) {
    out.u8(static_cast<std::uint8_t>(via.size()));
    for (const Life relay : via.lives()) {
        out.u64(relay);
    }
}

Via read_via(Reader& in) {
    Via via;
    const std::uint8_t count = in.u8();
    in.require(count <= max_relays);
    while (in.ok() && via.size() < count) {
        const Life relay = in.u64();
        in.require(relay != 0 && !via.contains(relay));
        via.push_back(relay);
    }
    return via;
}

void write_header(Writer& out, const RouteHeader& header) {
    out.u8(first_byte_of(header));
    out.u8(header.passed);
    out.u64(header.origin);
    out.u64(header.destination);
    write_via(out, header.via);
}

std::optional<RouteHeader> read_route_header(Reader& in) {
    RouteHeader header;
    const std::uint8_t first = in.u8();
    header.copy = flags_of(first) == flag_copy;
    header.passed = in.u8();
    header.origin = in.u64();
    header.destination = in.u64();
    header.via = read_via(in);
    in.require(first == first_byte_of(header) && !header.via.empty() &&
               header.passed <= header.via.size());
    in.require(header.origin != header.destination && !header.via.contains(header.origin) &&
               !header.via.contains(header.destination));
    in.require(!in.empty() && type_of(first_of(in.rest())) != PacketType::Relayed);
    return in.ok() ? std::optional(header) : std::nullopt;
}

} // namespace taut::wire
