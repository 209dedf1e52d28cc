#include "secure/envelope.h"

#include <algorithm>
#include <cassert>

#include "secure/libsodium.h"
#include "taut/cipher.h"

namespace taut::secure {
namespace {

static_assert(sizeof(Nonce) == crypto_aead_xchacha20poly1305_ietf_NPUBBYTES);
static_assert(tag_size == crypto_aead_xchacha20poly1305_ietf_ABYTES);

/// The id is public, so it and each key are separate derivations from the secret.
enum class Purpose : std::uint8_t { Cipher = 1, Id = 2, Psk = 3, TrafficSalt = 4, Mark = 5 };

Secret derive(ByteSpan secret, Purpose purpose) {
    Secret derived;
    crypto_kdf_derive_from_key(writable(derived), derived.size(),
                               static_cast<std::uint64_t>(purpose), "taut-psk", readable(secret));
    return derived;
}

} // namespace

Keyring::Entry::Entry(const Key& key)
    : id(id_of(key)), cipher(derive(key.secret_, Purpose::Cipher)),
      psk(derive(key.secret_, Purpose::Psk)),
      traffic_salt(derive(key.secret_, Purpose::TrafficSalt)),
      mark(derive(key.secret_, Purpose::Mark)) {}

Keyring::Keyring(std::span<const Key> keys, std::byte marker) : marker_(marker) {
    if (keys.empty() || keys.size() > most_keys) {
        throw std::invalid_argument("taut: a SecureTransport takes 1 to 16 keys");
    }
    entries_ = std::vector<Entry>(keys.begin(), keys.end());
}

KeyId Keyring::id_of(const Key& key) {
    return array_of<KeyId>(ByteSpan(derive(key.secret_, Purpose::Id)).first(sizeof(KeyId)));
}

void Keyring::seal(ByteSpan plain, const Nonce& nonce, std::span<std::byte> sealed) const {
    assert(sealed.size() == plain.size() + overhead);
    const Entry& key = entries_.front();
    sealed.front() = marker_;
    std::ranges::copy(key.id, sealed.begin() + id_offset);
    std::ranges::copy(nonce, sealed.begin() + nonce_offset);
    crypto_aead_xchacha20poly1305_ietf_encrypt(
        writable(sealed.subspan(header_size)), nullptr, readable(plain), plain.size(),
        readable(sealed), nonce_offset, nullptr, readable(nonce), readable(key.cipher));
}

Verdict Keyring::open(ByteSpan sealed, std::span<std::byte> plain) const {
    if (!looks_sealed(sealed)) {
        return detail::looks_unsealed(sealed) ? Verdict::Unsealed : Verdict::Invalid;
    }
    if (sealed.front() != marker_) {
        return Verdict::OtherMode;
    }
    assert(plain.size() >= sealed.size() - overhead);
    const ByteSpan body = sealed.subspan(header_size);
    Verdict refusal = Verdict::UnknownKey;
    for (const Entry& key : entries_) {
        if (!std::ranges::equal(key.id, sealed.subspan(id_offset, key.id.size()))) {
            continue;
        }
        if (crypto_aead_xchacha20poly1305_ietf_decrypt(
                writable(plain), nullptr, nullptr, readable(body), body.size(), readable(sealed),
                nonce_offset, readable(sealed.subspan(nonce_offset)), readable(key.cipher)) == 0) {
            return &key == &entries_.front() ? Verdict::Opened : Verdict::OpenedByOtherKey;
        }
        refusal = Verdict::Invalid; // Unless a later key happens to have the same id.
    }
    return refusal;
}

} // namespace taut::secure
