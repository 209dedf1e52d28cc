#include "engine/world.h"

#include <stdexcept>

namespace taut::lab {
namespace {

constexpr std::uint32_t first_address = 0x0a000001;
constexpr std::uint16_t host_port = 7000;

/// Far more steps than any instant needs, unless a stack keeps asking for another.
constexpr std::size_t max_steps_in_an_instant = 5'000'000;

[[noreturn, gnu::noinline]] void report_stuck() {
    throw std::runtime_error("the simulation is stuck: time has stopped passing");
}

bool needs_observers(const Trace& trace) {
    for (auto type = static_cast<int>(EventType::Packet); type <= static_cast<int>(EventType::Rate);
         ++type) {
        if (trace.may_want(static_cast<EventType>(type))) {
            return true;
        }
    }
    return trace.may_want(EventType::Held);
}

} // namespace

World::World(const Scenario& scenario, Trace& trace)
    : warmup_(scenario.warmup), trace_(trace), net_(scenario.seed), links_(scenario, *this),
      wiretap_(*this, scenario), watching_(needs_observers(trace)) {
    net_.tap([this](const DatagramEvent& event) { on_datagram(event); });
}

Host& World::add_host(const Flow* flow, std::string name, std::uint32_t copy, Host::Boot boot) {
    const auto index = static_cast<std::uint32_t>(hosts_.size());
    Host& host = hosts_.emplace_back(*this, index, flow, std::move(name), copy, std::move(boot));
    hosts_by_name_[host.name()].push_back(&host);
    schedules_.push_back({&host});
    alarms_.add_host();
    links_.add_host(host);
    return host;
}

Endpoint World::address_of(std::uint32_t host_index, std::uint32_t subnet) {
    return {first_address + (subnet << 16) + host_index, host_port};
}

std::uint32_t World::index_at(const Endpoint& address) {
    return static_cast<std::uint32_t>(address.address()[14] << 8 | address.address()[15]) - 1;
}

Host& World::host_at(const Endpoint& address) {
    return *schedules_.at(index_at(address)).host;
}

std::span<Host* const> World::hosts_named(std::string_view name) const {
    const auto found = hosts_by_name_.find(name);
    return found == hosts_by_name_.end() ? std::span<Host* const>() : found->second;
}

void World::wake(std::size_t host_index) {
    Schedule& schedule = schedules_[host_index];
    if (!std::exchange(schedule.woken, true)) {
        woken_.push_back(host_index);
    }
}

void World::set_alarm(const Host& host) {
    const Time deadline = host.next_deadline();
    if (deadline <= now()) {
        wake(host);
    } else {
        alarms_.set(host.index(), deadline);
    }
}

Time World::next_time() const {
    if (!woken_.empty()) {
        return now();
    }
    return sooner(alarms_.earliest(), net_.next_arrival().value_or(never));
}

void World::catch_up() {
    net_.advance(now() - std::exchange(caught_up_to_, now()));
}

void World::on_datagram(const DatagramEvent& event) {
    if (event.fate == Fate::Arrived) {
        wake(index_at(event.id.to));
        return;
    }
    if (event.arrival == now()) {
        last_instant_arrival_ = now();
    }
    wiretap_.on_datagram(event);
}

void World::run_instant() {
    catch_up();
    alarms_.for_each_due(now(), [this](std::size_t host_index) { wake(host_index); });
    // Each step may add to the list.
    for (std::size_t i = 0; i < woken_.size(); ++i) {
        if (i == max_steps_in_an_instant) {
            report_stuck();
        }
        Schedule& schedule = schedules_[woken_[i]];
        schedule.woken = false;
        Host& host = *schedule.host;
        host.step();
        wiretap_.forget_notes();
        set_alarm(host);
        if (last_instant_arrival_ == now()) {
            catch_up(); // A link with no delay delivers within the instant.
        }
    }
    woken_.clear();
}

void World::apply(const Action& action) {
    catch_up();
    switch (action.type) {
    case ActionType::Link:
    case ActionType::Cut:
    case ActionType::Mend:
        return links_.change(action);
    case ActionType::Partition:
        return partition(action);
    case ActionType::Heal:
        return heal(action);
    case ActionType::Drop:
        if (action.message) {
            watch();
        }
        return wiretap_.add_drop(action);
    default:
        break;
    }
    for (Host* host : hosts_named(action.nodes.at(0))) {
        if (!host->is_concerned_by(action)) {
            continue;
        }
        if (action.type == ActionType::Pause && host->stack()) {
            host->pause(action.pause);
            action.effect.note();
        } else if (action.type == ActionType::Crash) {
            host->stop();
        } else if (action.type == ActionType::Restart) {
            host->start();
        } else if (action.type == ActionType::Move) {
            host->move();
        }
    }
}

void World::partition(const Action& action) {
    std::vector<Endpoint> side;
    for (const std::string& name : action.nodes) {
        for (const Host* host : hosts_named(name)) {
            if (host->is_concerned_by(action)) {
                side.push_back(host->address());
            }
        }
    }
    net_.partition(side);
}

// Both ends of a flow on one side are as good as healed, and that leaves other flows cut off.
void World::heal(const Action& action) {
    std::vector<Endpoint> side;
    for (const Host& host : hosts_) {
        if (host.is_concerned_by(action)) {
            side.push_back(host.address());
        }
    }
    if (side.size() == hosts_.size()) {
        net_.heal();
    } else {
        net_.partition(side);
    }
}

void World::watch() {
    if (std::exchange(watching_, true)) {
        return;
    }
    for (const Host& host : hosts_) {
        if (host.stack()) {
            host.stack()->watch();
        }
    }
}

void emit_action(Trace& trace, const Action& action) {
    const Place place{.flow = action.flow ? std::string_view(*action.flow) : std::string_view()};
    trace.emit(EventType::Action, place, [&](JsonWriter& out) {
        out.field("action", name_of(action.type)).field("nodes", action.nodes);
        if (action.link.loss) {
            out.field("loss", *action.link.loss);
        }
        out.field_if("rateMbps", action.link.rate_mbps);
        if (action.one_way) {
            out.field("oneWay", true);
        }
    });
}

} // namespace taut::lab
