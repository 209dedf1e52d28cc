#include "sim/addressing.h"

#include <stdexcept>

namespace taut::sim {

void Addressing::set_nat(const Endpoint& name, const std::optional<Nat>& nat) {
    if (nat && (nat->outside.is_wildcard() || nat->outside.port() == 0)) {
        throw std::invalid_argument("Nat::outside must have an IP address and a first port");
    }
    if (nat && (nat->timeout <= Duration::zero() || nat->timeout > std::chrono::hours(24))) {
        throw std::invalid_argument("Nat::timeout must be more than 0, and at most 24 hours");
    }
    rebind(name);
    hosts_.insert_or_assign(name, Host{host_of(name).address, nat});
}

void Addressing::rebind(const Endpoint& name) {
    if (const std::optional<Nat> nat = host_of(name).nat) {
        boxes_[nat->outside.address()].forget(name);
    }
}

void Addressing::move(const Endpoint& name, const Endpoint& address) {
    rebind(name);
    const Host old = host_of(name);
    moved_in_.erase(old.address);
    moved_in_.insert_or_assign(address, name);
    hosts_.insert_or_assign(name, Host{address, old.nat});
}

std::optional<Endpoint> Addressing::holder_of(const Endpoint& address) const {
    if (const auto mover = moved_in_.find(address); mover != moved_in_.end()) {
        return mover->second;
    }
    return host_of(address).address == address ? std::optional(address) : std::nullopt;
}

Endpoint Addressing::leave(const Endpoint& name, const Endpoint& target, Time now) {
    const Host host = host_of(name);
    const std::optional<Endpoint> neighbour = holder_of(target);
    if (!host.nat || (neighbour && are_behind_one_nat(name, *neighbour))) {
        return host.address;
    }
    const Endpoint::Address& outside = host.nat->outside.address();
    return Endpoint::from_address(outside, boxes_[outside].let_out(name, *host.nat, target, now));
}

std::optional<Endpoint> Addressing::addressee(const Endpoint& target, Time now) const {
    const NatBox* const box = box_with_mapping(target, now);
    return box != nullptr ? box->owner_of(target.port(), now) : holder_of(target);
}

bool Addressing::admits(const DatagramId& id, const Endpoint& source, const Endpoint& target,
                        Time now) const {
    if (addressee(target, now) != id.to) {
        return false;
    }
    if (const NatBox* const box = box_with_mapping(target, now)) {
        return box->lets_in(target.port(), source, now);
    }
    return !host_of(id.to).nat || are_behind_one_nat(id.from, id.to);
}

Addressing::Host Addressing::host_of(const Endpoint& name) const {
    const auto host = hosts_.find(name);
    return host == hosts_.end() ? Host{name} : host->second;
}

bool Addressing::are_behind_one_nat(const Endpoint& name, const Endpoint& other) const {
    const std::optional<Nat> first = host_of(name).nat;
    const std::optional<Nat> second = host_of(other).nat;
    return first && second && first->outside.address() == second->outside.address();
}

const NatBox* Addressing::box_with_mapping(const Endpoint& target, Time now) const {
    const auto box = boxes_.find(target.address());
    return box != boxes_.end() && box->second.owner_of(target.port(), now) ? &box->second : nullptr;
}

} // namespace taut::sim
