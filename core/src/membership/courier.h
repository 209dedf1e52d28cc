#pragma once

#include "membership/rumour_queue.h"
#include "taut/transport.h"

namespace taut::membership {

/// Builds gossip packets, and holds them until the node transmits.
class Courier {
public:
    Courier(Context& context, RumourQueue& rumours, wire::Checksum checksum,
            std::size_t max_datagram);

    /// Sends `header` from this life, with a fresh stamp, which it gives. The packet carries as
    /// many of `records` as fit, any accusation against the receiver, and waiting rumours.
    Stamp send(const Endpoint& to, GossipHeader header, std::span<const Record> records = {});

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

    /// Offers the waiting datagrams in order, and keeps those from the first that is refused.
    template <typename Transmit>
    void drain(Transmit transmit) {
        if (empty()) {
            return;
        }
        std::size_t offset = 0;
        auto next = parcels_.begin();
        while (next != parcels_.end() &&
               transmit(Datagram{next->to, ByteSpan(bytes_).subspan(offset, next->size)})) {
            offset += (next++)->size;
        }
        parcels_.erase(parcels_.begin(), next);
        bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(offset));
    }

    bool empty() const { return parcels_.empty(); }

private:
    struct Parcel {
        Endpoint to;
        std::size_t size = 0;
    };

    Stamp clock() const;
    void choose_records(const GossipHeader& header, std::span<const Record> wanted);
    void post(const Endpoint& to, const GossipHeader& header);
    void remember(const Question& question);

    Context& context_;
    RumourQueue& rumours_;
    wire::Checksum checksum_;
    std::size_t max_datagram_;
    Time born_;
    Stamp last_stamp_ = 0;
    std::deque<Question> questions_;
    std::vector<Record> records_; ///< Of the packet being built.
    std::vector<Parcel> parcels_;
    std::vector<std::byte> bytes_;
};

} // namespace taut::membership
