#include "poller.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

#include <array>

#include "clock.h"

namespace taut::detail {

Poller::Poller()
    : epoll_(checked(epoll_create1(EPOLL_CLOEXEC), "cannot make an epoll instance")),
      timer_(checked(timerfd_create(clock_id, TFD_CLOEXEC), "cannot make a timer")) {
    checked(control(EPOLL_CTL_ADD, timer_.get(), {{Handle{}, EPOLLIN}}), "cannot watch a timer");
}

void Poller::add(Handle handle, int fd, EventLoop::Ready ready) {
    const std::string failure = "cannot watch descriptor " + std::to_string(fd);
    const auto known = watches_.find(fd);
    Watches watches = known == watches_.end() ? Watches{} : known->second;
    const int operation = watches.empty() ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;
    watches[handle] = ready == EventLoop::Ready::Readable ? EPOLLIN : EPOLLOUT;

    const int result = control(operation, fd, watches);
    if (result < 0 && errno == EPERM) {
        always_ready_.insert(handle);
        return;
    }
    checked(result, failure);
    watches_[fd] = std::move(watches);
}

void Poller::remove(Handle handle, int fd) {
    if (always_ready_.erase(handle) > 0) {
        return;
    }
    Watches& watches = watches_.at(fd);
    watches.erase(handle);
    // This fails if the descriptor is closed already, and then epoll has dropped it by itself.
    control(watches.empty() ? EPOLL_CTL_DEL : EPOLL_CTL_MOD, fd, watches);
    if (watches.empty()) {
        watches_.erase(fd);
    }
}

void Poller::wait(Time deadline, std::vector<Handle>& ready) {
    ready.insert(ready.end(), always_ready_.begin(), always_ready_.end());
    if (!ready.empty() || deadline <= monotonic_now()) {
        collect(0, ready);
        return;
    }
    do {
        wake_by(deadline);
        collect(-1, ready);
    } while (ready.empty() && monotonic_now() < deadline);
}

int Poller::control(int operation, int fd, const Watches& watches) {
    epoll_event event{};
    event.data.fd = fd;
    for (const auto& [handle, events] : watches) {
        event.events |= events;
    }
    return epoll_ctl(epoll_.get(), operation, fd, &event);
}

/// Every ack moves a retransmission deadline later. Leaving the timer where it is costs one idle
/// wake-up for each timeout's length, where moving it would cost a system call for each packet.
void Poller::wake_by(Time deadline) {
    if (deadline < timer_set_for_) {
        set_timer(deadline);
    }
}

/// Also clears an expiry, so the timer is never read.
void Poller::set_timer(Time time) {
    itimerspec setting{};
    if (time != Time::max()) {
        const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
        setting.it_value.tv_sec = static_cast<time_t>(seconds.count());
        setting.it_value.tv_nsec = static_cast<long>((time - seconds).count());
    }
    checked(timerfd_settime(timer_.get(), TFD_TIMER_ABSTIME, &setting, nullptr),
            "cannot set a timer");
    timer_set_for_ = time;
}

void Poller::collect(int timeout_ms, std::vector<Handle>& ready) {
    std::array<epoll_event, 64> events;
    const int count = epoll_wait(epoll_.get(), events.data(), events.size(), timeout_ms);
    if (count < 0 && errno == EINTR) {
        return;
    }
    checked(count, "cannot wait for events");
    for (const epoll_event& event : std::span(events).first(count)) {
        const int fd = event.data.fd;
        if (fd == timer_.get()) {
            set_timer(Time::max());
        } else if (const auto known = watches_.find(fd); known != watches_.end()) {
            for (const auto& [handle, wanted] : known->second) {
                if ((event.events & (wanted | EPOLLHUP | EPOLLERR)) != 0) {
                    ready.push_back(handle);
                }
            }
        }
    }
}

} // namespace taut::detail
