#include <algorithm>

#include "secure/envelope.h"
#include "secure/key_text.h"
#include "secure/libsodium.h"

namespace taut {
namespace {

/// Writes in place, so that no copy of a secret is left behind.
void append_hex(std::string& text, ByteSpan bytes) {
    const std::size_t start = text.size();
    const std::size_t digits = 2 * bytes.size();
    text.resize(start + digits);
    sodium_bin2hex(&text[start], digits + 1, secure::readable(bytes), bytes.size());
}

} // namespace

Key Key::generate() {
    secure::start_sodium();
    std::array<std::byte, 32> secret{};
    const secure::WipeOnExit wipe(secret);
    randombytes_buf(secret.data(), secret.size());
    return Key(secret);
}

Key::Key(std::span<const std::byte, 32> secret) {
    secure::start_sodium(); // Nothing is sealed or opened without a key.
    std::ranges::copy(secret, secret_.begin());
}

Key::~Key() {
    sodium_memzero(secret_.data(), secret_.size());
}

std::string Key::id() const {
    std::string text;
    append_hex(text, secure::Keyring::id_of(*this));
    return text;
}

std::string Key::to_string() const {
    std::string text(secure::key_label);
    text.append(secure::key_version).append(":").append(id()).append(":");
    append_hex(text, secret_);
    return text;
}

} // namespace taut
