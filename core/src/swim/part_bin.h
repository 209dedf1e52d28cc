#pragma once

#include <vector>

#include "taut/endpoint.h"
#include "wire/part_packet.h"

namespace taut::membership {

/// Puts long gossip packets together again. Strangers send them too, so it holds only a few.
class PartBin {
public:
    /// Gives the whole packet when this was its last missing part.
    std::optional<std::vector<std::byte>> add(const Endpoint& source, const wire::Part& part) {
        auto whole = std::ranges::find_if(wholes_, [&](const Whole& other) {
            return other.name == part.whole && other.source == source;
        });
        if (whole == wholes_.end()) {
            if (wholes_.size() == most_wholes) {
                wholes_.erase(wholes_.begin());
            }
            whole = wholes_.insert(wholes_.end(), {source, part.whole});
        }
        whole->parts.at(part.index).assign(part.bytes.begin(), part.bytes.end());
        std::vector<std::byte> packet;
        for (const auto& bytes : std::span(whole->parts).first(part.count)) {
            if (bytes.empty()) {
                return std::nullopt;
            }
            packet.insert(packet.end(), bytes.begin(), bytes.end());
        }
        wholes_.erase(whole);
        return wire::crc32c(packet) == part.whole ? std::optional(std::move(packet)) : std::nullopt;
    }

private:
    static constexpr std::size_t most_wholes = 64;

    struct Whole {
        Endpoint source;
        std::uint32_t name = 0;
        std::array<std::vector<std::byte>, wire::max_parts> parts{};
    };

    std::vector<Whole> wholes_; ///< Oldest first.
};

} // namespace taut::membership
