#include "node/driver.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t largest_receive_batch = 64;

/// Bounds one call, so that a flood cannot starve timers or the rest of the program.
constexpr std::size_t most_datagrams_per_poll = 4096;

constexpr Duration full_transport_retry = 250us;

/// Keeps `now + ttl` from overflowing.
constexpr Duration longest_ttl = 24h * 365 * 100;

bool includes(Driver::Work work, Driver::Work part) {
    return (static_cast<unsigned>(work) & static_cast<unsigned>(part)) != 0;
}

UdpTransport& carrier_of(UdpTransport& transport) {
    const Sealing sealing = Sealing::of(transport);
    return sealing.direct ? sealing.cipher->carrier() : transport;
}

} // namespace

/// Restores the driver's state even if a user's transport throws.
class Driver::Driving {
public:
    Driving(Driver& driver, Work work) : driver_(driver), runs_handlers_(work != Work::Flush) {
        if (runs_handlers_) {
            driver_.handler_time_.start(driver_.now());
        }
        driver_.driving_ = true;
        driver_.may_call_ = runs_handlers_ && !driver_.thrown_;
    }
    Driving(const Driving&) = delete;
    Driving& operator=(const Driving&) = delete;

    ~Driving() {
        driver_.interrupted_ |= runs_handlers_ && !driver_.may_call_;
        driver_.driving_ = false;
        driver_.may_call_ = false;
    }

private:
    Driver& driver_;
    bool runs_handlers_;
};

Driver::Driver(UdpTransport& transport)
    : transport_(transport), lease_(transport), carrier_(carrier_of(transport)), batch_(carrier_) {}

Driver::~Driver() {
    assert(!driving_ && "a Session or a Node must not be destroyed inside its own handler");
}

Engine::Setup Driver::setup_for(Settings settings) {
    return {std::move(settings), now(), *this, *this, *this, Sealing::of(transport_)};
}

void Driver::drive(Work work) {
    if (driving_) {
        return;
    }
    {
        const Driving driving(*this, work);
        batch_.flush();
        if (includes(work, Work::Poll)) {
            // What had to wait goes first, or new input could keep it waiting for ever.
            if (std::exchange(interrupted_, false)) {
                serve();
            }
            read_batches();
        }
        if (includes(work, Work::Tick)) {
            engine_->handle_timeout(now());
        }
        serve();
        batch_.flush();
        if (!batch_.empty()) {
            last_flush_ = now();
        }
        if (engine_->trim_if_quiet()) {
            batch_.trim();
            received_ = std::vector<Datagram>();
        }
    }
    if (thrown_) {
        std::rethrow_exception(std::exchange(thrown_, nullptr));
    }
}

/// Once the handlers' time is up, messages are held, but acks and probes must still be answered.
bool Driver::may_read() const {
    return may_call_ || (!thrown_ && engine_->has_room_for_notifications());
}

void Driver::read_batches() {
    more_to_read_ = true;
    std::array<Datagram, 1> single;
    for (std::size_t total = 0; total < most_datagrams_per_poll && may_read();) {
        const std::span<Datagram> room =
            received_.empty() ? std::span<Datagram>(single) : received_;
        const std::size_t count = std::min(carrier_.recv(room), room.size());
        if (count == 0) {
            more_to_read_ = false;
            return;
        }
        total += count;
        const Time arrival = now();
        for (const Datagram& datagram : room.first(count)) {
            handle(arrival, datagram);
        }
        if (count == room.size()) {
            received_.resize(std::min(4 * count, largest_receive_batch));
        }
        // Answering before the next read saves a reply one system call's delay.
        serve();
        batch_.flush();
    }
}

void Driver::handle(Time arrival, const Datagram& datagram) {
    Engine::Incoming incoming;
    Engine::Next next = engine_->handle_datagram(arrival, datagram, incoming);
    while (next == Engine::Next::Notifications) {
        notify();
        next = engine_->resume_datagram(arrival, incoming);
    }
    if (next == Engine::Next::Answer) {
        transmit([&](Time time, std::span<std::byte> buffer) {
            return engine_->poll_answer(time, incoming, buffer);
        });
    }
}

void Driver::serve() {
    if (!engine_->has_work()) {
        return;
    }
    if (may_call_) {
        notify();
    }
    transmit([this](Time time, std::span<std::byte> buffer) {
        return engine_->poll_transmit(time, buffer);
    });
}

void Driver::notify() {
    assert(driving_ && may_call_);
    notify_all(now());
    if (!may_call_) {
        engine_->end_turn();
    }
}

/// While the transport is full, the engine keeps its work.
void Driver::transmit(auto poll) {
    const std::size_t longest = engine_->longest_datagram();
    Time time = now();
    begin_sealing_run(time);
    for (bool first = true;; first = false) {
        const std::span<std::byte> buffer = batch_.reserve(longest);
        if (buffer.empty()) {
            return;
        }
        if (batch_.empty() && !first) {
            time = now(); // A batch just went, and that took a while.
        }
        const std::optional<Engine::Transmit> next = poll(time, buffer);
        if (!next) {
            return;
        }
        batch_.commit(next->route, next->size);
    }
}

/// Called wherever the user's code may have run since the last datagram was sealed.
void Driver::begin_sealing_run(Time time) {
    if (Guard* const secrets = engine_->guard()) {
        secrets->begin_run(time);
    }
}

Time Driver::next_deadline() const {
    if (more_to_read_ || thrown_) {
        return now();
    }
    if (!batch_.empty()) {
        return last_flush_ + full_transport_retry;
    }
    return engine_->has_work() ? now() : engine_->deadline();
}

Time Driver::expiry_after(Duration ttl) const {
    return now() + std::clamp<Duration>(ttl, 0s, longest_ttl);
}

void Driver::observe(Observer observer) {
    observer_.set(std::move(observer));
    observed_ = observer_.is_set();
}

void Driver::report(const Endpoint& peer, const Event::Detail& detail) {
    const Time time = now();
    guard([&] { observer_(Event{time, peer, detail}); });
    begin_sealing_run(time);
}

void Driver::set_paused(bool paused) {
    const bool was_paused = std::exchange(paused_, paused);
    const bool wanted = !paused && has_message_handler_;
    if (std::exchange(wants_messages_, wanted) != wanted || was_paused != paused) {
        engine_->wake();
    }
}

void Driver::set_has_message_handler(bool has_one) {
    has_message_handler_ = has_one;
    set_paused(paused_);
}

} // namespace taut::detail
