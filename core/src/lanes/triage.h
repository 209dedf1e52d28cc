#pragma once

#include "lanes/manifest.h"
#include "lanes/outgoing.h"

namespace taut::detail {

/// Chooses, among a lane's messages with a `ttl`, those that can still arrive.
///
/// Served in order, an overloaded lane always begins the message that has least time left, and
/// finishes none. The estimates may be wrong, though, so they count only while messages are in fact
/// expiring unsent.
class Triage {
public:
    /// What waits behind the message that is judged.
    struct Behind {
        const Outgoing& newest;
        std::uint64_t bytes;
    };

    /// The message's time ran out with only `written` bytes of it sent.
    void on_expired(const Outgoing& message, std::size_t written);

    /// Whether to drop the message whose turn it is.
    bool passes_over(const Outgoing& message, bool fragmented, const Behind& behind,
                     const Manifest& manifest);

    /// For a fragmented message: its first fragment goes, and its last.
    void on_begun(const Outgoing& message, const Manifest& manifest);
    void on_written(const Outgoing& message, Time now);

private:
    bool yields_to_newer(const Outgoing& message, bool fragmented, const Behind& behind,
                         const Manifest& manifest) const;
    bool is_hopeless(const Outgoing& message, const Manifest& manifest) const;
    void stay_wary(const Outgoing& message, Time now);
    void measure(std::size_t written, Time now);

    Time wary_until_ = Time::min();
    Time begun_at_ = never;

    /// Bytes per second that the last fragmented message got, beside other lanes and resends.
    std::optional<std::uint64_t> lane_rate_;

    /// One that seems too long for its whole `ttl` is begun now and then, to test the estimate.
    Time next_trial_ = Time::min();
    bool on_trial_ = false;
};

} // namespace taut::detail
