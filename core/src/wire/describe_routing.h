#pragma once

#include "taut/inspect.h"
#include "wire/route_header.h"

namespace taut::wire {

PacketPart describe_route(const RouteHeader& header);

/// A Part, Routing or Check packet less its checksum. Nothing if it is another, or malformed.
std::optional<PacketPart> describe_routing(ByteSpan body);

/// How lives, cookies and tags are shown.
std::string in_hex(std::uint64_t value);

} // namespace taut::wire
