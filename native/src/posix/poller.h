#pragma once

#include <poll.h>

#include <vector>

#include "descriptor.h"
#include "taut/event_loop.h"

namespace taut::detail {

/// `poll`, with several watches to a descriptor and a deadline finer than its milliseconds.
class Poller {
public:
    using Handle = EventLoop::Handle;

    void add(Handle handle, int fd, EventLoop::Ready ready);
    void remove(Handle handle, int fd);

    /// Appends the watches that are ready, after sleeping until there is one or `deadline` comes.
    /// `Time::max()` is no deadline.
    void wait(Time deadline, std::vector<Handle>& ready);

private:
    bool sleep_exactly(Duration duration) const;
    void collect(int timeout_ms, std::vector<Handle>& ready);

    std::vector<pollfd> watches_;
    std::vector<Handle> handles_; ///< Of each.
};

} // namespace taut::detail
