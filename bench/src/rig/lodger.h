#pragma once

#include <exception>

#include "rig/reactor.h"

namespace taut::bench {

/// While it lives, a real-time thread that all trials share gives a reactor its turns. Waking a
/// thread costs more than moving a packet, so a thread for each trial would swamp the machine.
class Lodger {
public:
    /// One thread is for links and one for their ends, so that a socket can fill as it really does.
    enum class Thread : bool { Links, Ends };

    Lodger(Thread thread, Reactor& reactor);
    Lodger(const Lodger&) = delete;
    Lodger& operator=(const Lodger&) = delete;
    ~Lodger();

    /// Throws what a task has thrown. Otherwise gives the longest time so far between two of the
    /// thread's rounds: a measure of the machine.
    Duration check() const;

    /// Lodges a reactor with the ends' thread until `end`, and gives the result of `check`.
    static Duration run_ends_until(Reactor& reactor, Time end);

private:
    class House;

    House& house_;
    Reactor& reactor_;
    bool readable_ = false;
    Duration longest_round_{};
    std::exception_ptr error_;
};

} // namespace taut::bench
