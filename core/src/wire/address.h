#pragma once

#include "taut/endpoint.h"
#include "wire/bytes.h"

namespace taut::wire {

/// An address that says its own family takes at most this.
inline constexpr std::size_t max_address_size = 1 + 16 + 2;

constexpr std::size_t ip_size(bool ipv4) {
    return ipv4 ? 4 : 16;
}

/// The IP address and the port, where something else says the family.
void write_bare_address(Writer& out, const Endpoint& address);
Endpoint read_bare_address(Reader& in, bool ipv4);

/// The same after a byte for the family, or that byte alone for no address.
void write_address(Writer& out, const std::optional<Endpoint>& address);
std::optional<Endpoint> read_address(Reader& in);

} // namespace taut::wire
