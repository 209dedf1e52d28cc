#include "rig/reactor.h"

#include <sys/epoll.h>
#include <sys/prctl.h>

#include <algorithm>
#include <array>
#include <thread>

namespace taut::bench {

Reactor::Reactor(Duration tick)
    : tick_(tick), epoll_(own(::epoll_create1(EPOLL_CLOEXEC), "epoll_create1")) {}

void Reactor::add(Task& task) {
    entries_.push_back({&task});
    watch(EPOLL_CTL_ADD, entries_.size() - 1);
    refresh(entries_.size() - 1);
}

void Reactor::run_until(Time end) {
    ::prctl(PR_SET_TIMERSLACK, 1UL); // By default the kernel may wake a thread 50 µs late.
    for (Time began = monotonic_now(); began < end; began = monotonic_now()) {
        step_ready(end);
        step_due();
        std::this_thread::sleep_for(began + tick_ - monotonic_now());
    }
}

void Reactor::turn() {
    step_ready(Time{});
    step_due();
}

void Reactor::step_ready(Time end) {
    const Time wake = std::min(end, deadline());
    const Time before = monotonic_now();
    const std::int64_t wait = (std::max(wake, before) - before).count();
    const timespec timeout{wait / 1'000'000'000, wait % 1'000'000'000};
    std::array<epoll_event, 64> events;
    const int count = ::epoll_pwait2(epoll_.get(), events.data(), events.size(), &timeout, nullptr);
    if (count < 0 && errno != EINTR) {
        checked(count, "epoll_pwait2, which needs Linux 5.11");
    }

    for (int i = 0; i < count; ++i) {
        const std::size_t index = events[i].data.u64;
        entries_[index].task->step();
        refresh(index);
    }
}

void Reactor::step_due() {
    const Time now = monotonic_now();
    due_.clear();
    for (auto alarm = alarms_.begin(); alarm != alarms_.end() && alarm->first <= now; ++alarm) {
        due_.push_back(alarm->second);
    }
    for (const std::size_t index : due_) {
        entries_[index].task->on_deadline();
        refresh(index);
    }
}

void Reactor::refresh(std::size_t index) {
    Entry& entry = entries_[index];
    if (const auto deadline = entry.task->next_deadline(); deadline != entry.deadline) {
        if (entry.deadline) {
            alarms_.erase({*entry.deadline, index});
        }
        if (deadline) {
            alarms_.emplace(*deadline, index);
        }
        entry.deadline = deadline;
    }
    if (entry.writing != entry.task->wants_to_write()) {
        entry.writing = !entry.writing;
        watch(EPOLL_CTL_MOD, index);
    }
}

void Reactor::watch(int operation, std::size_t index) {
    const Entry& entry = entries_[index];
    epoll_event event{.events = entry.writing ? EPOLLIN | EPOLLOUT : std::uint32_t{EPOLLIN},
                      .data = {.u64 = index}};
    checked(::epoll_ctl(epoll_.get(), operation, entry.task->fd(), &event), "epoll_ctl");
}

} // namespace taut::bench
