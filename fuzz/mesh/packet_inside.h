#pragma once

#include "wire/route_header.h"

namespace taut::mesh {

/// A datagram's packet, without the checksum and any route: what is the same on every hop.
inline ByteSpan packet_inside(ByteSpan datagram) {
    const ByteSpan body = datagram.first(datagram.size() - wire::checksum_size);
    wire::Reader in(body);
    return wire::read_route_header(in) ? in.rest() : body;
}

} // namespace taut::mesh
