#pragma once

#include <set>

#include "base/settings.h"
#include "path/send_window.h"
#include "path/uplink_window.h"

namespace taut::detail {

/// What all of a node's datagrams share: `NodeConfig::max_total_rate`, and the `UplinkWindow`.
/// While either holds them back, connections take turns, the one that has had least first.
/// Gossip never waits here, but counts against the cap, of which it can take three quarters.
class Uplink {
public:
    class Share;

    Uplink(const Settings& settings, std::optional<std::uint64_t> cap)
        : settings_(settings), cap_(cap) {}
    Uplink(const Uplink&) = delete;
    Uplink& operator=(const Uplink&) = delete;

    /// In bits per second.
    void set_cap(Time now, std::optional<std::uint64_t> cap);

    /// For every datagram that leaves.
    void on_datagram(Time now, std::size_t size) {
        window_.on_datagram(size);
        if (cap_) {
            spend(now, size);
        }
    }

    void tick(Time now) { is_due_ = next_turn() <= now; }
    bool has_work() const { return is_due_ || next_turn() == Time::min(); }

    /// The owner of the share whose turn has come, if one has. It should transmit at once.
    std::optional<std::uint64_t> give_turn(Time now);
    Time next_turn() const { return waiting_.empty() ? never : opens_at(); }

private:
    bool is_crowded() const;
    bool is_in_force() const { return cap_ || is_crowded(); }
    Time cap_opens_at() const { return earlier(free_at_, turn_due_at_); }
    Time opens_at() const;
    bool allows_overdraft(Time now) const;
    std::uint64_t quantum() const;
    Duration time_at_cap(std::size_t size) const;
    void spend(Time now, std::size_t size);

    const Settings& settings_;
    std::optional<std::uint64_t> cap_;
    Time free_at_ = Time::min();
    Time turn_due_at_ = Time::min(); ///< Whatever the debt.
    bool is_charged_ = false;        ///< The datagram in hand is a share's.
    Time acks_free_at_ = Time::min();
    UplinkWindow window_;

    std::size_t busy_ = 0;
    std::uint64_t clock_ = 0; ///< What the share that last got a turn had had by then.
    std::set<std::pair<std::uint64_t, std::uint64_t>>
        waiting_; ///< What each has had, and its owner.
    std::optional<std::uint64_t> has_turn_;
    bool is_due_ = false;
};

/// One connection's dealings with the uplink.
class Uplink::Share {
public:
    Share(Uplink& uplink, std::uint64_t owner, std::optional<Duration> known_rtt = std::nullopt)
        : uplink_(uplink), owner_(owner), least_rtt_(known_rtt.value_or(never)) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    /// Whether it has messages to send or in flight.
    void set_busy(bool busy);

    /// It has been busy ever since its last ack, so a queue that this showed may still be there.
    bool is_loaded() const { return loaded_; }

    enum class Leave : std::uint8_t { None, Express, Any };

    /// For a packet that could go now. With less than `Any`, the share waits for a turn.
    Leave ask(Time now) { return uplink_.is_in_force() ? ask_in_force(now) : Leave::Any; }

    /// Nothing of its own is ready to go.
    void rest();

    /// Whether the uplink's queue explains why its packets have had no answer.
    bool is_held_up(Time now) const;

    bool is_waiting() const { return waits_; }
    bool waits_for_cap() const {
        return uplink_.cap_ && uplink_.opens_at() == uplink_.cap_opens_at();
    }
    bool is_capping(Time now) const { return uplink_.free_at_ > now; }

    /// Its part of the cap, in bits per second, or the greatest number.
    std::uint64_t most_rate() const;

    /// Gives the packet's `uplink_position`.
    std::uint32_t on_sent(const SentPacket& packet);
    void on_acked(Time now, const SentPacket& packet, Duration rtt);

    /// Counts a datagram that draws no ack.
    void charge(std::size_t size);

    /// Acks do not wait for a turn, but leave half of a cap to data that does.
    Time next_ack() const { return earlier(next_ack_, uplink_.acks_free_at_); }
    void on_ack_sent(Time now, std::size_t size);

private:
    struct Sent {
        std::uint32_t position = 0;
        Time at{};
    };

    Leave ask_in_force(Time now);
    void stop_waiting();

    Uplink& uplink_;
    std::uint64_t owner_;
    std::uint64_t had_ = 0; ///< Bytes, but for time in which it wanted none.
    std::uint64_t place_ = 0;
    Time next_ack_ = Time::min();
    std::optional<Sent> unanswered_; ///< The first packet since its last ack.

    /// The connection's own may have been measured behind the very queue that is looked for.
    Duration least_rtt_;
    Duration next_least_rtt_ = never;
    Time period_ends_ = never;

    bool busy_ = false;
    bool loaded_ = false;
    bool waits_ = false; ///< It has been refused, and has not run out of data since.
};

} // namespace taut::detail
