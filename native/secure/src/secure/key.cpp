#include <algorithm>

#include "secure/envelope.h"
#include "secure/key_text.h"
#include "secure/libsodium.h"

namespace taut {

Key Key::generate() {
    return Key(secure::Secret::random());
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
    secure::append_hex(text, secure::Keyring::id_of(*this));
    return text;
}

std::string Key::to_string() const {
    std::string text(secure::key_label);
    text.append(secure::key_version).append(":").append(id()).append(":");
    secure::append_hex(text, secret_);
    return text;
}

} // namespace taut
