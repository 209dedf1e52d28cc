// Whichever library a build takes AES-GCM from, it must talk to a build with the other.

#include <gtest/gtest.h>

#include "secure/libsodium.h"
#include "secure/primitives.h"
#include "support.h"

namespace taut::test {
namespace {

using secure::readable;

TEST(AesGcm, AgreesWithLibsodiumAndRefusesAnyChange) {
    if (!secure::has_aes_hardware()) {
        GTEST_SKIP() << "needs AES in hardware";
    }
    const secure::Secret key = secure::Secret::random();
    const secure::Aead cipher(secure::Algorithm::Aes256Gcm, key);
    const Bytes header = from_hex("c4 44332211 05 05");
    const Bytes nonce = from_hex("01020000 0500000000000000");
    for (const std::size_t size : {0, 1, 16, 127, 1036, 1280, 1297, 4200}) {
        const Bytes plain(size, std::byte{7});
        Bytes sealed = plain;
        sealed.resize(size + secure::tag_size);
        Bytes expected = sealed;
        crypto_aead_aes256gcm_encrypt(secure::writable(expected), nullptr, readable(expected), size,
                                      readable(header), header.size(), nullptr, readable(nonce),
                                      readable(key));
        cipher.seal({5, 0x201}, header, sealed);
        EXPECT_EQ(sealed, expected);

        Bytes opened(size);
        for (std::byte& byte : sealed) {
            byte ^= std::byte{1};
            EXPECT_FALSE(cipher.open({5, 0x201}, header, sealed, opened));
            byte ^= std::byte{1};
        }
        EXPECT_FALSE(cipher.open({6, 0x201}, header, sealed, opened));
        EXPECT_FALSE(cipher.open({5, 0x201}, nonce, sealed, opened));
        EXPECT_TRUE(cipher.open({5, 0x201}, header, sealed, opened));
        EXPECT_EQ(opened, plain);
    }
}

} // namespace
} // namespace taut::test
