#include "sim/scheduler.h"

#include <algorithm>
#include <stdexcept>

namespace taut::sim {
namespace {

/// Up to this many actors, asking them all for their deadlines after each step is cheap.
constexpr std::size_t few_actors = 16;

constexpr int max_rounds_per_instant = 1'000'000;

} // namespace

Scheduler::Scheduler(Network& network, const std::vector<Steppable*>& actors) : network_(network) {
    actors_.reserve(actors.size());
    for (Steppable* steppable : actors) {
        if (steppable == nullptr) {
            throw std::invalid_argument("SimNet cannot run a null actor");
        }
        // By address, because the actor's transport may be a wrapper around the port.
        Port& port = network_.port(steppable->transport().local_endpoint());
        readers_.emplace(&port, actors_.size());
        actors_.push_back({steppable, &port, std::nullopt});
        refresh(actors_.size() - 1);
        if (port.waiting() > 0) {
            network_.mark_ready(port);
        }
    }
}

bool Scheduler::run_until(Time end, const std::function<bool()>& done) {
    if (done && done()) {
        return true;
    }
    while (network_.now() <= end) {
        finish_instant();
        if (done && done()) {
            return true;
        }
        if (network_.now() == end) {
            break;
        }
        network_.advance_to(std::min({end, next_alarm().value_or(end), network_.next_arrival()}));
    }
    return false;
}

void Scheduler::finish_instant() {
    for (int round = 0; round < max_rounds_per_instant; ++round) {
        collect_due();
        if (due_.empty()) {
            return;
        }
        for (const std::size_t index : due_) {
            step(index);
        }
    }
    throw std::logic_error("SimNet's clock cannot move: an actor's deadline stays in the past, or "
                           "actors answer each other without end on a link with no delay");
}

void Scheduler::collect_due() {
    due_.clear();
    network_.take_ready([this](const Port& port) {
        const auto [first, last] = readers_.equal_range(&port);
        for (auto reader = first; reader != last; ++reader) {
            due_.push_back(reader->second);
        }
    });
    while (next_alarm().value_or(Time::max()) <= network_.now()) {
        const std::size_t index = alarms_.top().second;
        alarms_.pop();
        actors_[index].deadline.reset();
        due_.push_back(index);
    }
    std::ranges::sort(due_);
    due_.erase(std::unique(due_.begin(), due_.end()), due_.end());
}

void Scheduler::step(std::size_t index) {
    Port& port = *actors_[index].port;
    const std::uint64_t read_before = port.datagrams_read();
    actors_[index].steppable->step();

    // One step reads a bounded amount. An actor that read nothing is not asked again.
    if (port.waiting() > 0 && port.datagrams_read() > read_before) {
        network_.mark_ready(port);
    }
    if (actors_.size() > few_actors) {
        refresh(index);
        return;
    }
    for (std::size_t other = 0; other < actors_.size(); ++other) {
        refresh(other);
    }
}

void Scheduler::refresh(std::size_t index) {
    Actor& actor = actors_[index];
    const std::optional<Time> deadline = actor.steppable->next_deadline();
    if (deadline && deadline != actor.deadline) {
        alarms_.emplace(*deadline, index);
    }
    actor.deadline = deadline;
}

std::optional<Time> Scheduler::next_alarm() {
    for (; !alarms_.empty(); alarms_.pop()) {
        const auto [time, index] = alarms_.top();
        if (actors_[index].deadline == time) {
            return time;
        }
    }
    return std::nullopt;
}

} // namespace taut::sim
