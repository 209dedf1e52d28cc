#include "keys/keyed_socket.h"

namespace taut::tools {

KeyedSocket::KeyedSocket(Endpoint local, std::string_view cluster,
                         const std::optional<std::string>& key_file)
    : udp_(local), watch_(udp_, cluster), key_file_(key_file.value_or("")) {
    if (key_file) {
        sealing_ = seal_with(*key_file, watch_);
        watch_.expect(sealing_->key_ids());
    }
}

void KeyedSocket::reload_keys() {
    sealing_->reload();
    watch_.expect(sealing_->key_ids());
}

void KeyedSocket::on_mismatch(std::function<void(const KeyMismatch&)> handler) {
    watch_.on_mismatch = std::move(handler);
}

std::string KeyedSocket::explain(const KeyMismatch& mismatch) const {
    if (!mismatch.key_id) {
        return "sends without a key: give it a --key-file with " + needed_of_peer();
    }
    return "seals with key " + *mismatch.key_id +
           (sealing_ ? ", which is not among the keys read from " + key_file_
                     : ", and this end has no --key-file");
}

std::string KeyedSocket::needed_of_peer() const {
    return sealing_ ? "key " + sealing_->key_ids().front() : "no --key-file";
}

} // namespace taut::tools
