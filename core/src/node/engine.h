#pragma once

#include "connection/peer.h"
#include "crypto/protector.h"
#include "node/notification.h"
#include "wire/route_header.h"

namespace taut::detail {

/// The protocol, with no transport, no clock and no handlers. Datagrams and the time go in through
/// `handle_*`. Datagrams with their routes, and notifications, come out through `poll_*`.
///
/// A subclass says which peers there are: `SessionEngine` has one, and `NodeEngine` membership and
/// one for each member that it speaks to.
class Engine {
public:
    struct Setup {
        Settings settings;
        Time now;
        RandomSource& dice;
        Watcher& watcher;
        Recipient& recipient;
        Sealing sealing;
    };

    explicit Engine(Setup setup);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    virtual ~Engine() = default;

    /// What the driver must do before the next datagram.
    enum class Next : std::uint8_t {
        Nothing,
        Answer,        ///< Send what `poll_answer` gives.
        Notifications, ///< Take those that wait, then call `resume_datagram`.
    };

    /// One datagram on its way through the engine. It lasts until the next is opened.
    class Incoming {
    public:
        Datagram datagram; ///< No longer sealed.
        ByteSpan body;

        /// If it came through relays: from whom, and the way back.
        wire::Life origin = 0;
        wire::Via back;

    private:
        friend class Engine;

        /// For news of its sender's membership, and then of its connection.
        unsigned waits_left_ = 2;

        /// What it needs at once: a Reset, or what this peer has to send.
        std::optional<wire::Token> token_to_reset_;
        Peer* urgent_ = nullptr;
    };

    Next handle_datagram(Time now, const Datagram& datagram, Incoming& incoming);
    Next resume_datagram(Time now, Incoming& incoming);
    virtual void handle_timeout(Time now) = 0;

    /// Call it only while handlers may run, and until it gives nothing or `end_turn` is called.
    virtual std::optional<Notification> poll_notification(Time now) = 0;

    /// Handlers have had to stop. Whatever they were busy with goes last next time.
    virtual void end_turn() = 0;

    struct Transmit {
        Route route;
        std::size_t size = 0;
    };

    /// Writes the next datagram into a buffer of `longest_datagram` bytes.
    std::optional<Transmit> poll_transmit(Time now, std::span<std::byte> buffer);

    /// Likewise, but only what `incoming` needs at once.
    std::optional<Transmit> poll_answer(Time now, Incoming& incoming, std::span<std::byte> buffer);
    std::size_t longest_datagram() const { return protector_.longest_finished(); }

    /// There is something to poll for, whatever the time.
    virtual bool has_work() const = 0;

    /// When to call `handle_timeout`, or `never`. It holds only while there is no work.
    virtual Time deadline() const = 0;

    /// False while so many notifications wait that more input must not add to them.
    virtual bool has_room_for_notifications() const = 0;

    /// The application has begun or ceased to take messages.
    virtual void wake() = 0;

    /// These throw `std::invalid_argument`, and then change nothing.
    void set_max_rate(Time now, std::optional<std::uint64_t> rate);
    void set_priority(Time now, unsigned channel, unsigned priority);

    /// Returns spare memory if a peer has gone quiet, and says whether one had.
    bool trim_if_quiet() {
        if (!context_.wants_trim) {
            return false;
        }
        trim();
        return true;
    }

    Guard* guard() const { return context_.guard.get(); }
    const Settings& settings() const { return context_.settings; }

protected:
    /// A body that has been written, and has yet to be finished.
    struct Draft {
        Route route;
        std::size_t size = 0;
        std::optional<PacketKind> kind{}; ///< Empty unless it is a connection's.
        const Peer* author = nullptr;
        std::uint8_t route_header_size = 0;
        bool copied = false; ///< It is to be shown to `send_copies`.
    };

    virtual Next on_datagram(Time now, Incoming& incoming) = 0;
    virtual std::optional<Draft> write_next(Time now, std::span<std::byte> body) = 0;
    virtual std::optional<Draft> write_answer(Time now, Incoming& incoming,
                                              std::span<std::byte> body);
    virtual void on_settings_changed(const CapChange& cap) = 0;
    virtual void on_transmit(Time /*now*/, std::size_t /*size*/) {}
    virtual void count_rejected(RejectReason reason) = 0;

    /// Takes a packet that was marked as `copied`, sealed if it is to be, and with no checksum.
    virtual void send_copies(Time /*now*/, ByteSpan /*packet*/) {}

    /// Reads a packet of a type below Gossip. Its frames need `unseal` before any other use.
    std::optional<wire::Packet> read_packet(Incoming& incoming) {
        return guard() != nullptr ? read_guarded(incoming) : wire::read_packet(incoming.body);
    }

    /// False if it has been refused. A packet of no connection stays sealed, for `route` to refuse.
    bool unseal(const Peer& peer, const wire::Packet& packet, Incoming& incoming) {
        return guard() == nullptr || unseal_guarded(peer, packet, incoming);
    }

    /// Gives a packet to its peer or, with none, refuses it. A stale one draws a Reset.
    Next route(Time now, Peer* peer, const wire::Packet& packet, Incoming& incoming);
    void reject(const Datagram& datagram, RejectReason reason);

    /// Whether it may still ask for notifications to go first.
    bool can_wait(const Incoming& incoming) const {
        return recipient_.may_call() && incoming.waits_left_ > 0;
    }

    static bool owes_reset(const Incoming& incoming) {
        return incoming.token_to_reset_.has_value();
    }
    static bool owes_urgent(const Incoming& incoming) { return incoming.urgent_ != nullptr; }
    static std::optional<Draft> write_from(Peer& peer, Time now, std::span<std::byte> body);
    static Notification notification_of(const News& news, const Member* member);

    Context context_;
    Recipient& recipient_;

private:
    template <typename Write>
    std::optional<Transmit> finish_next(Time now, std::span<std::byte> buffer, Write write);
    std::size_t finish_guarded(Time now, std::span<std::byte> buffer, const Draft& draft);
    std::optional<wire::Packet> read_guarded(Incoming& incoming);
    bool unseal_guarded(const Peer& peer, const wire::Packet& packet, Incoming& incoming);
    void report_sent(const Draft& draft, ByteSpan readable);
    void trim();

    Protector protector_;
    std::vector<wire::Frame> frames_; ///< Of the packet in hand.
};

/// Adds a refused datagram to the counters of a `Stats` or a `NodeStats`.
void count_in(auto& stats, RejectReason reason) {
    const bool foreign = reason == RejectReason::Checksum || reason == RejectReason::Malformed ||
                         reason == RejectReason::Version;
    ++(foreign ? stats.packets_foreign : stats.packets_rejected);
    stats.packets_plaintext += reason == RejectReason::Plaintext ? 1 : 0;
    stats.packets_other_version += reason == RejectReason::Version ? 1 : 0;
}

} // namespace taut::detail
