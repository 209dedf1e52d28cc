#include "mesh/islands.h"

#include <utility>

namespace taut::lab {
namespace {

/// The first of `nodes`, and then those of them that a chain leads to from it.
std::vector<std::size_t> reached(std::vector<std::size_t> nodes, const Hears& hears) {
    std::size_t found = 1;
    for (std::size_t from = 0; from < found; ++from) {
        for (std::size_t to = found; to < nodes.size(); ++to) {
            if (hears(nodes[from], nodes[to])) {
                std::swap(nodes[found++], nodes[to]);
            }
        }
    }
    nodes.resize(found);
    return nodes;
}

} // namespace

std::vector<std::uint32_t> find_islands(std::size_t count, std::vector<std::size_t> members,
                                        const Hears& hears) {
    const Hears is_heard = [&hears](std::size_t from, std::size_t to) { return hears(to, from); };
    std::vector<std::uint32_t> islands(count);
    for (std::uint32_t island = 0; !members.empty(); ++island) {
        for (const std::size_t node : reached(reached(members, hears), is_heard)) {
            islands[node] = island;
            std::erase(members, node);
        }
    }
    return islands;
}

} // namespace taut::lab
