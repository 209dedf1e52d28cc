#include "sim/topology.h"

#include <stdexcept>

#include "sim/port.h"

namespace taut::sim {

Topology::Topology(std::uint64_t seed, const Impairments& impairments) : seed_(seed) {
    set_default(impairments);
}

void Topology::set_default(const Impairments& impairments) {
    validate(impairments);
    default_ = impairments;
    note_change();
}

void Topology::set_link(std::uint64_t from, std::uint64_t to, const Impairments& impairments) {
    validate(impairments);
    links_[links_from(from)[to]] = impairments;
    note_change();
}

void Topology::reset_link(std::uint64_t from, std::uint64_t to) {
    links_.erase(links_from(from)[to]);
    note_change();
}

void Topology::partition(const std::vector<Endpoint>& side) {
    ++last_side_;
    for (const Endpoint& address : side) {
        sides_[key_of(address)] = last_side_;
    }
    note_change();
}

void Topology::heal() {
    sides_.clear();
    note_change();
}

void Topology::set_capacity(std::uint32_t bottleneck, Capacity capacity) {
    if (bottleneck == 0) {
        throw std::invalid_argument("A capacity needs a bottleneck's number, which is not 0");
    }
    validate(capacity);
    shared_[bottleneck].set_capacity(std::move(capacity));
}

void Topology::note_change() {
    all_plain_ = links_.empty() && sides_.empty() && is_plain(default_);
}

Verdict Topology::judge(std::uint64_t from, std::uint64_t to, std::uint64_t key,
                        const DatagramId& id, std::size_t size) {
    const auto own = links_.empty() ? links_.end() : links_.find(key);
    const Impairments& impairments = own == links_.end() ? default_ : own->second;
    if (!sides_.empty() && side_of(from) != side_of(to)) {
        return {.fate = Fate::Partitioned, .arrival = id.sent + impairments.delay};
    }
    Bottleneck* const shared =
        impairments.bottleneck != 0 ? &shared_[impairments.bottleneck] : nullptr;
    const bool remembers =
        impairments.keep_order || (shared == nullptr && Bottleneck::is_on(impairments));
    LinkState& state = remembers ? states_[key] : unused_state_;
    return LinkModel(impairments, key).judge({id.sent, id.index}, id.sent, size, state, shared);
}

std::uint64_t Topology::side_of(std::uint64_t address) const {
    const auto side = sides_.find(address);
    return side == sides_.end() ? 0 : side->second;
}

} // namespace taut::sim
