#include "taut/event_loop.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <map>
#include <set>
#include <stdexcept>

#include "clock.h"
#include "mailbox.h"
#include "poller.h"
#include "signal_catcher.h"

namespace taut {
namespace {

using detail::add_delay;
using detail::monotonic_now;

/// Each kind of callback has its own share of a turn, so that a crowd of one delays no other.
enum class Kind : std::uint8_t { Posted, Watch, Once, Periodic, Steppable };
constexpr std::size_t kind_count = 5;
constexpr Duration share_of_a_turn = std::chrono::milliseconds(1);

/// Of each kind. Listing many more than a share can call would take up the turn.
constexpr std::size_t most_timers_per_turn = 1024;

using Timers = std::set<std::pair<Time, EventLoop::Handle>>;

/// Anything that was added: a callback, and what makes it due.
struct Source {
    Kind kind = Kind::Watch;
    EventLoop::Callback callback;
    std::optional<int> fd = std::nullopt;
    EventLoop::Ready ready = EventLoop::Ready::Readable;
    std::optional<Time> time = std::nullopt;
    std::optional<Duration> period = std::nullopt;
    std::uint64_t last_call = 0; ///< In the loop's count of calls.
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

Time earliest(const Timers& timers) {
    return timers.empty() ? Time::max() : timers.begin()->first;
}

Timers::const_iterator end_of_due(const Timers& timers, Time now) {
    auto timer = timers.begin();
    for (std::size_t count = 0;
         count < most_timers_per_turn && timer != timers.end() && timer->first <= now; ++count) {
        ++timer;
    }
    return timer;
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
        add({.kind = Kind::Posted,
             .callback = [this] { mailbox.run_posted(mailbox.last_posted(), share_of_a_turn); },
             .fd = mailbox.fd()});
    }

    Handle add(Source source);
    Handle add(Steppable& steppable);
    void remove(Handle handle);
    void remove_all();
    void turn(Time limit);
    void run_until_stopped();

    detail::Mailbox mailbox;
    bool running = false;

private:
    void finish_turn();
    Time next_deadline() const;
    void find_due_timers();
    void find_due_steppables();
    void put_longest_waiting_first(std::size_t from);
    void call_due();
    void call(Handle handle);
    void schedule_next_beat(Handle handle, Source& source);
    Timers& timers_of(const Source& source) { return source.period ? periodic_ : once_; }
    Duration& spent_on(Kind kind) { return spent_[static_cast<std::size_t>(kind)]; }

    detail::Poller poller_;
    std::uint64_t handles_made_ = 0;
    std::map<Handle, std::shared_ptr<Source>> sources_;
    std::map<Handle, Steppable*> steppables_;
    Timers once_;
    Timers periodic_;
    std::vector<Timers::value_type> due_timers_; ///< Kept for its memory.
    std::uint64_t calls_ = 0;

    // Members, so that after an exception the next turn starts with those who missed theirs.
    std::vector<Handle> due_;
    std::size_t next_due_ = 0;
    bool steppables_found_ = true;
    std::array<Duration, kind_count> spent_{};
};

EventLoop::Handle EventLoop::Impl::add(Source source) {
    const Handle handle{++handles_made_};
    if (source.fd) {
        poller_.add(handle, *source.fd, source.ready);
    }
    if (source.time) {
        timers_of(source).emplace(*source.time, handle);
    }
    sources_.emplace(handle, std::make_shared<Source>(std::move(source)));
    return handle;
}

EventLoop::Handle EventLoop::Impl::add(Steppable& steppable) {
    Source source{.kind = Kind::Steppable, .callback = [&steppable] { steppable.step(); }};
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
        timers_of(source).erase({*source.time, handle});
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
    spent_ = {};
    poller_.wait(std::min(limit, next_deadline()), due_);
    put_longest_waiting_first(0);
    find_due_timers();
    steppables_found_ = false;
    finish_turn();
}

void EventLoop::Impl::run_until_stopped() {
    while (!mailbox.stop_requested()) {
        turn(Time::max());
    }
    const std::uint64_t last = mailbox.last_posted();
    mailbox.run_posted(last, share_of_a_turn);
    while (mailbox.last_taken() < last) {
        turn(Time::min());
    }
    mailbox.clear_stop();
}

void EventLoop::Impl::finish_turn() {
    call_due();
    // Deadlines come last, so that what the callbacks have just sent leaves in this turn.
    if (!std::exchange(steppables_found_, true)) {
        spent_on(Kind::Steppable) = {};
        find_due_steppables();
        call_due();
    }
}

Time EventLoop::Impl::next_deadline() const {
    Duration wait = Duration::max();
    for (const auto& [handle, steppable] : steppables_) {
        wait = std::min(wait, time_until_due(*steppable));
    }
    return std::min({add_delay(monotonic_now(), wait), earliest(once_), earliest(periodic_)});
}

void EventLoop::Impl::find_due_timers() {
    const Time now = monotonic_now();
    due_timers_.clear();
    std::merge(once_.cbegin(), end_of_due(once_, now), periodic_.cbegin(),
               end_of_due(periodic_, now), std::back_inserter(due_timers_));
    for (const auto& [time, handle] : due_timers_) {
        due_.push_back(handle);
    }
}

void EventLoop::Impl::find_due_steppables() {
    const std::size_t first = due_.size();
    for (const auto& [handle, steppable] : steppables_) {
        if (time_until_due(*steppable) == Duration::zero()) {
            due_.push_back(handle);
        }
    }
    put_longest_waiting_first(first);
}

/// Those whom their kind's share does not reach are still due in the next turn, and lead it.
void EventLoop::Impl::put_longest_waiting_first(std::size_t from) {
    std::ranges::sort(std::span(due_).subspan(from), {}, [this](Handle handle) {
        return std::pair(sources_.at(handle)->last_call, handle);
    });
}

void EventLoop::Impl::call_due() {
    while (next_due_ < due_.size()) {
        call(due_[next_due_++]);
    }
}

void EventLoop::Impl::call(Handle handle) {
    const auto entry = sources_.find(handle);
    if (entry == sources_.end() || spent_on(entry->second->kind) >= share_of_a_turn) {
        return;
    }
    // Shared, so that a callback which removes itself lasts until it returns.
    const std::shared_ptr<Source> source = entry->second;
    if (source->period) {
        schedule_next_beat(handle, *source);
    } else if (source->time) {
        remove(handle);
    }
    source->last_call = ++calls_;
    const Time start = monotonic_now();
    source->callback();
    spent_on(source->kind) += monotonic_now() - start;
}

void EventLoop::Impl::schedule_next_beat(Handle handle, Source& source) {
    auto timer = periodic_.extract({*source.time, handle});
    const Time now = monotonic_now();
    const Duration since_last_beat = (now - *source.time) % *source.period;
    source.time = add_delay(now, *source.period - since_last_beat);
    timer.value().first = *source.time;
    periodic_.insert(std::move(timer));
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
    return impl_->add({.kind = Kind::Once,
                       .callback = required(std::move(callback)),
                       .time = add_delay(monotonic_now(), delay)});
}

EventLoop::Handle EventLoop::every(Duration period, Callback callback) {
    if (period <= Duration::zero()) {
        throw std::invalid_argument("EventLoop::every needs a positive period");
    }
    return impl_->add({.kind = Kind::Periodic,
                       .callback = required(std::move(callback)),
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
    impl_->mailbox.attend();
    try {
        impl_->run_until_stopped();
    } catch (...) {
        impl_->mailbox.leave_unattended();
        throw;
    }
    impl_->mailbox.leave_unattended();
}

void EventLoop::run_once(std::optional<Duration> max_wait) {
    const Running running(impl_->running);
    impl_->mailbox.attend(); // It stays so, since another turn usually follows.
    impl_->turn(add_delay(monotonic_now(), max_wait.value_or(Duration::max())));
}

void EventLoop::stop() {
    impl_->mailbox.request_stop();
}

} // namespace taut
