#pragma once

#include "engine/host.h"
#include "taut/inspect.h"

/// Stop-and-wait (rdt3.0), Go-Back-N and Selective Repeat, as in section 3.4 of Kurose and Ross,
/// "Computer Networking: A Top-Down Approach".
namespace taut::lab::textbook {

struct Packet {
    bool is_ack = false;
    std::uint32_t sequence = 0; ///< Of the data, or of the data that is acknowledged.

    /// Which transmission this is, for display. The protocols never read it.
    std::uint32_t number = 0;

    /// A data packet's message, and its size.
    Tag tag;
    std::size_t bytes = 0;
};

void encode(const Packet& packet, std::vector<std::byte>& bytes);

/// Gives nothing for damaged bytes.
std::optional<Packet> decode(ByteSpan bytes);

/// The counterpart of `taut::inspect`.
std::vector<PacketPart> inspect(ByteSpan bytes);

/// How far `sequence` lies beyond `base`, going round a space of `space` numbers.
inline std::uint64_t distance(std::uint64_t base, std::uint64_t sequence, std::uint64_t space) {
    return (sequence + space - base % space) % space;
}

} // namespace taut::lab::textbook
