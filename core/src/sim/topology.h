#pragma once

#include <unordered_map>

#include "sim/link_model.h"

namespace taut::sim {

/// Which link joins two addresses, and who is cut off from whom. Addresses are given by their
/// keys. A link takes memory only if it has impairments of its own or a queue.
class Topology {
public:
    Topology(std::uint64_t seed, const Impairments& impairments);

    void set_default(const Impairments& impairments);
    void set_link(std::uint64_t from, std::uint64_t to, const Impairments& impairments);
    void reset_link(std::uint64_t from, std::uint64_t to);
    void partition(const std::vector<Endpoint>& side);
    void heal();
    void set_capacity(std::uint32_t bottleneck, Capacity capacity);

    /// Gives the key of the link to each address.
    detail::Seeds links_from(std::uint64_t from) const {
        return detail::Seeds(detail::derive(seed_, from));
    }

    /// Whether every link is the default one, uncut, and that `is_plain`.
    bool all_plain() const { return all_plain_; }
    LinkModel default_link(std::uint64_t key) const { return {default_, key}; }

    /// `key` is the link's.
    Verdict judge(std::uint64_t from, std::uint64_t to, std::uint64_t key, const DatagramId& id,
                  std::size_t size);

private:
    void note_change();
    std::uint64_t side_of(std::uint64_t address) const;

    std::uint64_t seed_;
    Impairments default_;
    std::unordered_map<std::uint64_t, Impairments> links_;
    std::unordered_map<std::uint64_t, LinkState> states_;
    std::unordered_map<std::uint32_t, Bottleneck> shared_;
    LinkState unused_state_; ///< Stands in for links that remember nothing.
    std::unordered_map<std::uint64_t, std::uint64_t> sides_;
    std::uint64_t last_side_ = 0;
    bool all_plain_ = false;
};

} // namespace taut::sim
