#pragma once

#include <algorithm>
#include <memory>

#include "path/rtt.h"
#include "path/send_window.h"

namespace taut::detail {

/// An application that steps on a timer of its own may take this long. Any more is a stall.
inline constexpr Duration longest_loop = std::chrono::milliseconds(50);

/// The pacing rate, as times.
struct Pace {
    Duration cost;  ///< Of the packet in hand.
    Duration burst; ///< How much may leave at once.
};

/// What an ack shows of the newest packet that it covers.
struct Echo {
    SentPacket packet;
    Duration rtt{};
    std::uint16_t arrived = 0; ///< See `wire::Ack::arrived`.
};

/// A retransmission timeout, as a controller needs to know it.
struct Silence {
    const SentPacket& oldest;
    std::size_t in_flight = 0;
    unsigned timeouts = 0; ///< In a row, with this one.
    bool backlog = false;
};

/// Decides how much may be in flight on a path and how fast it may leave, from what was sent,
/// acked and lost there. `Config::window_pkts` applies on top.
class Controller {
public:
    /// One segmentation-offload call, which may leave at once.
    static constexpr std::int64_t burst_packets = 64;

    Controller() = default;
    Controller(const Controller&) = delete;
    Controller& operator=(const Controller&) = delete;
    virtual ~Controller() = default;

    /// Another packet may go while the flight's `SentPacket::cost` is below this.
    virtual std::uint64_t window() const = 0;

    /// For a packet that has just gone, repair included. Empty for no pacing.
    virtual std::optional<Pace> on_sent(const SentPacket& /*packet*/, const RttEstimator& /*rtt*/) {
        return {};
    }

    /// Its state is still as before the ack, so `Lost` shows a loss that was none.
    virtual void on_acked(const SentPacket& /*packet*/) {}

    /// Every packet once, in order, when it has been acked or lost. Losses are known later than
    /// acks, so only this order gives their true share.
    virtual void on_settled(const SentPacket& /*packet*/) {}

    /// Repair rebuilt this many packets, which are no less a sign of congestion for it (RFC 9265).
    virtual void on_rebuilt(std::uint64_t /*packets*/) {}

    /// Comes after the packets of its ack. Says why, if the rate changed.
    virtual std::optional<RateReason> on_echo(Time /*now*/, const Echo& /*echo*/) { return {}; }

    /// A packet from the peer is missing, so the next ack may cover those of several.
    virtual void on_acks_missed() {}

    /// See `Pacer::lateness`.
    virtual void on_lateness(Duration /*usual*/) {}

    /// Data waits for the window or the pace; or none waits at all.
    virtual void on_held_back() {}
    virtual void on_nothing_to_send() {}

    /// The most packets that a timeout may declare lost. A probe goes in any case.
    virtual std::size_t most_resends(const Silence& /*silence*/) const { return SIZE_MAX; }

    /// How far apart the peer should keep its acks.
    virtual Duration ack_spacing() const { return {}; }

    /// How long packets now wait on the way out.
    virtual Duration queue() const { return {}; }

    /// An idle connection must be small. Each gives what is to take this one's place, or null.
    virtual std::unique_ptr<Controller> fall_asleep() const { return nullptr; }
    virtual std::unique_ptr<Controller> wake_up() const { return nullptr; }

    struct Rate {
        double bytes_per_second = 0; ///< Of UDP payload.
        bool is_limit = false;       ///< The path has been seen to carry no more.

        std::uint64_t bits_per_second() const {
            return static_cast<std::uint64_t>(8 * bytes_per_second);
        }
    };
    virtual Rate rate(const RttEstimator& rtt, std::size_t max_datagram) const = 0;
};

inline double in_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

inline Duration from_seconds(double seconds) {
    // A division by a rate near zero gives any number at all, and sums of these must not overflow.
    constexpr double most = 1e6;
    seconds = seconds < most ? std::max(seconds, -most) : most;
    return Duration(static_cast<Duration::rep>(seconds * 1e9));
}

} // namespace taut::detail
