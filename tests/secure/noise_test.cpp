// Against dissononce, whose output noise_vectors.py has stored.

#include "secure/noise.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "support.h"

namespace taut::test {
namespace {

using secure::Noise;

secure::Secret counting_secret(unsigned first) {
    secure::Secret secret;
    std::ranges::generate(secret, [&] { return static_cast<std::byte>(first++); });
    return secret;
}

Noise noise_side(const std::string& pattern, Noise::Role role) {
    const unsigned offset = role == Noise::Role::Initiator ? 0 : 1;
    const secure::Secret ephemeral = counting_secret(1 + offset);
    return pattern == "IX"
               ? Noise::ix(role, bytes_of("prologue"),
                           secure::ExchangePair(counting_secret(3 + offset)), ephemeral)
               : Noise::nn_psk0(role, bytes_of("prologue"), counting_secret(5), ephemeral);
}

Bytes noise_message(Noise& noise, std::string_view payload) {
    Bytes message;
    EXPECT_TRUE(noise.write_keys(message));
    noise.write_payload(bytes_of(payload), message);
    return message;
}

Bytes first_transport_message(const secure::Secret& key, std::string_view text) {
    Bytes message = secure::joined({bytes_of(text), Bytes(secure::tag_size)});
    secure::Aead(secure::Algorithm::ChaCha20Poly1305, key).seal({}, {}, message);
    return message;
}

TEST(Noise, AgreesWithAnIndependentImplementation) {
    std::ifstream stored(TAUT_STORED_KEYS "/noise_vectors.txt");
    for (const std::string pattern : {"NNpsk0", "IX"}) {
        Noise caller = noise_side(pattern, Noise::Role::Initiator);
        Noise callee = noise_side(pattern, Noise::Role::Responder);
        const Bytes hello = noise_message(caller, "hello");
        EXPECT_EQ(text_of(callee.read(hello).value()), "hello");
        const Bytes welcome = noise_message(callee, "welcome");
        EXPECT_EQ(text_of(caller.read(welcome).value()), "welcome");

        std::string ours = pattern;
        const auto add = [&ours](ByteSpan field) { secure::append_hex(ours += ' ', field); };
        add(hello);
        add(welcome);
        add(caller.handshake_hash());
        add(first_transport_message(Noise::split(caller.chaining_key()).first, "out"));
        add(first_transport_message(Noise::split(callee.chaining_key()).second, "back"));
        add(Noise::rekey(counting_secret(5)));
        std::string theirs;
        ASSERT_TRUE(std::getline(stored, theirs));
        EXPECT_EQ(ours, theirs);
    }
}

TEST(Noise, RefusesAKeyThatWouldMakeTheSecretPublic) {
    Noise callee = noise_side("IX", Noise::Role::Responder);
    ASSERT_TRUE(callee.read(Bytes(64)));
    Bytes message;
    EXPECT_FALSE(callee.write_keys(message));
}

} // namespace
} // namespace taut::test
