#pragma once

#include <optional>
#include <string>
#include <vector>

#include "taut/inspect.h"
#include "taut/membership_observer.h"
#include "wire/record.h"

namespace taut::membership {

/// Microseconds since the sender's life began, and higher in each of its packets. It names a
/// packet, exposes a replay, and gives an RTT sample when it is echoed.
using Stamp = std::uint64_t;

/// Holds the longest header, the longest record, and another without metadata.
inline constexpr std::size_t min_gossip_datagram = 900;
inline constexpr std::size_t max_gossip_datagram = 1200;

/// Holds as much where records are signed. So long a packet always travels in parts.
inline constexpr std::size_t max_signed_gossip = 1600;

/// The fields before a gossip packet's records. docs/wire-format-gossip.md has the layout.
struct GossipHeader {
    GossipKind kind = GossipKind::Ping;
    Life to = 0; ///< Zero only in a ping to whoever has the address.
    Life from = 0;
    Stamp stamp = 0;          ///< A `Challenge` repeats the ping's, having none of its own.
    Stamp echo = 0;           ///< `Ack`, `RelayAck`, `Nack`: the packet that is answered.
    Life target = 0;          ///< `PingReq`, `RelayAck`, `Nack`.
    std::uint32_t digest = 0; ///< `Ack`.
    std::uint32_t cookie = 0; ///< `Challenge`, `Introduce`.

    /// `Challenge`, `News`: where the receiver's datagrams come from, as the sender sees it.
    std::optional<Endpoint> seen{};

    friend bool operator==(const GossipHeader&, const GossipHeader&) = default;
};

struct GossipPacket {
    GossipHeader header;
    std::vector<Record> records;
};

void write_header(wire::Writer& out, const GossipHeader& header);

/// Decodes a datagram less its checksum, reusing the storage of `packet`.
bool read_gossip(ByteSpan body, GossipPacket& packet, std::size_t longest = max_gossip_datagram);

/// The header and each record of a datagram less its checksum, or nothing if it is malformed.
std::optional<std::vector<PacketPart>> describe_gossip(ByteSpan body);

} // namespace taut::membership
