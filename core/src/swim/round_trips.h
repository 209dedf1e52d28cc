#pragma once

#include <algorithm>

#include "swim/backlog.h"
#include "swim/context.h"

namespace taut::membership {

/// How long to wait for a ping's answer. In a large cluster most members have never been pinged,
/// so the mean over all members stands in for theirs.
class RoundTrips {
public:
    explicit RoundTrips(const Context& context) : context_(context) {}

    /// `entry` may be null.
    Duration expected(const Entry* entry) const {
        constexpr Duration first_guess = std::chrono::milliseconds(250);
        const Duration typical = cluster_rtt_.value_or(first_guess);
        return entry ? entry->path.probe_rtt().value_or(typical) : typical;
    }

    Duration timeout(const Entry* entry) const {
        return detail::later(context_.config.probe_timeout, 2 * expected(entry));
    }

    /// To any member, lately.
    Duration shortest() const { return shortest_; }

    Duration backlog() const { return backlog_.length(context_.now); }

    /// A full relay holds up nothing that goes to a neighbour.
    Duration backlog(const Entry& to) const {
        return (to.relayed ? backlog_ : direct_backlog_).length(context_.now);
    }

    bool measured() const { return cluster_rtt_.has_value(); }

    /// This node has not been running, so answers to what it asked before have lain unread.
    void on_stall() { stalled_until_ = context_.now - std::chrono::microseconds(1); } // One stamp.

    void on_answer(Entry& entry, Duration sample) {
        const Duration quickest = entry.quickest_ping.value_or(sample);
        entry.quickest_ping =
            earlier(sample, quickest + quickest / 4 + std::chrono::milliseconds(5));
        entry.least_ping = earlier(sample, entry.least_ping + entry.least_ping / 32);
        const Time asked = context_.now - sample;
        const Duration wait = asked >= stalled_until_ ? sample - entry.least_ping : Duration{};
        backlog_.on_answer(context_.now, asked, wait);
        if (!entry.relayed) {
            direct_backlog_.on_answer(context_.now, asked, wait);
        }
        entry.ping_took = sample;
        entry.ping_answered = context_.now;
        // A member that wakes from a pause answers its whole backlog at once. That says nothing of
        // the path, so a burst counts as one sample, and no sample counts for much.
        detail::Path& path = entry.path;
        const bool in_burst = path.last_answer && context_.now - *path.last_answer < sample / 2;
        if ((!in_burst || !path.probe_rtt()) && asked >= stalled_until_) {
            sample = earlier(sample, earlier(2 * timeout(&entry), max_sample));
            path.on_probe_round_trip(sample);
            cluster_rtt_ = (3 * cluster_rtt_.value_or(sample) + sample) / 4;
            shortest_ = earlier(sample, shortest_ + shortest_ / 64 + Duration(1));
        }
        path.last_answer = context_.now;
        path.validated = true;
    }

private:
    static constexpr Duration max_sample = std::chrono::seconds(10);

    const Context& context_;
    std::optional<Duration> cluster_rtt_;
    Backlog backlog_;
    Backlog direct_backlog_;
    Duration shortest_ = max_sample;
    Time stalled_until_ = Time::min();
};

} // namespace taut::membership
