#pragma once

#include "routing/relay.h"
#include "routing/track.h"
#include "swim/swim.h"

namespace taut::routing {

/// How long answers may take at present. A full queue looks like silence, and scouts would only
/// fill it further, so the router asks here before it takes a member for silent.
class Delays {
public:
    using Entry = membership::Entry;

    Delays(membership::Swim& swim, const Relay& relay)
        : swim_(swim), mesh_(swim.context()), relay_(relay) {}

    void note_queue(const detail::Recovery& recovery);

    /// A prompt answer shows that this node's own link holds no queue, when no ack comes to do so.
    void note_ping(const Entry& member);

    /// Scouts do not wait for the node's cap but count against it, so they could leave its messages
    /// none.
    void note_cap();

    bool sees_queue() const { return mesh_.now < queue_seen_until_; }
    bool is_short_of_room() const { return sees_queue() || mesh_.now < over_cap_until_; }

    /// This node's own link has held its pings for long, and the member's acks do not show that
    /// this has ended. Pings are too rare by then to show it soon.
    bool is_backlogged(const Entry& member) const;

    /// As quick as the longest route would be with no queue on it.
    bool is_prompt(Duration rtt) const;

    /// By pings, but for a few late ones, which their average remembers long in a large mesh.
    Duration idle_round_trip(const Entry& member) const;

    /// A way that was left for its silence has lately answered after all.
    bool has_been_late(const Track& track) const;

    /// On a narrow link a scout waits behind this node's own data, and so is late without being
    /// lost.
    Duration answer_time(const Entry& member, const Track* track) const;

    /// Behind a queue, at either end, a doubt has to outlast the time that an answer takes.
    bool queue_explains_silence(const Entry& member, Track& track) const;

private:
    /// The connection's round trip, unless it is that of a queue or a pause which has ended since.
    Duration loaded_round_trip(const Entry& member) const;

    /// How long the member's last ping took, if that shows a queue which may still be there. It may
    /// as well have been a pause, so it counts for little.
    Duration late_ping(const Entry& member) const;

    const membership::Swim& swim_;
    const membership::Context& mesh_;
    const Relay& relay_;

    /// The longest recent round trip of a connection that was waiting in a queue. It may be this
    /// node's own uplink, or a channel that all share.
    Duration queued_rtt_{};
    Time queued_rtt_seen_{};
    Time last_evidence_ = Time::min(); ///< For or against a queue. Older acks say nothing.
    Time queue_seen_until_ = Time::min();
    Time over_cap_until_ = Time::min();
};

} // namespace taut::routing
