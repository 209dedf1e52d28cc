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
    virtual std::optional<Time> next_deadline() const = 0;
    virtual int fd() const = 0;
    virtual bool wants_to_write() const { return false; }
};

/// The one loop that drives every transport, so that none is scheduled better than another.
/// Unlike `EventLoop` it knows nothing of taut, and asks for a deadline only after a step.
class Reactor {
public:
    Reactor();

    void add(Task& task);
    void run_until(Time end);

private:
    struct Entry {
        Task* task;
        std::optional<Time> deadline = std::nullopt;
        bool writing = false;
    };

    void collect_due(Time end);
    void refresh(std::size_t index);
    void watch(int operation, std::size_t index);

    Descriptor epoll_;
    std::vector<Entry> entries_;
    std::set<std::pair<Time, std::size_t>> alarms_;
    std::vector<std::size_t> due_;
};

} // namespace taut::bench
