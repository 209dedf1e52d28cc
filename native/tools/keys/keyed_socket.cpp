#include "keys/keyed_socket.h"

#include <stdexcept>

namespace taut::tools {

KeyedSocket::KeyedSocket(Endpoint local, std::string_view cluster, const Protection& protection)
    : udp_(local), watch_(udp_, cluster), key_file_(protection.key_file.value_or("")),
      allow_plaintext_(protection.allow_plaintext) {
    if (protection.key_file || protection.identity) {
        sealing_ = seal_with(protection, watch_);
        watch_.expect(sealing_->key_ids());
    } else if (!protection.key_log.empty()) {
        throw std::invalid_argument("--key-log needs --key-file or --identity");
    }
}

Endpoint KeyedSocket::permitted(std::string_view flag, const Endpoint& address) const {
    if (!sealing_ && !allow_plaintext_ && !address.is_loopback()) {
        throw std::invalid_argument(std::string(flag) + " " + address.to_string() +
                                    " is not a loopback address: " + ways_beyond_loopback);
    }
    return address;
}

void KeyedSocket::reload_keys() {
    sealing_->reload();
    watch_.expect(sealing_->key_ids());
}

void KeyedSocket::on_mismatch(std::function<void(const KeyMismatch&)> handler) {
    watch_.on_mismatch = std::move(handler);
}

void KeyedSocket::on_refusal(std::function<void(const Refusal&)> handler) {
    if (!sealing_) {
        return;
    }
    watch_.before_recv = [this, tell = std::move(handler)] {
        for (const Refusal& refusal : sealing_->take_refusals()) {
            if (!refusal.from_outsider) { // The watch tells those from noise.
                tell(refusal);
            }
        }
    };
}

std::string KeyedSocket::explain(const KeyMismatch& mismatch) const {
    if (mismatch.has_identity) {
        return "has an identity of fleet " + mismatch.key_id.value_or("") +
               (has_identity() ? ", from another authority than this end's"
                               : ", and this end has no --identity");
    }
    if (has_identity()) {
        return (mismatch.key_id ? "seals with a shared key" : "sends in the clear") +
               (", and this end accepts only an --identity of fleet " +
                sealing_->key_ids().front());
    }
    if (!mismatch.key_id) {
        return "sends without a key: give it a --key-file with " + needed_of_peer();
    }
    return "seals with key " + *mismatch.key_id +
           (sealing_ ? ", which is not among the keys read from " + key_file_
                     : ", and this end has no --key-file");
}

std::string KeyedSocket::needed_of_peer() const {
    if (has_identity()) {
        return "an --identity of fleet " + sealing_->key_ids().front() + " that is not revoked";
    }
    return sealing_ ? "key " + sealing_->key_ids().front() : "no --key-file";
}

} // namespace taut::tools
