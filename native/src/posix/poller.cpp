#include "poller.h"

#include <fcntl.h>
#include <sys/select.h>

#include <algorithm>

#include "clock.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// The timeout of `poll` may stand still while the machine is suspended, and timers must not.
constexpr Duration longest_sleep = 1s;

} // namespace

void Poller::add(Handle handle, int fd, EventLoop::Ready ready) {
    checked(fcntl(fd, F_GETFD), "cannot watch descriptor " + std::to_string(fd));
    const short events = ready == EventLoop::Ready::Readable ? POLLIN : POLLOUT;
    watches_.push_back({.fd = fd, .events = events});
    handles_.push_back(handle);
}

void Poller::remove(Handle handle, int /*fd*/) {
    const auto found = std::ranges::find(handles_, handle);
    watches_.erase(watches_.begin() + (found - handles_.begin()));
    handles_.erase(found);
}

void Poller::wait(Time deadline, std::vector<Handle>& ready) {
    do {
        const Time now = monotonic_now();
        const Duration left = std::min(std::max(deadline, now) - now, longest_sleep);
        if (deadline == Time::max()) {
            collect(-1, ready);
        } else if (left > 0s && sleep_exactly(left)) {
            collect(0, ready);
        } else {
            collect(static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(left).count()),
                    ready);
        }
    } while (ready.empty() && monotonic_now() < deadline);
}

/// False if a descriptor is too high for `pselect`, which leaves only whole milliseconds.
bool Poller::sleep_exactly(Duration duration) const {
    fd_set readable;
    fd_set writable;
    FD_ZERO(&readable);
    FD_ZERO(&writable);
    int count = 0;
    for (const pollfd& watch : watches_) {
        if (watch.fd >= FD_SETSIZE) {
            return false;
        }
        if (watch.fd >= 0) {
            fd_set& set = watch.events == POLLIN ? readable : writable;
            FD_SET(watch.fd, &set);
            count = std::max(count, watch.fd + 1);
        }
    }
    const timespec timeout{.tv_sec = static_cast<time_t>(duration / 1s),
                           .tv_nsec = static_cast<long>((duration % 1s).count())};
    pselect(count, &readable, &writable, nullptr, &timeout, nullptr);
    return true;
}

void Poller::collect(int timeout_ms, std::vector<Handle>& ready) {
    const int count = poll(watches_.data(), static_cast<nfds_t>(watches_.size()), timeout_ms);
    if (count < 0 && errno == EINTR) {
        return;
    }
    checked(count, "cannot wait for events");
    for (std::size_t i = 0; i < watches_.size(); ++i) {
        pollfd& watch = watches_[i];
        if ((watch.revents & POLLNVAL) != 0 && fcntl(watch.fd, F_GETFD) < 0) {
            watch.fd = -1; // It was closed while watched.
        } else if (watch.revents != 0) {
            ready.push_back(handles_[i]);
        }
    }
}

} // namespace taut::detail
