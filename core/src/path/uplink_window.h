#pragma once

#include <array>
#include <optional>

#include "base/never.h"

namespace taut::detail {

/// How much a node may have in the queue of its own uplink, over all its connections.
///
/// Each connection's controller minds its own path, and that is enough while each gets a packet or
/// more in a round trip. A crowd behind a narrow uplink does not: one packet from each is a long
/// queue already. So this window closes only when packets to several members in a row have waited
/// for longer than their own connections can explain, or to many members at all.
///
/// An uplink keeps order, so an ack from any member shows that all that was sent before has left
/// it. A slow or dead member therefore holds none of the window.
class UplinkWindow {
public:
    /// What an ack shows of the newest packet that it covers.
    struct Sample {
        std::uint64_t member = 0;
        std::uint32_t position = 0; ///< As `on_sent` gave it.
        std::uint32_t cost = 0;     ///< Zero for a packet with no messages.
        std::uint32_t own_flight = 0;
        Duration rtt{};
        Duration least_rtt{};
    };

    /// Gives the bytes sent so far, which wrap.
    std::uint32_t on_sent(Time now, std::uint32_t cost);
    void on_datagram(std::size_t size) { all_since_cut_ += size; }
    void on_sample(Time now, const Sample& sample);

    /// Whether a packet may still be in the queue: nothing after it has been acked, and the queue
    /// is moving or has not had long.
    bool may_hold(Time now, std::uint32_t position, Time sent) const;

    std::uint32_t size() const { return size_; }
    bool has_room(std::uint32_t overdraft = 0) const { return flight() < size_ + overdraft; }

    /// With no room and no ack, a packet goes now and then to ask for one.
    Time opens_at() const {
        return has_room() ? Time::min() : later(last_sent_, last_advance_) + patience_;
    }

private:
    /// Consecutive samples that all waited too long.
    struct Stretch {
        std::array<std::uint64_t, 8> members{};
        std::size_t member_count = 0;
        std::uint32_t samples = 0;
        std::uint32_t unexplained = 0; ///< Those that their own connections cannot account for.
        Duration least_wait = never;
    };

    std::uint32_t flight() const { return sent_ - passed_; }
    Duration target() const;
    void track_noise(Time now, Duration delay);
    bool extend_stretch(const Sample& sample);
    void cut(Time now, const Sample& sample);

    std::uint32_t size_ = 12'320; ///< A node starts as one connection does.
    std::uint32_t sent_ = 0;
    std::uint32_t passed_ = 0;
    Time last_sent_{};
    Time last_advance_{};
    Duration patience_ = std::chrono::milliseconds(100);

    Stretch stretch_;
    std::optional<std::uint32_t> cut_at_; ///< Until a packet from after it is acked.
    std::uint64_t all_since_cut_ = 0;     ///< Bytes of every kind.
    std::uint64_t messages_since_cut_ = 0;
    bool has_been_cut_ = false;

    Duration last_delay_{};
    Duration jitter_{};
    Duration
        foreign_wait_{}; ///< What remains at the least window, and so is not this node's doing.
    Time foreign_wait_fades_{};
};

} // namespace taut::detail
