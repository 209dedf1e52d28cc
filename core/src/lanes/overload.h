#pragma once

#include <optional>

#include "base/never.h"

namespace taut::detail {

/// Keeps a class 0 lane fresh while it is offered more than it can send, for messages that have
/// neither a key nor a `ttl`.
///
/// A burst ends, and a sender that obeys `WouldBlock` slows down: neither may lose anything. So a
/// lasting overload is first answered with a refusal. Only a sender that then moves on to another
/// message, as a camera does, has its oldest ones dropped.
class Overload {
public:
    struct Offer {
        ByteSpan payload;
        std::uint32_t batch = 0; ///< The same for all that come between two driving calls.
        bool told_to_wait = false;
    };

    /// Each offer is reported, and then its result.
    void on_offer(const Offer& offer);
    void on_accepted(const Offer& offer);
    void on_refused(const Offer& offer, bool buffer_full);

    void on_started(std::size_t bytes) { period_.sent += bytes; }

    /// A message is about to start.
    void on_turn(Time now, Duration trip);

    /// The lane has caught up.
    void on_empty();

    bool should_refuse(std::uint64_t backlog) const;
    bool should_shed(std::uint64_t backlog) const {
        return is_lasting() && habit_ == Habit::MovesOn && backlog > fresh_backlog();
    }

    /// As much as is soon sent, or as the application gives at once.
    std::uint64_t fresh_backlog() const;

private:
    /// What the application does about a refusal.
    enum class Habit : std::uint8_t {
        Waits,   ///< It waits for room, or offers the same message again.
        FillsUp, ///< It sends until it is refused, so it wants the link full and not the newest.
        MovesOn,
    };

    struct Period {
        std::uint64_t offered = 0;
        std::uint64_t sent = 0;
        std::uint64_t largest_batch = 0;
    };

    bool is_lasting() const { return overloaded_periods_ >= 2; }

    Habit habit_ = Habit::Waits;
    std::optional<std::uint32_t> refused_; ///< The fingerprint of the last offer, if it was.
    std::optional<std::uint32_t> batch_;   ///< Of the last message accepted.
    std::uint64_t batch_bytes_ = 0;

    Time period_began_ = never;
    Period period_;
    std::uint64_t last_fresh_backlog_ = 0;
    unsigned overloaded_periods_ = 0;
};

} // namespace taut::detail
