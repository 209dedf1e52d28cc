#pragma once

#include <queue>
#include <unordered_map>

#include "sim/network.h"

namespace taut::sim {

/// One run of a set of actors, from event to event. With many actors, an event costs the
/// logarithm of their number.
class Scheduler {
public:
    Scheduler(Network& network, const std::vector<Steppable*>& actors);

    bool run_until(Time end, const std::function<bool()>& done);

private:
    struct Actor {
        Steppable* steppable;
        Port* port;
        std::optional<Time> deadline;
    };
    using Alarm = std::pair<Time, std::size_t>; ///< A deadline, and whose it is.

    void finish_instant();
    void collect_due();
    void step(std::size_t index);
    void refresh(std::size_t index);
    std::optional<Time> next_alarm();

    Network& network_;
    std::vector<Actor> actors_;
    std::unordered_multimap<const Port*, std::size_t> readers_;
    std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_; ///< Some are stale.
    std::vector<std::size_t> due_;
};

} // namespace taut::sim
