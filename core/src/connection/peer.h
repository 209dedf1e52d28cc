#pragma once

#include "connection/handshake.h"
#include "connection/rota.h"

namespace taut::detail {

/// The outcomes that wait. They come by the thousand, so they are one piece of news.
class Outcomes {
public:
    Outcomes(SendBuffer& buffer, Reporter& reporter)
        : buffer_(&buffer), reporter_(&reporter), left_(buffer.outcomes()) {}

    /// Those that are not taken come again in later news.
    bool empty() const { return left_ == 0; }
    event::MessageSettled take();

private:
    SendBuffer* buffer_;
    Reporter* reporter_;
    std::size_t left_;
};

/// A channel that refused a message has room again.
struct Room {};

/// What a peer has to tell the application, apart from messages.
using News = std::variant<PeerEvent, Outcomes, Room>;

/// The whole protocol for one peer, free of I/O and of any clock. It lasts through any number of
/// connections.
///
/// After any input, call `poll_news` and then `write_packet`, each until it gives nothing.
/// Handlers may call `send`, `close`, `abort`, `wake` and the queries, and nothing else.
/// peer_news.cpp has what the application is told, and peer_timers.cpp the deadlines.
class Peer {
public:
    /// With an `expected_life`, it speaks to that life alone.
    Peer(Context& context, Recipient& recipient, Path& path, wire::Life expected_life = 0);
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;

    /// `expires` is when the `ttl` of `options` ends, or `never`.
    SendResult send(Class cls, ByteSpan payload, const SendOptions& options, Time expires);

    /// As `send`, for any lane but a reserved one. The caller has checked the options and the size.
    SendResult send_on(wire::Lane lane, ByteSpan payload, const Limits& limits);

    /// Sends a reliable message on the reserved channel. It gets no id and no outcome.
    SendResult send_reserved(Class cls, ByteSpan payload);

    Outbox& outbox() { return outbox_; }

    struct Receipt {
        std::optional<RejectReason> refusal{};

        /// The packet's messages must follow news that is waiting. Offer it again after that.
        bool news_first = false;
    };

    /// `frames` is scratch space. Unless `can_wait`, `news_first` is never asked for.
    Receipt receive(Time now, const wire::Packet& packet, const Datagram& datagram,
                    std::vector<wire::Frame>& frames, bool can_wait);

    /// Whether it is the present connection's, and cannot be a recording of one that has come.
    bool is_fresh(const wire::Header& header) const;

    /// Null unless the transport seals.
    KeyExchange* keys() const { return handshake_.keys(); }

    /// Whether a packet with frames would begin a connection, or belongs to the present one.
    bool is_opened_by(const wire::Header& header) const {
        return header.has_introduction() && header.token == handshake_.offered();
    }
    bool is_continued_by(const wire::Header& header) const {
        return connection_ && header.token == own_token() &&
               (!header.has_introduction() || is_present(header.introduction));
    }

    /// Something must be sent before the rest of a batch is read.
    bool is_urgent() const;

    void fire_timers(Time now);

    /// Gives the next of what waits for the application, and hands over held messages in turn.
    std::optional<News> poll_news(Time now);

    /// Handlers have had to stop before `poll_news` gave nothing.
    void interrupt_news() { rota_.interrupt(); }

    /// Writes one packet. Giving none, it brings the timers up to date.
    std::optional<Written> write_packet(Time now, std::span<std::byte> buffer);

    /// The way for the packet that `write_packet` would give now.
    Route next_route() const {
        return handshake_.owes_welcome() ? Route{address(), handshake_.hello_reached()}
                                         : path_.route;
    }

    /// For an observer: the packet that was just written, now finished as `datagram`.
    event::PacketSent describe(PacketKind kind, ByteSpan datagram) const;

    /// There is news to give or something to transmit, whatever the time.
    bool has_work() const { return stale_timers_ || has_news(); }

    /// `Time::min()` when it has work, and `never` when there is none to come.
    Time next_deadline() const { return has_work() ? Time::min() : earliest_timer_; }

    /// The application takes messages again, or has stopped: looks at the held ones.
    void wake();

    /// Packets now take another way, whose round trip is about `rtt`.
    void on_route_changed(Time now, Duration rtt, bool old_route_failed);

    /// Sends an ack unasked, which shows the peer where this side is.
    void speak_up(Time now);

    /// Whether a copy of that size may go by a second path. If so, it is charged as repair.
    bool spend_on_copy(Time now, std::size_t size) {
        return connection_ && connection_->sender().spend_on_copy(now, size);
    }

    void close(Time now);

    /// The outcomes follow as news; they are all out when the state is `Closed`.
    void abort();

    /// A cap or a priority in the settings has changed.
    void on_settings_changed() {
        outbox_.on_priorities_changed();
        stale_timers_ = true;
    }

    bool has_messages() const { return !outbox_.drained(); }

    SessionState state() const;

    /// Without what `Path::describe` adds.
    Stats stats() const;
    Stats& counters() { return reporter_.stats; }
    const Endpoint& address() const { return path_.route.remote; }

    /// The token that the peer's Ack and Numbered packets carry, and the one that its Resets do.
    /// Zero without a connection. They change only in `receive`, or to zero.
    wire::Token own_token() const { return connection_ ? connection_->terms().own.token : 0; }
    wire::Token peer_token() const { return connection_ ? connection_->terms().peer.token : 0; }

    /// How many resends or Hellos the peer has ignored since it last acked something new.
    unsigned timeouts() const;
    std::optional<Time> dialling_since() const { return lifecycle_.dialling_since(); }

private:
    SendResult enqueue(wire::Lane lane, ByteSpan payload, const Limits& limits);
    bool takes_introduction(const wire::Header& header) const;
    bool is_present(const wire::Introduction& introduction) const;
    void on_handshake(Time now, const wire::Header& header, const Endpoint& reached);
    Receipt on_frames(Time now, const wire::Packet& packet, const Datagram& datagram,
                      std::vector<wire::Frame>& frames, bool can_wait);
    void accept_goodbye();
    void connect(Time now, const wire::Header& answer);
    void disconnect();
    void follow_intent(Time now);

    bool has_news() const;
    std::optional<News> do_duty(Time now);
    void deliver_held(Time now);
    bool take_room();

    Time give_up_at() const;
    Time give_up_unsteady_at() const;
    void give_up();
    void trim(Time now);
    void list_timers(auto& timers) const;
    void set_timers();
    void fill_timer_table();
    void fire_due_timers(Time now);
    bool holds_stray_fragments() const;
    void note_traffic(Time now, std::size_t bytes);

    Context& context_;
    Path& path_;
    Lifecycle lifecycle_;
    Reporter reporter_;
    Delivery delivery_;
    Outbox outbox_;
    Handshake handshake_;
    std::unique_ptr<Connection> connection_; ///< While `lifecycle_` says that there is one.

    Ring<PeerEvent> changes_;
    Rota rota_;
    bool check_held_ = false; ///< Messages may be waiting only for the application.

    bool stale_timers_ = false; ///< Input has come since `write_packet` last gave nothing.
    Time earliest_timer_ = never;
    std::unique_ptr<Timers> timers_; ///< See `set_timers`.

    std::size_t bytes_since_trim_ = 0;
    Time last_traffic_{};
    Time trim_at_ = never;
};

} // namespace taut::detail
