#include "secure/noise.h"

#include <algorithm>

#include "secure/libsodium.h"

namespace taut::secure {
namespace {

Secret sha256_of(Parts parts) {
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    for (const ByteSpan part : parts) {
        crypto_hash_sha256_update(&state, readable(part), part.size());
    }
    Secret hash;
    crypto_hash_sha256_final(&state, writable(hash));
    return hash;
}

Secret hmac_of(const Secret& key, Parts parts) {
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, readable(key), key.size());
    for (const ByteSpan part : parts) {
        crypto_auth_hmacsha256_update(&state, readable(part), part.size());
    }
    Secret mac;
    crypto_auth_hmacsha256_final(&state, writable(mac));
    return mac;
}

template <std::size_t count>
std::array<Secret, count> hkdf(const Secret& chaining_key, ByteSpan material) {
    const Secret key = hmac_of(chaining_key, {material});
    std::array<Secret, count> outputs;
    for (std::size_t i = 0; i < count; ++i) {
        const std::array counter{static_cast<std::byte>(i + 1)};
        outputs[i] = hmac_of(key, {i == 0 ? ByteSpan{} : ByteSpan(outputs[i - 1]), counter});
    }
    return outputs;
}

} // namespace

Noise::Noise(Role role, std::string_view protocol, ByteSpan prologue, const Secret& ephemeral)
    : role_(role), e_(ephemeral) {
    if (protocol.size() <= h_.size()) {
        std::ranges::copy(bytes_in(protocol), h_.begin());
    } else {
        h_ = sha256_of({bytes_in(protocol)});
    }
    ck_ = h_;
    mix_hash(prologue);
}

Noise Noise::nn_psk0(Role role, ByteSpan prologue, const Secret& psk, const Secret& ephemeral) {
    Noise noise(role, "Noise_NNpsk0_25519_ChaChaPoly_SHA256", prologue, ephemeral);
    noise.mix_key_and_hash(psk);
    return noise;
}

Noise Noise::ix(Role role, ByteSpan prologue, const ExchangePair& own, const Secret& ephemeral) {
    Noise noise(role, "Noise_IX_25519_ChaChaPoly_SHA256", prologue, ephemeral);
    noise.s_ = own;
    return noise;
}

bool Noise::write_keys(Bytes& message) {
    append(message, e_.key);
    mix_ephemeral(e_.key);
    if (!is_initiator() && (!mix_agreement(e_, re_) || (s_ && !mix_agreement(e_, rs_)))) {
        return false;
    }
    if (s_) {
        write_payload(s_->key, message);
    }
    return is_initiator() || !s_ || mix_agreement(*s_, re_);
}

void Noise::write_payload(ByteSpan payload, Bytes& message) {
    const std::size_t start = message.size();
    append(message, payload);
    if (k_) {
        message.resize(message.size() + tag_size);
        Aead(Algorithm::ChaCha20Poly1305, *k_).seal({n_++}, h_, std::span(message).subspan(start));
    }
    mix_hash(ByteSpan(message).subspan(start));
}

std::optional<Bytes> Noise::read(ByteSpan message) {
    if (message.size() < re_.size()) {
        return std::nullopt;
    }
    re_ = array_of<PublicKey>(message.first(re_.size()));
    message = message.subspan(re_.size());
    mix_ephemeral(re_);
    if (is_initiator() && (!mix_agreement(e_, re_) || (s_ && !mix_agreement(*s_, re_)))) {
        return std::nullopt;
    }
    if (s_ && (!read_static(message) || (is_initiator() && !mix_agreement(e_, rs_)))) {
        return std::nullopt;
    }
    return decrypt_and_hash(message);
}

bool Noise::read_static(ByteSpan& message) {
    const std::size_t size = rs_.size() + (k_ ? tag_size : 0);
    const auto key = message.size() >= size ? decrypt_and_hash(message.first(size)) : std::nullopt;
    if (key) {
        rs_ = array_of<PublicKey>(*key);
        message = message.subspan(size);
    }
    return key.has_value();
}

std::pair<Secret, Secret> Noise::split(const Secret& chaining_key) {
    const auto keys = hkdf<2>(chaining_key, {});
    return {keys[0], keys[1]};
}

Secret Noise::rekey(const Secret& key) {
    std::array<std::byte, sizeof(Secret) + tag_size> zeros{};
    const WipeOnExit wiped(zeros);
    Aead(Algorithm::ChaCha20Poly1305, key).seal({UINT64_MAX}, {}, zeros);
    return array_of<Secret>(ByteSpan(zeros).first(sizeof(Secret)));
}

void Noise::mix_hash(ByteSpan data) {
    h_ = sha256_of({h_, data});
}

void Noise::mix_key(ByteSpan material) {
    const auto outputs = hkdf<2>(ck_, material);
    ck_ = outputs[0];
    k_ = outputs[1];
    n_ = 0;
}

void Noise::mix_key_and_hash(ByteSpan material) {
    const auto outputs = hkdf<3>(ck_, material);
    ck_ = outputs[0];
    mix_hash(outputs[1]);
    k_ = outputs[2];
    n_ = 0;
}

bool Noise::mix_agreement(const ExchangePair& own, const PublicKey& remote) {
    const std::optional<Secret> shared = own.agree(remote);
    if (shared) {
        mix_key(*shared);
    }
    return shared.has_value();
}

void Noise::mix_ephemeral(const PublicKey& key) {
    mix_hash(key);
    if (!s_) {
        mix_key(key); // As a handshake with a pre-shared key must.
    }
}

std::optional<Bytes> Noise::decrypt_and_hash(ByteSpan sealed) {
    Bytes plain(sealed.begin(), sealed.end());
    if (k_) {
        if (sealed.size() < tag_size) {
            return std::nullopt;
        }
        plain.resize(sealed.size() - tag_size);
        if (!Aead(Algorithm::ChaCha20Poly1305, *k_).open({n_++}, h_, sealed, plain)) {
            return std::nullopt;
        }
    }
    mix_hash(sealed);
    return plain;
}

} // namespace taut::secure
