#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <stdexcept>

#include "secure/aes_gcm.h"
#include "secure/libsodium.h"
#include "secure/primitives.h"

namespace taut::secure {
namespace {

using TagParameters = std::array<OSSL_PARAM, 2>;

TagParameters naming(std::span<std::byte> tag) {
    return {OSSL_PARAM_construct_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag.data(), tag.size()),
            OSSL_PARAM_construct_end()};
}

class OpenSslGcm final : public AesGcm {
public:
    explicit OpenSslGcm(ByteSpan key) {
        if (!context_ || EVP_EncryptInit_ex2(context_.get(), EVP_aes_256_gcm(), readable(key),
                                             nullptr, nullptr) != 1) {
            throw std::runtime_error("taut: OpenSSL gives no AES-256-GCM");
        }
    }

    void seal(ByteSpan nonce, ByteSpan associated, std::span<std::byte> text) override {
        const std::span<std::byte> plain = text.first(text.size() - tag_size);
        if (EVP_EncryptInit_ex2(context_.get(), nullptr, nullptr, readable(nonce), nullptr) != 1 ||
            !run(associated, plain, plain) ||
            EVP_CIPHER_CTX_get_params(context_.get(), naming(text.last(tag_size)).data()) != 1) {
            wipe(text); // It must not leave in the clear.
        }
    }

    bool open(ByteSpan nonce, ByteSpan associated, ByteSpan sealed,
              std::span<std::byte> plain) override {
        auto tag = array_of<std::array<std::byte, tag_size>>(sealed.last(tag_size));
        return EVP_DecryptInit_ex2(context_.get(), nullptr, nullptr, readable(nonce),
                                   naming(tag).data()) == 1 &&
               run(associated, sealed.first(plain.size()), plain);
    }

private:
    bool update(unsigned char* out, ByteSpan in) {
        int written = 0;
        return in.empty() || EVP_CipherUpdate(context_.get(), out, &written, readable(in),
                                              static_cast<int>(in.size())) == 1;
    }

    bool run(ByteSpan associated, ByteSpan in, std::span<std::byte> out) {
        std::array<unsigned char, EVP_MAX_BLOCK_LENGTH> nothing{};
        int written = 0;
        return update(nullptr, associated) && update(writable(out), in) &&
               EVP_CipherFinal_ex(context_.get(), nothing.data(), &written) == 1;
    }

    /// Freeing it wipes the key.
    std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                             EVP_CIPHER_CTX_free};
};

} // namespace

std::unique_ptr<AesGcm> AesGcm::make(ByteSpan key) {
    // Or OpenSSL would shut down at exit, before a `Session` that is a global.
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
    return std::make_unique<OpenSslGcm>(key);
}

} // namespace taut::secure
