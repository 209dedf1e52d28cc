#pragma once

#include <thread>

#include "taut/event_loop.h"

namespace taut::tools::file {

/// A thread for what may block: a stalled pipe or a slow disk must not stop the loop, or the other
/// end would take this one for dead. Hashing runs here too, beside the network.
class Worker {
public:
    using Job = std::function<void()>;

    explicit Worker(EventLoop& loop);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// Drops the jobs and `then`s that wait. A running job may never return, so it is left behind:
    /// a job must own all that it touches.
    ~Worker();

    /// Runs `job` after the earlier ones, and then `then` on the loop. If `job` throws, the loop
    /// throws that instead, and no later job runs.
    void submit(Job job, Job then);

private:
    class Queue;
    std::shared_ptr<Queue> queue_;
    std::thread thread_;
};

} // namespace taut::tools::file
