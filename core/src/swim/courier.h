#pragma once

#include "base/ring.h"
#include "path/route.h"
#include "swim/rumour_queue.h"
#include "wire/route_header.h"

namespace taut::membership {

/// Builds gossip packets, and holds them until the node transmits.
class Courier {
public:
    /// `overhead` is what the transport adds to a datagram.
    Courier(Context& context, RumourQueue& rumours, wire::Checksum checksum,
            std::size_t max_datagram, std::size_t overhead);

    /// Until the next call, packets to that remote address leave from that local one, and may go
    /// through those relays.
    void set_way_back(const detail::Route& route, const wire::Via& via = {}) {
        way_back_ = route;
        via_back_ = via;
        handshaking_ = false;
    }

    /// Likewise until then, packets take no relays: only a known life is heard through them.
    void answer_directly() { handshaking_ = true; }
    const detail::Route& way_back() const { return way_back_; }

    /// Sends `header` from this life, with a fresh stamp, which it gives. The packet carries as
    /// many of `records` as fit, any accusation against the receiver, and waiting rumours.
    Stamp send(const Endpoint& to, GossipHeader header, std::span<const Record> records = {});

    /// Under identities: news with no records, whose seal brings the bulletins that are owed.
    void send_bulletins(const Entry& to);

    /// Answers a ping with no more bytes than the ping had.
    void challenge(const Endpoint& to, const GossipHeader& ping, std::uint32_t cookie);

    /// The time since this node gave out `stamp`.
    Duration age(Stamp stamp) const;

    /// A ping or an introduction, remembered so that even a stranger's answer can be trusted.
    struct Question {
        Stamp stamp = 0;
        GossipKind kind = GossipKind::Ping;
        Endpoint to;
    };

    /// Finds the recent question of this kind and stamp, at most once.
    std::optional<Question> take_question(GossipKind kind, Stamp stamp);

    /// False rules it out without a search.
    bool may_be_introduction(Stamp stamp) const { return stamp <= last_introduction_; }

    struct Packet {
        detail::Route route;
        Life member = 0;  ///< Unless it is zero, any way to this member will do.
        wire::Via back{}; ///< The way back, if it answers a relayed packet.
        std::size_t size = 0;
    };

    /// The oldest that waits. `take_packet` moves it into `body`.
    std::optional<Packet> next_packet() const;
    void take_packet(std::span<std::byte> body);
    bool empty() const { return parcels_.empty(); }

private:
    struct Parcel {
        Packet packet;
        std::size_t offset = 0;
    };

    Stamp clock() const;
    Stamp next_stamp() { return last_stamp_ = std::max(last_stamp_ + 1, clock()); }
    std::size_t choose_records(GossipKind kind, const Entry* receiver,
                               std::span<const Record> wanted);
    void post_all(const Packet& to, GossipHeader header, std::size_t inseparable);
    void post(const Packet& to, const GossipHeader& header, std::span<const Record> records,
              bool with_bulletins = false);
    std::size_t notarize(const GossipHeader& header, std::size_t header_size, std::size_t size,
                         bool with_bulletins);
    void post_in_parts(const Packet& to, ByteSpan body);
    void queue(const Packet& to, ByteSpan body);
    void report_sent(GossipKind kind, const Endpoint& to, ByteSpan body,
                     std::span<const Record> records) const;
    void close_gap();
    void remember(const Question& question);

    Context& context_;
    RumourQueue& rumours_;
    wire::Checksum checksum_; ///< Only to show an observer the datagram as it will leave.
    std::size_t max_datagram_;
    std::size_t safe_body_; ///< Fits the smallest path, under the longest route header.
    Time born_;
    detail::Route way_back_;
    wire::Via via_back_;
    bool handshaking_ = false;
    Stamp last_stamp_ = 0;
    Stamp last_introduction_ = 0;
    detail::Ring<Question> questions_;
    std::vector<Record> records_; ///< Of the packet being built.
    std::vector<std::byte> body_; ///< Likewise.
    detail::Ring<Parcel> parcels_;
    std::vector<std::byte> bytes_;
    std::size_t used_ = 0; ///< Of `bytes_`.
};

} // namespace taut::membership
