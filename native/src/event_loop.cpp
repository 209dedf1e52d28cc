#include "taut/event_loop.h"

#include <algorithm>
#include <cassert>
#include <stdexcept>

#include "clock.h"
#include "mailbox.h"
#include "poller.h"
#include "signal_catcher.h"

namespace taut {
namespace {

using detail::add_delay;
using detail::monotonic_now;

/// Anything that was added: a callback, and what makes it due.
struct Source {
    EventLoop::Callback callback;
    std::optional<int> fd = std::nullopt;
    EventLoop::Ready ready = EventLoop::Ready::Readable;
    std::optional<Time> time = std::nullopt;
    std::optional<Duration> period = std::nullopt;
};

EventLoop::Callback required(EventLoop::Callback callback) {
    if (!callback) {
        throw std::invalid_argument("EventLoop was given an empty callback");
    }
    return callback;
}

/// A transport has a clock of its own, so its deadlines carry over as waits.
Duration time_until_due(const Steppable& steppable) {
    const std::optional<Time> deadline = steppable.next_deadline();
    if (!deadline) {
        return Duration::max();
    }
    const Time now = steppable.transport().now();
    return std::max(*deadline, now) - now;
}

/// Marks the loop as running for the length of a scope.
class Running {
public:
    explicit Running(bool& flag) : flag_(flag) {
        if (flag_) {
            throw std::logic_error("EventLoop was run from one of its own callbacks");
        }
        flag_ = true;
    }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() { flag_ = false; }

private:
    bool& flag_;
};

} // namespace

class EventLoop::Impl {
public:
    Impl() {
        add({.callback = [this] { mailbox.run_posted(); }, .fd = mailbox.fd()});
    }

    Handle add(Source source);
    Handle add(Steppable& steppable);
    void remove(Handle handle);
    void remove_all();
    void turn(Time limit);

    detail::Mailbox mailbox;
    bool running = false;

private:
    void finish_turn();
    Time next_deadline() const;
    void find_due_timers();
    void find_due_steppables();
    void call_due();
    void call(Handle handle);
    void schedule_next_beat(Handle handle, Source& source);

    detail::Poller poller_;
    std::uint64_t handles_made_ = 0;
    std::map<Handle, std::shared_ptr<Source>> sources_;
    std::map<Handle, Steppable*> steppables_;
    std::set<std::pair<Time, Handle>> timers_;

    // Members, so that after an exception the next turn starts with those who missed theirs.
    std::vector<Handle> due_;
    std::size_t next_due_ = 0;
    bool steppables_found_ = true;
};

EventLoop::Handle EventLoop::Impl::add(Source source) {
    const Handle handle{++handles_made_};
    if (source.fd) {
        poller_.add(handle, *source.fd, source.ready);
    }
    if (source.time) {
        timers_.emplace(*source.time, handle);
    }
    sources_.emplace(handle, std::make_shared<Source>(std::move(source)));
    return handle;
}

EventLoop::Handle EventLoop::Impl::add(Steppable& steppable) {
    Source source{.callback = [&steppable] { steppable.step(); }};
    if (const int fd = steppable.transport().fd(); fd >= 0) {
        source.fd = fd;
    }
    const Handle handle = add(std::move(source));
    steppables_.emplace(handle, &steppable);
    return handle;
}

void EventLoop::Impl::remove(Handle handle) {
    const auto entry = sources_.extract(handle);
    if (!entry) {
        return;
    }
    const Source& source = *entry.mapped();
    if (source.fd) {
        poller_.remove(handle, *source.fd);
    }
    if (source.time) {
        timers_.erase({*source.time, handle});
    }
    steppables_.erase(handle);
}

/// One by one, because what a callback owns may use the loop as it is destroyed.
void EventLoop::Impl::remove_all() {
    while (!sources_.empty()) {
        remove(sources_.rbegin()->first);
    }
}

void EventLoop::Impl::turn(Time limit) {
    // Anything left is from a turn that an exception cut short. If it is work, there is no waiting.
    const std::size_t called = next_due_;
    finish_turn();
    if (next_due_ > called) {
        limit = Time::min();
    }
    due_.clear();
    next_due_ = 0;
    poller_.wait(std::min(limit, next_deadline()), due_);
    find_due_timers();
    steppables_found_ = false;
    finish_turn();
}

void EventLoop::Impl::finish_turn() {
    call_due();
    // Deadlines come last, so that what the callbacks have just sent leaves in this turn.
    if (!std::exchange(steppables_found_, true)) {
        find_due_steppables();
        call_due();
    }
}

Time EventLoop::Impl::next_deadline() const {
    Duration wait = Duration::max();
    for (const auto& [handle, steppable] : steppables_) {
        wait = std::min(wait, time_until_due(*steppable));
    }
    const Time deadline = add_delay(monotonic_now(), wait);
    return timers_.empty() ? deadline : std::min(deadline, timers_.begin()->first);
}

void EventLoop::Impl::find_due_timers() {
    const Time now = monotonic_now();
    for (auto timer = timers_.begin(); timer != timers_.end() && timer->first <= now; ++timer) {
        due_.push_back(timer->second);
    }
}

void EventLoop::Impl::find_due_steppables() {
    for (const auto& [handle, steppable] : steppables_) {
        if (time_until_due(*steppable) == Duration::zero()) {
            due_.push_back(handle);
        }
    }
}

void EventLoop::Impl::call_due() {
    while (next_due_ < due_.size()) {
        call(due_[next_due_++]);
    }
}

void EventLoop::Impl::call(Handle handle) {
    const auto entry = sources_.find(handle);
    if (entry == sources_.end()) {
        return;
    }
    // Shared, so that a callback which removes itself lasts until it returns.
    const std::shared_ptr<Source> source = entry->second;
    if (source->period) {
        schedule_next_beat(handle, *source);
    } else if (source->time) {
        remove(handle);
    }
    source->callback();
}

void EventLoop::Impl::schedule_next_beat(Handle handle, Source& source) {
    auto timer = timers_.extract({*source.time, handle});
    const Time now = monotonic_now();
    const Duration since_last_beat = (now - *source.time) % *source.period;
    source.time = add_delay(now, *source.period - since_last_beat);
    timer.value().first = *source.time;
    timers_.insert(std::move(timer));
}

EventLoop::EventLoop() : impl_(std::make_unique<Impl>()) {}

EventLoop::~EventLoop() {
    assert(!impl_->running && "an EventLoop must not be destroyed by its own callback");
    impl_->remove_all();
}

EventLoop::Handle EventLoop::add(Steppable& steppable) {
    return impl_->add(steppable);
}

EventLoop::Handle EventLoop::after(Duration delay, Callback callback) {
    return impl_->add(
        {.callback = required(std::move(callback)), .time = add_delay(monotonic_now(), delay)});
}

EventLoop::Handle EventLoop::every(Duration period, Callback callback) {
    if (period <= Duration::zero()) {
        throw std::invalid_argument("EventLoop::every needs a positive period");
    }
    return impl_->add({.callback = required(std::move(callback)),
                       .time = add_delay(monotonic_now(), period),
                       .period = period});
}

EventLoop::Handle EventLoop::watch(int fd, Ready ready, Callback callback) {
    return impl_->add({.callback = required(std::move(callback)), .fd = fd, .ready = ready});
}

EventLoop::Handle EventLoop::on_signal(int signal, Callback callback) {
    const auto catcher = std::make_shared<detail::SignalCatcher>(signal);
    return watch(catcher->doorbell().fd(), Ready::Readable,
                 [catcher, callback = required(std::move(callback))] {
                     catcher->doorbell().clear();
                     callback();
                 });
}

void EventLoop::stop_on_signals() {
    for (const int signal : {SIGINT, SIGTERM}) {
        on_signal(signal, [this] { stop(); });
    }
}

void EventLoop::remove(Handle handle, Callback then) {
    impl_->remove(handle);
    if (then) {
        post(std::move(then));
    }
}

void EventLoop::post(Callback callback) {
    impl_->mailbox.post(required(std::move(callback)));
}

void EventLoop::run() {
    const Running running(impl_->running);
    while (!impl_->mailbox.stop_requested()) {
        impl_->turn(Time::max());
    }
    impl_->mailbox.run_posted();
    impl_->mailbox.clear_stop();
}

void EventLoop::run_once(std::optional<Duration> max_wait) {
    const Running running(impl_->running);
    impl_->turn(add_delay(monotonic_now(), max_wait.value_or(Duration::max())));
}

void EventLoop::stop() {
    impl_->mailbox.request_stop();
}

} // namespace taut
