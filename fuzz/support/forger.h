#pragma once

#include <map>

#include "support/script.h"
#include "wire/frames.h"
#include "wire/gossip_packet.h"
#include "wire/packet.h"

namespace taut::fuzz {

struct Route {
    Endpoint from;
    Endpoint to;

    Route reversed() const { return {to, from}; }
    friend auto operator<=>(const Route&, const Route&) = default;
};

/// Makes packets that are well formed and wrong. It watches the traffic, so that a script of zeros
/// gives the tokens, numbers and cookies that the receiver expects, and other bytes stray from
/// them.
class Forger {
public:
    /// Every packet, real or forged, is shown here, less its checksum.
    void watch(const Route& route, ByteSpan body);

    /// A header and frames. `table` is the payload for a message on the reserved channel.
    Bytes connection_packet(Script& script, const Route& route, wire::Life life,
                            ByteSpan table = {});

    /// The next numbered packet, around any bytes.
    Bytes packet_around(ByteSpan frames, const Route& route);

    /// The header's kind and lives are given, and the rest is filled in.
    Bytes gossip_packet(Script& script, const Route& route, membership::GossipHeader header,
                        std::span<const membership::Record> records);

    /// Answers the receiver's last check of an address, or makes one.
    Bytes check_packet(Script& script, const Route& route);

    /// An earlier packet of this route, perhaps with a few bytes changed.
    Bytes replay(Script& script, const Route& route);

private:
    /// The latest values seen in one direction.
    struct Line {
        wire::Token token = 0;
        wire::Introduction introduction{0, 1, 0, 4096, 4096, 1200};
        wire::Timestamp timestamp = 0;
        std::uint64_t next_number = 0;
        std::uint64_t floor = 0;
        std::uint16_t arrived = 0;
        std::array<std::uint64_t, wire::Lane::count> next_sequence{};
        wire::Lane lane{0, Class::ReliableOrdered};
        wire::Fragment fragment{.message_size = 64};
        membership::GossipHeader gossip;
        std::uint32_t cookie = 0;
        std::vector<Bytes> history; ///< The first few packets, and the latest.

        void watch_frames(ByteSpan frames);
    };

    /// `ours` is the line that the forgery joins, and `theirs` the one that it answers.
    static wire::Header draw_header(Script& script, const Line& ours, const Line& theirs,
                                    wire::Life life);
    static void add_frame(Script& script, wire::Writer& out, const Line& ours, const Line& theirs,
                          ByteSpan table);

    std::map<Route, Line> lines_;
    std::map<wire::Life, membership::Stamp> stamps_;
    std::map<Endpoint, std::uint64_t> nonces_;
};

} // namespace taut::fuzz
