#include "rig/lodger.h"

#include <sys/epoll.h>

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "rig/cores.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration round_period = 250us;

/// Lets others take the lock, however busy the thread is.
constexpr Duration least_rest = 20us;

} // namespace

class Lodger::House {
public:
    static House& of(Thread thread) {
        static std::array<House, 2> houses;
        return houses[thread == Thread::Links ? 0 : 1];
    }

    ~House() {
        {
            const std::scoped_lock lock(mutex);
            stopping_ = true;
        }
        changed_.notify_one();
        thread_.join();
    }

    void admit(Lodger& lodger) {
        const std::scoped_lock lock(mutex);
        epoll_event event{.events = EPOLLIN, .data = {.ptr = &lodger}};
        checked(::epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, lodger.reactor_.fd(), &event),
                "epoll_ctl");
        if (lodgers_.empty()) {
            last_round_ = monotonic_now();
        }
        lodgers_.push_back(&lodger);
        changed_.notify_one();
    }

    void dismiss(Lodger& lodger) {
        const std::scoped_lock lock(mutex);
        ::epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, lodger.reactor_.fd(), nullptr);
        std::erase(lodgers_, &lodger);
    }

    std::mutex mutex; ///< Also guards the lodgers.

private:
    void run() {
        const Precedence precedence;
        for (;;) {
            std::unique_lock lock(mutex);
            changed_.wait(lock, [this] { return stopping_ || !lodgers_.empty(); });
            if (stopping_) {
                return;
            }
            const Time began = monotonic_now();
            make_round(began);
            lock.unlock();
            std::this_thread::sleep_for(
                std::max(began + round_period - monotonic_now(), least_rest));
        }
    }

    void make_round(Time now) {
        std::array<epoll_event, 256> events;
        const int count = ::epoll_wait(epoll_.get(), events.data(), events.size(), 0);
        for (int i = 0; i < count; ++i) {
            static_cast<Lodger*>(events[i].data.ptr)->readable_ = true;
        }
        const Duration since_last = now - std::exchange(last_round_, now);
        for (Lodger* lodger : lodgers_) {
            lodger->longest_round_ = std::max(lodger->longest_round_, since_last);
            const bool has_work =
                std::exchange(lodger->readable_, false) || lodger->reactor_.deadline() <= now;
            if (has_work && !lodger->error_) {
                try {
                    lodger->reactor_.turn();
                } catch (...) {
                    lodger->error_ = std::current_exception();
                }
            }
        }
    }

    Descriptor epoll_ = own(::epoll_create1(EPOLL_CLOEXEC), "epoll_create1");
    std::condition_variable changed_;
    std::vector<Lodger*> lodgers_;
    Time last_round_{};
    bool stopping_ = false;
    std::thread thread_{[this] { run(); }};
};

Lodger::Lodger(Thread thread, Reactor& reactor) : house_(House::of(thread)), reactor_(reactor) {
    house_.admit(*this);
}

Lodger::~Lodger() {
    house_.dismiss(*this);
}

Duration Lodger::check() const {
    const std::scoped_lock lock(house_.mutex);
    if (error_) {
        std::rethrow_exception(error_);
    }
    return longest_round_;
}

Duration Lodger::run_ends_until(Reactor& reactor, Time end) {
    const Lodger lodger(Thread::Ends, reactor);
    std::this_thread::sleep_for(end - monotonic_now());
    return lodger.check();
}

} // namespace taut::bench
