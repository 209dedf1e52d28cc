#pragma once

#include <string>

#include "taut/endpoint.h"

namespace taut {

inline constexpr std::size_t max_name_size = 128;
inline constexpr std::size_t max_metadata_size = 512;

enum class MemberState : std::uint8_t {
    Alive,
    Suspect, ///< It missed a probe and may yet answer for itself. It still takes messages.
    Dead,
    Left,
};

enum class MemberChange : std::uint8_t {
    Joined,  ///< The name is new to this node, or had been forgotten.
    Updated, ///< New metadata, or a new address.
    Suspected,
    Recovered, ///< The life that was suspect or dead is alive, with its memory intact.
    Restarted, ///< A new life has the name. It knows nothing of what the last one was sent.
    Died,
    Left,
};

/// What one node believes about a member of its cluster.
struct Member {
    std::string name{};
    Endpoint endpoint{};
    std::string metadata{};
    MemberState state = MemberState::Alive;
    MemberChange change = MemberChange::Joined; ///< The latest.

    /// Random, and different for every `Node` object.
    std::uint64_t life = 0;

    /// Raised by the member alone, to overrule what was said of it before. It wraps.
    std::uint32_t incarnation = 0;

    /// If it is hard to reach, as behind NAT: the life of a member that can reach it. Else zero.
    std::uint64_t gateway = 0;

    /// False if it declines to carry other members' datagrams.
    bool relays = true;

    /// Under identities, its certificate and its signature over the above. The node has checked it.
    std::string proof{};

    /// True when it is alive or suspect, and so takes messages.
    constexpr bool live() const {
        return state == MemberState::Alive || state == MemberState::Suspect;
    }
};

} // namespace taut
