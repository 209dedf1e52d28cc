#pragma once

// libsodium's functions, on spans and on types that wipe themselves.

#include <array>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "secure/aes_gcm.h"
#include "taut/types.h"

namespace taut::secure {

using Bytes = std::vector<std::byte>;
using PublicKey = std::array<std::byte, 32>;
using Signature = std::array<std::byte, 64>;
using Digest = std::array<std::byte, 16>;
using Parts = std::initializer_list<ByteSpan>;

inline constexpr std::size_t tag_size = 16;

void wipe(std::span<std::byte> bytes);

/// 32 bytes. Each copy wipes itself when it is destroyed.
struct Secret : std::array<std::byte, 32> {
    Secret() : array{} {}
    Secret(const Secret&) = default;
    Secret& operator=(const Secret&) = default;
    ~Secret() { wipe(*this); }

    /// From the kernel, and never from a transport.
    static Secret random();
};

inline ByteSpan bytes_in(std::string_view text) {
    return std::as_bytes(std::span(text));
}

inline std::string_view text_in(ByteSpan bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Zeros unless `bytes` has the right size, as after a bad read.
template <typename Array>
Array array_of(ByteSpan bytes) {
    Array array{};
    if (bytes.size() == array.size()) {
        std::copy(bytes.begin(), bytes.end(), array.begin());
    }
    return array;
}

template <typename Word>
std::array<std::byte, sizeof(Word)> little_endian(Word word) {
    std::array<std::byte, sizeof(Word)> bytes{};
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        bytes[i] = static_cast<std::byte>(word >> (8 * i));
    }
    return bytes;
}

Bytes joined(Parts parts);
void append(Bytes& bytes, ByteSpan more);

/// Writes in place, so that no copy of a secret is left behind.
void append_hex(std::string& text, ByteSpan bytes);

/// BLAKE2b over a label and parts, each after its length, so that no two uses can be confused.
Secret hash_of(std::string_view label, Parts parts);
Digest digest_of(std::string_view label, Parts parts);

/// X25519.
struct ExchangePair {
    explicit ExchangePair(const Secret& from = Secret::random());

    /// Empty for the few points that would make the result known to all.
    std::optional<Secret> agree(const PublicKey& other) const;

    Secret secret;
    PublicKey key{};
};

/// Ed25519, over `hash_of` what is signed.
struct SigningPair {
    explicit SigningPair(const Secret& from = Secret::random());

    Signature sign(const Secret& hash) const;

    Secret seed;
    PublicKey key{};
};

bool is_signed(const Secret& hash, ByteSpan signature, const PublicKey& signer);

enum class Algorithm : std::uint8_t { ChaCha20Poly1305, Aes256Gcm };

bool has_aes_hardware();

/// One key of one algorithm.
class Aead {
public:
    Aead(Algorithm algorithm, const Secret& key);
    Aead(const Aead&) = delete;
    Aead& operator=(const Aead&) = delete;
    ~Aead() = default;

    /// No two texts may be sealed with the same one.
    struct Nonce {
        std::uint64_t number = 0;
        std::uint32_t space = 0;
    };

    /// In place. `text` ends with room for the tag.
    void seal(Nonce nonce, ByteSpan associated, std::span<std::byte> text) const;

    /// `plain` is shorter than `sealed` by the tag.
    bool open(Nonce nonce, ByteSpan associated, ByteSpan sealed, std::span<std::byte> plain) const;

private:
    Secret key_;
    std::unique_ptr<AesGcm> aes_; ///< Null for ChaCha20-Poly1305.
};

} // namespace taut::secure
