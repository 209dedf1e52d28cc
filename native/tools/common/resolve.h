#pragma once

#include <string_view>
#include <vector>

#include "taut/endpoint.h"

namespace taut::tools {

/// The addresses of `HOST:PORT`, `A.B.C.D:PORT` or `[IPV6]:PORT`: at least one, IPv4 first, so that
/// two programs given the same name agree. Blocks; throws `std::runtime_error` with the cause.
std::vector<Endpoint> resolve_all(std::string_view text);

/// The first of them.
Endpoint resolve(std::string_view text);

/// Whether a socket bound to `local` has the address family to send to `peer`.
bool can_reach(const Endpoint& local, const Endpoint& peer);

/// The first that a socket bound to `local` can send to. Refuses port 0 and wildcards as well.
Endpoint resolve_peer(std::string_view text, const Endpoint& local);

} // namespace taut::tools
