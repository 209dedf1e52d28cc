#include "sim/nat_box.h"

namespace taut::sim {

std::uint16_t NatBox::let_out(const Endpoint& inside, const Nat& nat, const Endpoint& target,
                              Time now) {
    const Flow flow{inside, nat.kind == NatKind::Symmetric ? target : Endpoint{}};
    if (const auto old = ports_.find(flow); old != ports_.end() && !owner_of(old->second, now)) {
        release(old->second);
    }
    if (!ports_.contains(flow)) {
        const std::uint16_t port = take_port(nat.outside.port(), now);
        ports_[flow] = port;
        mappings_[port] = {.flow = flow, .open_to_all = nat.kind == NatKind::FullCone};
    }
    const std::uint16_t port = ports_.at(flow);
    Mapping& mapping = mappings_.at(port);
    mapping.expiry = now + nat.timeout;
    mapping.open_to[target] = mapping.expiry;
    return port;
}

std::optional<Endpoint> NatBox::owner_of(std::uint16_t port, Time now) const {
    const auto mapping = mappings_.find(port);
    if (mapping == mappings_.end() || mapping->second.expiry <= now) {
        return std::nullopt;
    }
    return mapping->second.flow.first;
}

bool NatBox::lets_in(std::uint16_t port, const Endpoint& source, Time now) const {
    const Mapping& mapping = mappings_.at(port);
    const auto opening = mapping.open_to.find(source);
    return mapping.open_to_all || (opening != mapping.open_to.end() && opening->second > now);
}

void NatBox::forget(const Endpoint& inside) {
    std::erase_if(ports_, [&](const auto& entry) { return entry.first.first == inside; });
    std::erase_if(mappings_, [&](const auto& entry) { return entry.second.flow.first == inside; });
}

/// The next free one, so that a port comes back only when all have had their turn. If none is
/// free, a mapping gives way.
std::uint16_t NatBox::take_port(std::uint16_t first, Time now) {
    for (unsigned tried = first; tried <= UINT16_MAX; ++tried) {
        const bool starts_again = last_port_ < first || last_port_ == UINT16_MAX;
        last_port_ = starts_again ? first : static_cast<std::uint16_t>(last_port_ + 1);
        if (!owner_of(last_port_, now)) {
            break;
        }
    }
    release(last_port_);
    return last_port_;
}

void NatBox::release(std::uint16_t port) {
    if (const auto mapping = mappings_.find(port); mapping != mappings_.end()) {
        ports_.erase(mapping->second.flow);
        mappings_.erase(mapping);
    }
}

} // namespace taut::sim
