#pragma once

#include "wire/envelope.h"
#include "wire/frames.h"

namespace taut::wire {

/// Names one end of one connection. Its owner draws it at random, so it doubles as the
/// handshake's challenge. Never zero.
using Token = std::uint32_t;

/// The sender's clock in microseconds. Only differences count, so it may wrap.
using Timestamp = std::uint32_t;

inline constexpr std::size_t min_datagram = 128;

/// What one end tells the other about itself.
struct Introduction {
    Life life = 0;
    Token token = 0;
    Timestamp echo = 0; ///< The receiver's last timestamp, plus the time that it was held.
    std::uint32_t max_message = 0;
    std::uint32_t credit = 0;
    std::uint16_t max_datagram = 0;

    /// One bit for each later addition, which is used only if both ends offer it. None yet.
    std::uint32_t features = 0;
};

/// As this release writes them: with the clock, no features and no attachment.
inline constexpr std::size_t introduction_size = 26 + 1 + 8 + 1;
inline constexpr std::size_t max_header_size = 5 + introduction_size + 2 * max_varint_size;

/// Part of a fast stream: the ack may wait for the next packet.
inline constexpr std::uint8_t flag_patient = 1;
/// Repair may cover this packet, so the receiver should keep it for a while.
inline constexpr std::uint8_t flag_protected = 2;

struct Header {
    PacketType type = PacketType::Ack;
    std::uint8_t flags = 0;
    Token token = 0; ///< The receiver's, except in a Reset, which returns the one it refuses.

    Introduction introduction; ///< Hello, Welcome and Opening, as are the next two.
    Clock clock{};
    ByteSpan attachment{};   ///< What a later feature adds to the handshake. It is passed over.
    Life to_life = 0;        ///< Hello and Welcome; zero for whoever is there.
    Timestamp timestamp = 0; ///< Hello and Welcome.

    std::uint64_t number = 0; ///< Numbered and Opening. Ack packets have a count of their own.
    std::uint64_t floor = 0;  ///< The lowest number that the sender still waits to hear about.

    /// From the route header: it came by a second path, so says nothing of loss on the first.
    bool is_copy = false;

    bool is_handshake() const { return type <= PacketType::Welcome; }
    bool has_introduction() const { return is_handshake() || type == PacketType::Opening; }
    bool has_number() const {
        return (type == PacketType::Numbered || type == PacketType::Opening);
    }
    bool has_frames() const { return has_number() || type == PacketType::Ack; }
};

struct Packet {
    Packet() {} // NOLINT(modernize-use-equals-default): that would zero it first, and slowly.

    Header header;
    ByteSpan frames;
};

void write_header(Writer& out, const Header& header);

/// Decodes the body that `Checksum::verify` gave. The types from Gossip on have their own.
std::optional<Packet> read_packet(ByteSpan body);

} // namespace taut::wire
