#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace taut::lab {

/// Whether a datagram from the first node reaches the second directly.
using Hears = std::function<bool(std::size_t from, std::size_t to)>;

/// Gives `members` the same number where each reaches the other through a chain of members.
/// The first member's island is 0, and so is that of every other of the `count` nodes.
std::vector<std::uint32_t> find_islands(std::size_t count, std::vector<std::size_t> members,
                                        const Hears& hears);

} // namespace taut::lab
