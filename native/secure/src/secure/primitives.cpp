#include "secure/primitives.h"

#include <algorithm>
#include <cassert>

#include "secure/libsodium.h"
#include "wire/bytes.h"

namespace taut::secure {
namespace {

/// For 32-bit spaces of 0, this is the nonce of Noise's ChaChaPoly.
std::array<std::byte, 12> nonce_bytes(Aead::Nonce nonce) {
    std::array<std::byte, 12> bytes{};
    wire::Writer out(bytes);
    out.u32(nonce.space);
    out.u64(nonce.number);
    return bytes;
}

} // namespace

void wipe(std::span<std::byte> bytes) {
    sodium_memzero(bytes.data(), bytes.size());
}

Secret Secret::random() {
    start_sodium();
    Secret secret;
    randombytes_buf(secret.data(), secret.size());
    return secret;
}

Bytes joined(Parts parts) {
    Bytes bytes;
    for (const ByteSpan part : parts) {
        append(bytes, part);
    }
    return bytes;
}

void append(Bytes& bytes, ByteSpan more) {
    const std::size_t start = bytes.size();
    bytes.resize(start + more.size());
    std::ranges::copy(more, std::span(bytes).subspan(start).begin());
}

void append_hex(std::string& text, ByteSpan bytes) {
    const std::size_t start = text.size();
    const std::size_t digits = 2 * bytes.size();
    text.resize(start + digits);
    sodium_bin2hex(&text[start], digits + 1, readable(bytes), bytes.size());
}

Secret hash_of(std::string_view label, Parts parts) {
    Secret hash;
    crypto_generichash_state state;
    crypto_generichash_init(&state, nullptr, 0, hash.size());
    const auto add = [&state](ByteSpan part) {
        const auto size = little_endian(static_cast<std::uint32_t>(part.size()));
        crypto_generichash_update(&state, readable(size), size.size());
        crypto_generichash_update(&state, readable(part), part.size());
    };
    add(bytes_in(label));
    std::ranges::for_each(parts, add);
    crypto_generichash_final(&state, writable(hash), hash.size());
    sodium_memzero(&state, sizeof(state));
    return hash;
}

Digest digest_of(std::string_view label, Parts parts) {
    return array_of<Digest>(ByteSpan(hash_of(label, parts)).first(sizeof(Digest)));
}

ExchangePair::ExchangePair(const Secret& from) : secret(from) {
    crypto_scalarmult_base(writable(key), readable(secret));
}

std::optional<Secret> ExchangePair::agree(const PublicKey& other) const {
    Secret shared;
    if (crypto_scalarmult(writable(shared), readable(secret), readable(other)) != 0) {
        return std::nullopt;
    }
    return shared;
}

SigningPair::SigningPair(const Secret& from) : seed(from) {
    std::array<std::byte, crypto_sign_SECRETKEYBYTES> expanded{};
    const WipeOnExit wiped(expanded);
    crypto_sign_seed_keypair(writable(key), writable(expanded), readable(seed));
}

Signature SigningPair::sign(const Secret& hash) const {
    // libsodium's secret key is the seed and then the public key.
    std::array<std::byte, crypto_sign_SECRETKEYBYTES> expanded{};
    const WipeOnExit wiped(expanded);
    std::ranges::copy(key, std::ranges::copy(seed, expanded.begin()).out);
    Signature signature{};
    crypto_sign_detached(writable(signature), nullptr, readable(hash), hash.size(),
                         readable(expanded));
    return signature;
}

bool is_signed(const Secret& hash, ByteSpan signature, const PublicKey& signer) {
    return signature.size() == sizeof(Signature) &&
           crypto_sign_verify_detached(readable(signature), readable(hash), hash.size(),
                                       readable(signer)) == 0;
}

bool has_aes_hardware() {
    start_sodium();
    return crypto_aead_aes256gcm_is_available() != 0;
}

Aead::Aead(Algorithm algorithm, const Secret& key)
    : key_(key), aes_(algorithm == Algorithm::Aes256Gcm ? AesGcm::make(key) : nullptr) {}

void Aead::seal(Nonce nonce, ByteSpan associated, std::span<std::byte> text) const {
    assert(text.size() >= tag_size);
    const auto bytes = nonce_bytes(nonce);
    const std::size_t size = text.size() - tag_size;
    if (aes_) {
        aes_->seal(bytes, associated, text);
    } else {
        crypto_aead_chacha20poly1305_ietf_encrypt(writable(text), nullptr, readable(text), size,
                                                  readable(associated), associated.size(), nullptr,
                                                  readable(bytes), readable(key_));
    }
}

bool Aead::open(Nonce nonce, ByteSpan associated, ByteSpan sealed,
                std::span<std::byte> plain) const {
    assert(plain.size() + tag_size == sealed.size());
    const auto bytes = nonce_bytes(nonce);
    if (aes_) {
        return aes_->open(bytes, associated, sealed, plain);
    }
    return crypto_aead_chacha20poly1305_ietf_decrypt(
               writable(plain), nullptr, nullptr, readable(sealed), sealed.size(),
               readable(associated), associated.size(), readable(bytes), readable(key_)) == 0;
}

} // namespace taut::secure
