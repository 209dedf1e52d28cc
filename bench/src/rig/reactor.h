#pragma once

#include <optional>
#include <set>

#include "rig/posix.h"

namespace taut::bench {

/// Something that is stepped when its descriptor is ready or its deadline comes.
class Task {
public:
    Task() = default;
    Task(const Task&) = delete;
    Task& operator=(const Task&) = delete;
    virtual ~Task() = default;

    virtual void step() = 0;
    /// For a task that has something cheaper to do than `step` when its deadline comes.
    virtual void on_deadline() { step(); }
    virtual std::optional<Time> next_deadline() const = 0;
    virtual int fd() const = 0;
    virtual bool wants_to_write() const { return false; }
};

/// The tick of the two threads of a latency run.
inline constexpr Duration latency_tick = std::chrono::microseconds(100);

/// The one loop that drives every transport, so that none is scheduled better than another.
/// Unlike `EventLoop` it knows nothing of taut, and asks for a deadline only after a step.
class Reactor {
public:
    /// Turns start at least `tick` apart. Hundreds of light flows otherwise cost a wake-up a
    /// packet.
    explicit Reactor(Duration tick = {});

    void add(Task& task);
    void run_until(Time end);

    /// For a loop that drives several reactors: take a `turn` when `fd` is readable or the
    /// deadline has come. It does not wait.
    void turn();
    Time deadline() const { return alarms_.empty() ? Time::max() : alarms_.begin()->first; }
    int fd() const { return epoll_.get(); }

private:
    struct Entry {
        Task* task;
        std::optional<Time> deadline = std::nullopt;
        bool writing = false;
    };

    void step_ready(Time end);
    void step_due();
    void refresh(std::size_t index);
    void watch(int operation, std::size_t index);

    Duration tick_;
    Descriptor epoll_;
    std::vector<Entry> entries_;
    std::set<std::pair<Time, std::size_t>> alarms_;
    std::vector<std::size_t> due_;
};

} // namespace taut::bench
