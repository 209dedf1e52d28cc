#pragma once

#include "membership/gossip_packet.h"

namespace taut::rig {

/// A whole datagram, for a cluster with no name. It need not be a valid one.
inline std::vector<std::byte> encode(const membership::GossipPacket& packet) {
    std::vector<std::byte> datagram(2000);
    wire::Writer out(datagram);
    write_header(out, packet.header);
    for (const membership::Record& record : packet.records) {
        write_record(out, record);
    }
    datagram.resize(out.size() + wire::checksum_size);
    wire::Checksum("").seal(datagram);
    return datagram;
}

} // namespace taut::rig
