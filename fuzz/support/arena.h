#pragma once

#include <deque>
#include <list>

#include "support/script.h"
#include "taut/sim_net.h"

namespace taut::fuzz {

/// Thrown by a handler, to see that its caller carries on.
struct HandlerFailure : std::exception {};

/// A simulated socket that can also be handed any datagram, or be full.
class Socket final : public UdpTransport {
public:
    Socket(UdpTransport& inner, std::size_t most_per_step)
        : inner_(inner), most_per_step_(most_per_step) {}

    std::size_t send(std::span<const Datagram> batch) override;
    std::size_t recv(std::span<Datagram> batch) override;
    Time now() const override { return inner_.now(); }
    std::uint64_t random() override { return inner_.random(); }
    std::size_t max_datagram() const override { return inner_.max_datagram(); }
    Endpoint local_endpoint() const override { return inner_.local_endpoint(); }

    void inject(const Endpoint& from, ByteSpan body);

    /// Steps the reader, and checks that it neither floods nor spins.
    void step();
    std::optional<Time> deadline() const;

    /// A call of the reader's API may rightly cost a step that moves no datagram.
    void excuse_idle_steps() { idle_steps_ = 0; }

    Steppable* reader = nullptr;
    bool readable = false;
    Time full_until{};

private:
    struct Injected {
        Endpoint from;
        Bytes datagram;
    };

    UdpTransport& inner_;
    std::size_t most_per_step_;
    std::deque<Injected> injected_;
    Injected being_read_;
    std::size_t sent_ = 0;
    std::size_t received_ = 0;
    std::size_t idle_steps_ = 0;
    Time idle_since_{};
};

/// A SimNet and the loop that drives its sockets. An input has a budget of steps, to keep it quick.
class Arena {
public:
    Arena();

    /// `most_per_step` bounds what its reader may send in one step, apart from replies.
    Socket& open(const Endpoint& address, std::size_t most_per_step);

    /// Runs until `duration` has passed, `done` holds or the budget is spent.
    void run(Duration duration, const std::function<bool()>& done = {});

    /// Cuts every link, and says whether `done` comes to hold.
    bool run_in_silence(const std::function<bool()>& done);

    bool exhausted() const { return budget_ == 0; }
    void spend(std::size_t steps) { budget_ -= std::min(budget_, steps); }

    /// Checks the heap's growth since the arena was made.
    void require_memory_within(std::size_t bytes) const;

    SimNet net;

private:
    bool step_those_due();
    std::optional<Time> next_event() const;

    std::list<Socket> sockets_;
    std::size_t budget_;
    std::size_t heap_at_start_;
};

} // namespace taut::fuzz
