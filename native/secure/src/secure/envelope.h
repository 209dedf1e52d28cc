#pragma once

#include "secure/primitives.h"
#include "taut/secure.h"

namespace taut::secure {

using KeyId = std::array<std::byte, 4>;
using Nonce = std::array<std::byte, 24>;

/// A sealed datagram is this byte, a key's id, a nonce, the ciphertext and a tag. No other packet
/// starts with it, and it does not change with the wire's version.
inline constexpr std::byte envelope_marker{0x27};

/// The same under identities, where the key is the fleet's.
inline constexpr std::byte fleet_marker{0x28};

inline constexpr std::size_t id_offset = 1;
inline constexpr std::size_t nonce_offset = id_offset + sizeof(KeyId);
inline constexpr std::size_t header_size = nonce_offset + sizeof(Nonce);
inline constexpr std::size_t overhead = header_size + tag_size;

inline constexpr std::size_t most_keys = 16;

enum class Verdict : std::uint8_t {
    Opened,
    OpenedByOtherKey,
    UnknownKey,
    OtherMode,
    Unsealed,
    Invalid
};

constexpr bool is_opened(Verdict verdict) {
    return verdict == Verdict::Opened || verdict == Verdict::OpenedByOtherKey;
}

constexpr bool looks_sealed(ByteSpan datagram) {
    return datagram.size() >= overhead &&
           (datagram.front() == envelope_marker || datagram.front() == fleet_marker);
}

/// Seals and opens single datagrams. It holds what is derived from the keys, and wipes that.
class Keyring {
public:
    /// Throws `std::invalid_argument` unless there are 1 to `most_keys` keys.
    explicit Keyring(std::span<const Key> keys, std::byte marker = envelope_marker);

    static KeyId id_of(const Key& key);

    /// Fills `sealed`, which is `overhead` longer than `plain`. No nonce may be used twice.
    void seal(ByteSpan plain, const Nonce& nonce, std::span<std::byte> sealed) const;

    /// If it opens, the first `sealed.size() - overhead` bytes of `plain` are the contents. There
    /// must be room for them whenever `looks_sealed(sealed)`.
    Verdict open(ByteSpan sealed, std::span<std::byte> plain) const;

    /// What is derived from one key.
    struct Entry {
        explicit Entry(const Key& key);

        KeyId id;
        Secret cipher;
        Secret psk;
        Secret traffic_salt;
        Secret mark;
    };

    /// The first one seals.
    const std::vector<Entry>& entries() const { return entries_; }

private:
    std::vector<Entry> entries_;
    std::byte marker_;
};

} // namespace taut::secure
