#pragma once

#include "connection/receiver.h"
#include "connection/sender.h"
#include "path/path.h"

namespace taut::detail {

/// What a handshake settled.
struct Terms {
    wire::Introduction own;
    wire::Introduction peer;

    /// For the side that took the Welcome: the peer keeps no state until an Opening reaches it.
    /// `own.echo` is then as of `welcomed_at`.
    std::optional<Time> welcomed_at{};

    /// If the connection is sealed, what its Openings carry.
    const std::vector<std::byte>* ticket = nullptr;
};

/// That, and what it measured.
struct Greeting {
    Terms terms;
    Duration rtt{};
    PeerClock peer_clock;
};

/// A packet's body, which becomes a datagram once it is finished.
struct Written {
    PacketKind kind = PacketKind::Data;
    std::size_t size = 0;

    /// As pacing and the counters take it.
    std::size_t datagram_size() const { return size + wire::checksum_size; }
};

/// One epoch with one life of a peer: a `Sender` and a `Receiver` that share packets.
class Connection {
public:
    Connection(Context& context, const Greeting& greeting, Path& path, Lifecycle& lifecycle,
               Outbox& outbox, Delivery& delivery, Reporter& reporter);
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { path_.end_recovery(); }

    /// Takes a packet with this connection's token, whose frames `survey` has put in `storage`.
    void receive(Time now, const wire::Packet& packet, const Contents& contents,
                 const Datagram& datagram, std::vector<wire::Frame>& storage);

    std::optional<Written> write_packet(Time now, std::span<std::byte> buffer, bool acks_only);

    /// For an observer: the packet that was just written, now finished as `datagram`.
    event::PacketSent describe(PacketKind kind, ByteSpan datagram) const;

    /// A numbered packet that has not come before, or an Ack or a Hello later than any that has.
    bool is_newest(const wire::Header& header) const;
    void note_unnumbered(const wire::Header& header);

    /// When an ack must go even with no data to ride on.
    Time ack_deadline() const {
        return later(receiver_.ack_policy().deadline(), recovery_.next_ack());
    }

    /// Both sides have said goodbye, and heard the other.
    bool finished() const;

    const Terms& terms() const { return terms_; }
    const Recovery& recovery() const { return recovery_; }
    Sender& sender() { return sender_; }
    Receiver& receiver() { return receiver_; }

private:
    wire::Header next_header(Time now) const;
    static wire::Writer begin(std::span<std::byte> buffer, const wire::Header& header,
                              std::size_t most);
    std::optional<Written> write_data(Time now, std::span<std::byte> buffer);
    std::optional<Written> write_repair(Time now, std::span<std::byte> buffer);
    Written write_size_probe(Time now, std::span<std::byte> buffer, std::size_t size);
    Written write_ack(Time now, std::span<std::byte> buffer);
    void read_peer_clock(Time now, const Contents& contents);
    void on_frame(Time now, const wire::Header& header, const wire::Frame& frame);
    void on_other_frame(Time now, const wire::Header& header, const wire::Frame& frame);

    const Context& context_;
    Terms terms_;
    Path& path_;
    Recovery& recovery_;
    Lifecycle& lifecycle_;
    Outbox& outbox_;
    Reporter& reporter_;
    Sender sender_;
    Receiver receiver_;
    std::uint64_t ack_packets_ = 0;
    std::uint64_t next_peer_ack_ = 0;
    std::uint64_t last_hello_ = 0; ///< By the peer's clock.
};

/// The clock as a handshake carries it.
inline wire::Timestamp timestamp_of(Time time) {
    return static_cast<wire::Timestamp>(time.count() / 1000);
}

} // namespace taut::detail
