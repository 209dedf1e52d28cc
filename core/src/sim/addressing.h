#pragma once

#include "sim/nat_box.h"

namespace taut::sim {

/// Which address leads to which endpoint. An endpoint's name is the address that it was made
/// with, and it is found there until it moves or goes behind a NAT.
class Addressing {
public:
    /// Whether every address is simply a name.
    bool is_plain() const { return hosts_.empty(); }

    void set_nat(const Endpoint& name, const std::optional<Nat>& nat);
    void rebind(const Endpoint& name);
    void move(const Endpoint& name, const Endpoint& address);

    /// The name that has `address` as its own, if one was ever made. Empty if that has left.
    std::optional<Endpoint> holder_of(const Endpoint& address) const;

    /// The source address of what `name` sends to `target`. It opens the way back through a NAT.
    Endpoint leave(const Endpoint& name, const Endpoint& target, Time now);

    /// Where a datagram for `target` is heading, whether or not it will be let in.
    std::optional<Endpoint> addressee(const Endpoint& target, Time now) const;

    /// Whether the datagram `id`, which arrives now, reaches the endpoint that it was heading for.
    bool admits(const DatagramId& id, const Endpoint& source, const Endpoint& target,
                Time now) const;

private:
    struct Host {
        Endpoint address;
        std::optional<Nat> nat = std::nullopt;
    };

    Host host_of(const Endpoint& name) const;
    bool are_behind_one_nat(const Endpoint& name, const Endpoint& other) const;
    const NatBox* box_with_mapping(const Endpoint& target, Time now) const;

    std::map<Endpoint, Host> hosts_;        ///< By name, for those that have moved or had a NAT.
    std::map<Endpoint, Endpoint> moved_in_; ///< Names, by the address that they moved to.
    std::map<Endpoint::Address, NatBox> boxes_;
};

} // namespace taut::sim
