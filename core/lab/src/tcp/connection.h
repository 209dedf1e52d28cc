#pragma once

#include "tcp/receiver.h"
#include "tcp/sender.h"
#include "tcp/stack.h"

namespace taut::lab::tcp {

inline constexpr std::uint16_t server_port = 7000;

/// One end of one connection: the handshake, the two halves, and the messages in their streams.
class Connection {
public:
    Connection(Host& host, const Host& peer, const TcpConfig& config, const Streams& streams,
               Counters& counters);

    std::uint16_t client_port() const { return client_port_; }
    std::optional<Segment> decode(ByteSpan bytes) const;

    const Sender& sender() const { return sender_; }

    bool write(Tag tag);
    void on_segment(const Segment& segment);
    void on_tick();
    void flush();
    std::optional<Time> deadline() const;

private:
    Time now() const { return host_.world().now(); }
    std::optional<Duration> echo_rtt(const Segment& segment) const;

    void send_syn();
    void establish(const Segment& segment);
    void on_data(Range data);
    void send_ack();
    void send(Segment segment, const std::optional<Resend>& resend);

    /// The positions of the messages that have a byte in `data`.
    Range messages_in(Range data) const;

    Host& host_;
    const Host& peer_;
    const TcpConfig& config_;
    bool is_client_;
    std::uint16_t client_port_;
    std::size_t message_size_;
    std::shared_ptr<Contents> outgoing_;
    std::shared_ptr<Contents> incoming_;
    PeerTrace trace_;
    Sender sender_;
    Receiver receiver_;

    bool established_ = false;
    KernelTimer handshake_timer_;
    unsigned syns_sent_ = 0;
    Time first_syn_{};
    std::uint64_t messages_read_ = 0;
    std::vector<std::uint64_t> missing_; ///< Messages that the segment in hand may complete.
    std::vector<std::byte> bytes_;

    /// For display: the numbers of the segments that a cumulative ack may yet end at, by their
    /// ends.
    std::map<std::uint64_t, std::uint64_t> numbers_;
};

} // namespace taut::lab::tcp
