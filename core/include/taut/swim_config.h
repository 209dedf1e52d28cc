#pragma once

#include "taut/types.h"

namespace taut {

/// The timing of membership. The defaults suit a LAN and stretch by themselves as the measured RTT
/// grows. Members may differ, but a pause is only as safe as the least patient of them allows.
/// Every duration must be positive, and at most a year.
struct SwimConfig {
    /// How often a node probes one other. Idle traffic is about 125 bytes per interval.
    Duration probe_interval = std::chrono::milliseconds(500);

    /// The least wait for each attempt of a probe. A longer measured RTT takes its place.
    Duration probe_timeout = std::chrono::milliseconds(60);

    /// Attempts before an accusation, 1 to 16. All but the first also go through helpers.
    unsigned probe_attempts = 4;

    /// Helpers asked in each of those attempts, 0 to 16.
    unsigned indirect_probes = 3;

    /// The least time that a suspect has to answer, and so the pause that never kills. It grows by
    /// an eighth with each doubling of the cluster beyond 16.
    Duration suspicion_timeout = std::chrono::seconds(2);

    /// A suspicion that nobody confirms lasts this many times as long, 1 to 16.
    unsigned unconfirmed_factor = 3;

    /// A node that doubts its own health counts `probe_timeout` up to this many times, 1 to 16.
    unsigned max_slowdown = 4;

    /// The time between rounds of pushing news. With no news nothing is sent.
    Duration gossip_interval = std::chrono::milliseconds(40);

    /// Members told in each round, 1 to 16.
    unsigned gossip_fanout = 3;

    /// The least time between state exchanges, which happen only while views differ.
    Duration sync_interval = std::chrono::seconds(2);

    /// How often to try the addresses of dead members and of absent introducers.
    Duration redial_interval = std::chrono::seconds(2);

    /// How long `join` may go unanswered before that is reported.
    Duration join_timeout = std::chrono::seconds(5);

    /// How long a member that died or left stays in `members()`.
    Duration forget_after = std::chrono::minutes(5);

    /// The most members to hold, self included, 2 to 65,536. The dead give way to the living.
    std::size_t max_members = 4096;

    /// The defaults.
    static SwimConfig lan();

    /// For round trips of up to a second or so, heavy loss and little bandwidth.
    static SwimConfig slow_link();

    /// For members that stall: a pause of 10 s is safe.
    static SwimConfig patient();
};

} // namespace taut
