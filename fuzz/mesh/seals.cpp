#include "seals.h"

#ifdef TAUT_MESH_SEALS

#include <sodium.h>

#include "base/random.h"
#include "taut/secure.h"

namespace taut::mesh {
namespace {

detail::Random key_dice(0);
std::optional<Authority> authority;

void fill_from_key_dice(void* const bytes, const std::size_t size) {
    for (std::byte& byte : std::span(static_cast<std::byte*>(bytes), size)) {
        byte = static_cast<std::byte>(key_dice.below(256));
    }
}

} // namespace

bool seed_keys(std::uint64_t seed) {
    static randombytes_implementation source{
        [] { return "seeded"; },
        [] { return static_cast<std::uint32_t>(key_dice.below(std::uint64_t{1} << 32)); },
        nullptr,
        nullptr,
        fill_from_key_dice,
        nullptr};
    randombytes_set_implementation(&source);
    const bool started = sodium_init() >= 0; // It draws, and only the first time.
    key_dice = detail::Random(seed);
    authority = Authority::create();
    return started;
}

std::unique_ptr<UdpTransport> seal_socket(Seal seal, UdpTransport& socket,
                                          const NodeConfig& config) {
    if (seal == Seal::None) {
        return nullptr;
    }
    const SecureOptions options{.max_datagram = config.session.max_datagram + envelope_size};
    if (seal == Seal::Identities) {
        return std::make_unique<SecureTransport>(socket, authority.value().issue(config.name),
                                                 options);
    }
    return std::make_unique<SecureTransport>(socket, std::vector{Key(std::array<std::byte, 32>{})},
                                             options);
}

Refused refused_by(const UdpTransport* sealed) {
    if (sealed == nullptr) {
        return {};
    }
    const SecureStats stats = dynamic_cast<const SecureTransport&>(*sealed).stats();
    return {stats.throttled, stats.invalid + stats.distrusted + stats.unsealed + stats.unknown_key};
}

} // namespace taut::mesh

#else

namespace taut::mesh {

bool seed_keys(std::uint64_t /*seed*/) {
    return false;
}

std::unique_ptr<UdpTransport> seal_socket(Seal /*seal*/, UdpTransport& /*socket*/,
                                          const NodeConfig& /*config*/) {
    return nullptr;
}

Refused refused_by(const UdpTransport* /*sealed*/) {
    return {};
}

} // namespace taut::mesh

#endif
