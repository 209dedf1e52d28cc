#pragma once

#include <chrono>

#include "ancillary.h"
#include "taut/endpoint.h"

// What POSIX leaves out, and each system names in its own way.

namespace taut::detail {

void ask_for_local_addresses(int fd, int family, std::string_view failure);

/// The protocol finds the path's size itself, and a fragmented probe would mislead it.
void forbid_fragments(int fd, int family);

/// Has the datagram leave from that address. `header` must have a buffer for it.
void name_source(msghdr& header, int family, const Endpoint& local);

struct Arrival {
    std::optional<Endpoint> local; ///< Its port means nothing.
    std::optional<std::chrono::sys_time<Duration>> time;
};

Arrival read_arrival(msghdr& header);

/// Linux lets an IPv6 packet name ::ffff:127.0.0.1 as its source. The BSDs drop it.
bool forges_ipv4(const Endpoint& peer, int family, const Arrival& arrival);

} // namespace taut::detail
