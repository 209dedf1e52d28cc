#include "wire/address.h"

namespace taut::wire {

void write_bare_address(Writer& out, const Endpoint& address) {
    out.bytes(std::as_bytes(std::span(address.address())).last(ip_size(address.is_ipv4())));
    out.u16(address.port());
}

Endpoint read_bare_address(Reader& in, bool ipv4) {
    Endpoint::Address ip = Endpoint().address();
    for (std::uint8_t& byte : std::span(ip).last(ip_size(ipv4))) {
        byte = in.u8();
    }
    const Endpoint address = Endpoint::from_address(ip, in.u16());
    in.require(address.is_ipv4() == ipv4);
    return address;
}

void write_address(Writer& out, const std::optional<Endpoint>& address) {
    if (!address) {
        return out.u8(0);
    }
    out.u8(address->is_ipv4() ? 4 : 6);
    write_bare_address(out, *address);
}

std::optional<Endpoint> read_address(Reader& in) {
    const std::uint8_t family = in.u8();
    in.require(family == 0 || family == 4 || family == 6);
    return family == 0 ? std::nullopt : std::optional(read_bare_address(in, family == 4));
}

} // namespace taut::wire
