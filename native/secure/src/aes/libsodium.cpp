#include "secure/libsodium.h"

#include "secure/aes_gcm.h"
#include "secure/primitives.h"

namespace taut::secure {
namespace {

class SodiumGcm final : public AesGcm {
public:
    explicit SodiumGcm(ByteSpan key) { crypto_aead_aes256gcm_beforenm(&state_, readable(key)); }
    ~SodiumGcm() override { sodium_memzero(&state_, sizeof(state_)); }

    void seal(ByteSpan nonce, ByteSpan associated, std::span<std::byte> text) override {
        crypto_aead_aes256gcm_encrypt_afternm(writable(text), nullptr, readable(text),
                                              text.size() - tag_size, readable(associated),
                                              associated.size(), nullptr, readable(nonce), &state_);
    }

    bool open(ByteSpan nonce, ByteSpan associated, ByteSpan sealed,
              std::span<std::byte> plain) override {
        return crypto_aead_aes256gcm_decrypt_afternm(
                   writable(plain), nullptr, nullptr, readable(sealed), sealed.size(),
                   readable(associated), associated.size(), readable(nonce), &state_) == 0;
    }

private:
    crypto_aead_aes256gcm_state state_{};
};

} // namespace

std::unique_ptr<AesGcm> AesGcm::make(ByteSpan key) {
    return std::make_unique<SodiumGcm>(key);
}

} // namespace taut::secure
