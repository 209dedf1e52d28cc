#pragma once

#include <deque>
#include <functional>
#include <queue>
#include <vector>

#include "base/key_index.h"
#include "base/random.h"
#include "taut/sim_net.h"

namespace taut::wasm {

/// An address of the network, and what lives there now. JavaScript knows it by its index.
struct Host {
    std::size_t index = 0;
    Endpoint address;
    detail::Random random; ///< For the user's code. It goes on from one life to the next.

    Steppable* occupant = nullptr;
    bool frozen = false;
    bool woken = false;
    Time deadline = Time::max();
    Time alarm = Time::max(); ///< At or before the deadline.
};

/// Steps the hosts of a `SimNet` from event to event. Unlike `SimNet::run_until` it keeps its
/// alarms between runs, since each of the user's timers ends one, and it can freeze a host.
class Hosts {
public:
    Hosts(SimNet& net, std::uint64_t seed) : net_(net), seed_(seed) {}

    /// Made on first use.
    Host& at(const Endpoint& address);
    Host& operator[](std::size_t index) { return hosts_.at(index); }

    void occupy(Host& host, Steppable& occupant);
    void vacate(Host& host);

    /// A frozen host takes no step, and its datagrams wait for it.
    void set_frozen(Host& host, bool frozen);

    /// Has the host take a step in this instant.
    void wake(Host& host);

    /// Ends at `end`, or when `should_stop`, which is asked at the start and after each instant.
    void run_until(Time end, const std::function<bool()>& should_stop);

private:
    using Alarm = std::pair<Time, std::size_t>;

    void finish_instant();
    void wake_due();
    void step(Host& host);
    void arm(Host& host);
    Time next_alarm();

    SimNet& net_;
    std::uint64_t seed_;
    std::deque<Host> hosts_;
    detail::KeyIndex<Host> by_address_;
    std::priority_queue<Alarm, std::vector<Alarm>, std::greater<>> alarms_; ///< Some are stale.
    std::vector<Host*> woken_;
    std::vector<Host*> round_; ///< Those yet to step in this round, the first at the back.
    Host* stepping_ = nullptr;
};

} // namespace taut::wasm
