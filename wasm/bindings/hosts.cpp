#include "hosts.h"

#include <algorithm>
#include <stdexcept>

#include "sim/port.h"

namespace taut::wasm {
namespace {

constexpr int max_rounds_per_instant = 1'000'000;

/// Keeps the user's draws apart from the protocol's.
constexpr std::uint64_t user_stream = 0x75736572;

} // namespace

Host& Hosts::at(const Endpoint& address) {
    const std::uint64_t key = sim::lookup_key_of(address);
    if (Host* const found = by_address_.find(key)) {
        return *found;
    }
    const detail::Random random(detail::derive(detail::derive(seed_, user_stream), key));
    hosts_.push_back({.index = hosts_.size(), .address = address, .random = random});
    by_address_.insert(key, hosts_.back());
    return hosts_.back();
}

void Hosts::occupy(Host& host, Steppable& occupant) {
    // What arrived while nothing had this address was not waiting in any socket.
    net_.clear_receive_queue(host.address);
    host.occupant = &occupant;
    wake(host);
}

void Hosts::vacate(Host& host) {
    host.occupant = nullptr;
    host.frozen = false;
    host.deadline = Time::max();
}

void Hosts::set_frozen(Host& host, bool frozen) {
    host.frozen = frozen;
    wake(host);
}

void Hosts::wake(Host& host) {
    // One that is taking a step is asked for its deadline afterwards.
    if (&host != stepping_ && !std::exchange(host.woken, true)) {
        woken_.push_back(&host);
    }
}

void Hosts::run_until(Time end, const std::function<bool()>& should_stop) {
    if (stepping_ != nullptr) {
        wake(*std::exchange(stepping_, nullptr)); // An exception ended its step.
    }
    if (should_stop()) {
        return;
    }
    for (finish_instant(); !should_stop() && net_.now() < end; finish_instant()) {
        net_.advance(std::min({end, next_alarm(), net_.next_arrival().value_or(end)}) - net_.now());
    }
}

void Hosts::finish_instant() {
    for (int round = 0; round < max_rounds_per_instant; ++round) {
        while (!round_.empty()) {
            Host& host = *round_.back();
            round_.pop_back();
            step(host);
        }
        wake_due();
        if (woken_.empty()) {
            return;
        }
        round_.swap(woken_);
        if (round_.size() > 1) {
            std::ranges::sort(round_, std::greater(), &Host::index);
        }
    }
    throw std::logic_error("the clock cannot move: handlers answer each other without end, on a "
                           "link with no delay");
}

void Hosts::wake_due() {
    for (const Endpoint& address : net_.take_ready()) {
        wake(at(address));
    }
    while (next_alarm() <= net_.now()) {
        Host& host = hosts_[alarms_.top().second];
        alarms_.pop();
        host.alarm = Time::max();
        wake(host);
    }
}

void Hosts::step(Host& host) {
    host.woken = false;
    host.deadline = Time::max();
    if (host.occupant == nullptr) {
        return net_.clear_receive_queue(host.address);
    }
    if (host.frozen) {
        return;
    }
    stepping_ = &host;
    host.occupant->step();
    stepping_ = nullptr;
    host.deadline = host.occupant->next_deadline().value_or(Time::max());
    if (host.deadline <= net_.now()) {
        wake(host);
    } else {
        arm(host);
    }
}

/// Most deadlines only move later. Those cost nothing until their old alarm comes to the top.
void Hosts::arm(Host& host) {
    if (host.deadline < host.alarm) {
        host.alarm = host.deadline;
        alarms_.emplace(host.alarm, host.index);
    }
}

Time Hosts::next_alarm() {
    while (!alarms_.empty()) {
        const auto [time, index] = alarms_.top();
        Host& host = hosts_[index];
        if (time == host.alarm && time == host.deadline) {
            return time;
        }
        alarms_.pop();
        if (time == host.alarm) {
            host.alarm = Time::max();
            arm(host);
        }
    }
    return Time::max();
}

} // namespace taut::wasm
