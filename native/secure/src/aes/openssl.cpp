#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include <stdexcept>
#include <string_view>

#include "secure/aes_gcm.h"
#include "secure/libsodium.h"
#include "secure/primitives.h"

namespace taut::secure {
namespace {

void require(bool found) {
    if (!found) {
        throw std::runtime_error("taut: OpenSSL gives no AES-256-GCM");
    }
}

/// The functions of provider-cipher(7) behind the cipher that OpenSSL's configuration chooses.
/// EVP looks up the nonce's length by name for every packet, a fifth of the cost of sealing it.
class Cipher {
    // Never freed, which keeps its provider loaded for a `Session` that is a global.
    const EVP_CIPHER* cipher_ = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
    const OSSL_ALGORITHM* algorithm_ = find_algorithm();

    const OSSL_ALGORITHM* find_algorithm() const {
        require(cipher_ != nullptr);
        int transient = 0;
        for (const OSSL_ALGORITHM* each = OSSL_PROVIDER_query_operation(
                 EVP_CIPHER_get0_provider(cipher_), OSSL_OP_CIPHER, &transient);
             ; ++each) {
            require(each != nullptr && each->algorithm_names != nullptr);
            const std::string_view names = each->algorithm_names;
            if (names.substr(0, names.find(':')) == EVP_CIPHER_get0_name(cipher_)) {
                return each;
            }
        }
    }

    const OSSL_DISPATCH* find(int id) const {
        const OSSL_DISPATCH* each = algorithm_->implementation;
        for (; each->function_id != id; ++each) {
            require(each->function_id != 0);
        }
        return each;
    }

public:
    void* new_context() const {
        return OSSL_FUNC_cipher_newctx(find(OSSL_FUNC_CIPHER_NEWCTX))(
            OSSL_PROVIDER_get0_provider_ctx(EVP_CIPHER_get0_provider(cipher_)));
    }

    OSSL_FUNC_cipher_freectx_fn* free_context =
        OSSL_FUNC_cipher_freectx(find(OSSL_FUNC_CIPHER_FREECTX));
    OSSL_FUNC_cipher_encrypt_init_fn* begin_sealing =
        OSSL_FUNC_cipher_encrypt_init(find(OSSL_FUNC_CIPHER_ENCRYPT_INIT));
    OSSL_FUNC_cipher_decrypt_init_fn* begin_opening =
        OSSL_FUNC_cipher_decrypt_init(find(OSSL_FUNC_CIPHER_DECRYPT_INIT));
    OSSL_FUNC_cipher_update_fn* update = OSSL_FUNC_cipher_update(find(OSSL_FUNC_CIPHER_UPDATE));
    OSSL_FUNC_cipher_final_fn* finish = OSSL_FUNC_cipher_final(find(OSSL_FUNC_CIPHER_FINAL));
    OSSL_FUNC_cipher_get_ctx_params_fn* get =
        OSSL_FUNC_cipher_get_ctx_params(find(OSSL_FUNC_CIPHER_GET_CTX_PARAMS));
};

using TagParameters = std::array<OSSL_PARAM, 2>;

TagParameters naming(std::span<std::byte> tag) {
    return {OSSL_PARAM_construct_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag.data(), tag.size()),
            OSSL_PARAM_construct_end()};
}

class OpenSslGcm final : public AesGcm {
public:
    OpenSslGcm(const Cipher& cipher, ByteSpan key)
        : cipher_(cipher), context_(cipher.new_context(), cipher.free_context) {
        require(context_ && cipher_.begin_sealing(context_.get(), readable(key), key.size(),
                                                  nullptr, 0, nullptr) == 1);
    }

    void seal(ByteSpan nonce, ByteSpan associated, std::span<std::byte> text) override {
        const std::span<std::byte> plain = text.first(text.size() - tag_size);
        if (cipher_.begin_sealing(context_.get(), nullptr, 0, readable(nonce), nonce.size(),
                                  nullptr) != 1 ||
            !run(associated, plain, plain) ||
            cipher_.get(context_.get(), naming(text.last(tag_size)).data()) != 1) {
            wipe(text); // It must not leave in the clear.
        }
    }

    bool open(ByteSpan nonce, ByteSpan associated, ByteSpan sealed,
              std::span<std::byte> plain) override {
        auto tag = array_of<std::array<std::byte, tag_size>>(sealed.last(tag_size));
        return cipher_.begin_opening(context_.get(), nullptr, 0, readable(nonce), nonce.size(),
                                     naming(tag).data()) == 1 &&
               run(associated, sealed.first(plain.size()), plain);
    }

private:
    bool update(unsigned char* out, ByteSpan in) {
        std::size_t written = 0;
        return in.empty() || cipher_.update(context_.get(), out, &written, in.size(), readable(in),
                                            in.size()) == 1;
    }

    bool run(ByteSpan associated, ByteSpan in, std::span<std::byte> out) {
        std::array<unsigned char, EVP_MAX_BLOCK_LENGTH> nothing{};
        std::size_t written = 0;
        return update(nullptr, associated) && update(writable(out), in) &&
               cipher_.finish(context_.get(), nothing.data(), &written, nothing.size()) == 1;
    }

    const Cipher& cipher_;
    /// Freeing it wipes the key.
    std::unique_ptr<void, OSSL_FUNC_cipher_freectx_fn*> context_;
};

} // namespace

std::unique_ptr<AesGcm> AesGcm::make(ByteSpan key) {
    // Or OpenSSL would shut down at exit, before a `Session` that is a global.
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
    static const Cipher cipher;
    return std::make_unique<OpenSslGcm>(cipher, key);
}

} // namespace taut::secure
