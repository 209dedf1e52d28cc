#pragma once

#include "cluster.h"

/// The experiments behind the figures in docs/membership.md. Each takes a formed cluster, strikes
/// at a random moment, and gives a time, or `forever` if what it waits for does not happen.
namespace taut::rig {

inline constexpr Duration forever = Duration::max();

/// A sample of times.
class Distribution {
public:
    void add(Duration value);

    /// By nearest rank: 0.5 gives the median and 1 the greatest.
    Duration quantile(double share) const;
    std::size_t size() const { return sorted_.size(); }

private:
    std::vector<Duration> sorted_;
};

/// Runs `trial` on a new cluster of `size` for each of the seeds 1 to `count`.
Distribution over_seeds(std::uint64_t count, std::size_t size,
                        const std::function<Duration(Cluster&)>& trial);

/// From a crash until every survivor has reported it dead.
Duration crash_to_all_dead(Cluster& cluster);

Duration crash_to_first_suspicion(Cluster& cluster);

/// The same, while one node sends the victim a message every 50 ms.
Duration crash_to_first_suspicion_under_traffic(Cluster& cluster);

Duration join_to_known_by_all(Cluster& cluster);

/// From a join at 10% loss until the joiner knows every member.
Duration lossy_join_to_knowing_all(Cluster& cluster);

/// Cuts one node off until it is first suspected, and times the agreement from the heal. Any
/// death makes it `forever`.
Duration brief_cut_to_agreement(Cluster& cluster);

/// Splits the cluster at a random size for between 0.1 s and 15 minutes, and times the agreement
/// from the heal. A death declared by the victim's own side makes it `forever`.
Duration partition_to_agreement(Cluster& cluster);

/// Pauses one node, with every node sending to it if `traffic`, and counts the death reports.
std::size_t deaths_from_pause(Cluster& cluster, Duration pause, bool traffic);

/// IPv4 bytes sent per node per second.
double idle_traffic(Cluster& cluster, Duration duration);

} // namespace taut::rig
