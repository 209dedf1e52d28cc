#pragma once

#include <memory>

#include "taut/node.h"

namespace taut::mesh {

enum class Seal : std::uint8_t { None, SharedKey, Identities };

inline constexpr std::size_t envelope_size = 45;

/// Gives the transport for a node with that configuration.
/// Null for `Seal::None`, and in a build without libsodium.
std::unique_ptr<UdpTransport> seal_socket(Seal seal, UdpTransport& socket,
                                          const NodeConfig& config);

struct Refused {
    std::uint64_t unexamined = 0; ///< First packets that came again, as a link's duplicates do.
    std::uint64_t blamed = 0;     ///< What the operator is told is forged, or not sealed.
};

/// `sealed` may be null.
Refused refused_by(const UdpTransport* sealed);

/// Keys then follow from the seed, so that a sealed run can be replayed. False without libsodium.
bool seed_keys(std::uint64_t seed);

} // namespace taut::mesh
