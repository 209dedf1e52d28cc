#pragma once

#include <map>
#include <set>
#include <vector>

#include "descriptor.h"
#include "taut/event_loop.h"

namespace taut::detail {

/// Level-triggered epoll, with several watches to a descriptor and an exact deadline.
class Poller {
public:
    using Handle = EventLoop::Handle;

    Poller();

    void add(Handle handle, int fd, EventLoop::Ready ready);
    void remove(Handle handle, int fd);

    /// Appends the watches that are ready, after sleeping until there is one or `deadline` comes.
    /// `Time::max()` is no deadline.
    void wait(Time deadline, std::vector<Handle>& ready);

private:
    /// The epoll events that each watch of one descriptor asks for.
    using Watches = std::map<Handle, std::uint32_t>;

    int control(int operation, int fd, const Watches& watches);
    void wake_by(Time deadline);
    void set_timer(Time time);
    void collect(int timeout_ms, std::vector<Handle>& ready);

    Descriptor epoll_;
    Descriptor timer_; ///< epoll's own timeout is rounded up by the timer slack; a timerfd is not.
    Time timer_set_for_ = Time::max();
    std::map<int, Watches> watches_;
    std::set<Handle> always_ready_; ///< Regular files and the like, which epoll refuses.
};

} // namespace taut::detail
