#include "support/arena.h"

#include "wire/envelope.h"

extern "C" std::size_t __sanitizer_get_current_allocated_bytes();

namespace taut::fuzz {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t steps_per_input = 1000;
constexpr std::size_t steps_in_silence = 100'000;
constexpr std::size_t most_replies_per_datagram = 4;
constexpr std::size_t most_kept_for_full_socket = 64;
constexpr std::size_t most_idle_steps_per_millisecond = 100;

} // namespace

std::size_t Socket::send(std::span<const Datagram> batch) {
    if (now() < full_until) {
        return 0;
    }
    sent_ += batch.size();
    return inner_.send(batch);
}

std::size_t Socket::recv(std::span<Datagram> batch) {
    if (injected_.empty()) {
        const std::size_t count = inner_.recv(batch);
        received_ += count;
        readable = count > 0;
        return count;
    }
    being_read_ = std::move(injected_.front());
    injected_.pop_front();
    batch.front() = {being_read_.from, being_read_.datagram};
    ++received_;
    return 1;
}

void Socket::inject(const Endpoint& from, ByteSpan body) {
    injected_.push_back({from, with_zero_checksum(body)});
    readable = true;
}

std::optional<Time> Socket::deadline() const {
    return readable ? now() : reader->next_deadline();
}

void Socket::step() {
    sent_ = 0;
    received_ = 0;
    try {
        reader->step();
    } catch (const HandlerFailure&) {
        idle_steps_ = 0;
    }
    const std::size_t backlog = full_until > Time{} ? most_kept_for_full_socket : 0;
    require(sent_ <= most_per_step_ + backlog + most_replies_per_datagram * received_,
            "one step sends a bounded number of datagrams");
    if (sent_ + received_ > 0 || now() - idle_since_ >= 1ms) {
        idle_steps_ = 0;
        idle_since_ = now();
    }
    require(++idle_steps_ <= most_idle_steps_per_millisecond, "a deadline means work to do");
}

Arena::Arena()
    : net(1, {.delay = 5ms}), budget_(steps_per_input),
      heap_at_start_(__sanitizer_get_current_allocated_bytes()) {}

Socket& Arena::open(const Endpoint& address, std::size_t most_per_step) {
    return sockets_.emplace_back(net.endpoint(address), most_per_step);
}

bool Arena::step_those_due() {
    const std::span<const Endpoint> ready = net.take_ready();
    for (Socket& socket : sockets_) {
        socket.readable |= std::ranges::find(ready, socket.local_endpoint()) != ready.end();
    }
    bool any = false;
    for (Socket& socket : sockets_) {
        if (const auto deadline = socket.deadline(); deadline && *deadline <= net.now()) {
            socket.step();
            spend(1);
            any = true;
        }
    }
    return any;
}

std::optional<Time> Arena::next_event() const {
    std::optional<Time> next = net.next_arrival();
    for (const Socket& socket : sockets_) {
        if (const auto deadline = socket.deadline()) {
            next = std::min(next.value_or(*deadline), *deadline);
        }
    }
    return next;
}

void Arena::run(Duration duration, const std::function<bool()>& done) {
    for (Socket& socket : sockets_) {
        socket.excuse_idle_steps();
    }
    const Time end = net.now() + duration;
    while (!exhausted() && !(done && done())) {
        if (step_those_due()) {
            continue;
        }
        if (net.now() == end) {
            return;
        }
        net.advance(std::min(next_event().value_or(end), end) - net.now());
    }
}

bool Arena::run_in_silence(const std::function<bool()>& done) {
    net.drop_if([](const DatagramId&, ByteSpan) { return true; });
    budget_ = steps_in_silence;
    run(24h * 365, done);
    return done();
}

void Arena::require_memory_within(std::size_t bytes) const {
    require(__sanitizer_get_current_allocated_bytes() <= heap_at_start_ + bytes,
            "the configuration bounds memory");
}

} // namespace taut::fuzz
