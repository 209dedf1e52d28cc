#pragma once

#include "world.h"

namespace taut::mesh {

/// What a buffer counts for each message beyond its size.
inline constexpr std::size_t message_charge = 64;

struct Flow;

/// One accepted message, and all that has happened to it.
struct Record {
    bool reliable() const { return cls != Class::Unreliable; }
    std::size_t charge() const { return size + message_charge; }

    Flow* flow = nullptr;
    std::uint32_t serial = 0; ///< In its payload. The copies of a broadcast share one.
    Class cls = Class::Unreliable;
    std::uint8_t channel = 0;
    std::size_t size = 0;
    Time sent_at{};
    Time expires_at = never;
    std::optional<std::uint64_t> key{};
    bool replaced = false;

    /// Reliable, with no ttl or key, and within the peer's limit: only a fault may stop it.
    bool owed = false;

    bool transmitted = false; ///< Known only where there are observers.
    bool delivered = false;
    std::optional<Outcome> outcome{};
};

void print(std::ostream& out, const Record& record);

/// What one life has sent to another, and what it has been told about that other.
struct Flow {
    struct Channel {
        std::deque<Record*> ordered; ///< Class 2 messages after the last that was delivered.
        std::array<Record*, 3> last_empty{}; ///< By class. An empty message has no serial.
        std::array<Time, 3> first_expiry{never, never, never}; ///< By class.
        Time unreliable_since = never;       ///< Since when class 0 may have had a backlog.
        std::size_t least_buffered = 0;      ///< Charges that the send buffer must still hold.
        std::size_t most_buffered = 0;       ///< Reliable charges that it may still hold.
        std::size_t unreliable_buffered = 0; ///< Likewise for class 0, until it is seen empty.
    };

    /// `from` has forgotten `to`, or will have by `now`, and for at least `extra`.
    bool forgotten(Time now, Duration extra = {}) const {
        return down_since != never && now - down_since >= from->config.swim.forget_after + extra;
    }

    Stats stats() const { return from->node->stats(to->config.name).value_or(Stats{}); }

    bool knows(Time now) const { return known_since != never && !forgotten(now); }

    /// At some time, `from` has had reason to throw its end of the connection away.
    bool severed(Time now) const {
        return was_severed || forgotten(now, from->config.session.peer_timeout);
    }

    Life* from = nullptr;
    Life* to = nullptr;
    Flow* reverse = nullptr;

    std::map<unsigned, Channel> channels;
    std::map<std::pair<unsigned, std::uint64_t>, Record*> by_key;
    std::map<std::pair<unsigned, std::uint64_t>, std::uint32_t> newest_delivered; ///< Serials.
    Stats counted; ///< The counts of messages, as the application saw them.
    std::size_t unsettled = 0;
    std::size_t owed = 0;
    bool awaits_writable = false;
    const Record* beyond_limit = nullptr; ///< Accepted when the send buffer seemed full.

    Time known_since = never;
    Time down_since = never; ///< Since when `from` has held `to` dead or departed.
    bool was_severed = false;
    Time superseded_at = long_ago; ///< When another life last took the name of `to`.
    Time timed_out_at = long_ago;
    Time connected_at = long_ago;

    Time progress_at{};      ///< The last delivery, or the start of the wait for one.
    Time calm_at = long_ago; ///< When the peer was last certain to be answering.
    std::size_t backlog = 0; ///< Bytes accepted since the send buffer was seen empty.
    Duration longest_rto{};
};

} // namespace taut::mesh
