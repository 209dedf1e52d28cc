#pragma once

#include "keys/key_watch.h"
#include "keys/protection.h"
#include "keys/sealing.h"
#include "taut/udp.h"

namespace taut::tools {

/// What a user can do to go beyond loopback.
inline constexpr const char* ways_beyond_loopback =
    "give every end a --key-file (from `taut keygen`) or an --identity (from `taut ca`), or "
    "--allow-plaintext to let anybody on the network read and forge";

/// A program's socket: sealed if it was given `--key-file` or `--identity`, and able to say what is
/// wrong when a peer was given something else.
class KeyedSocket {
public:
    KeyedSocket(Endpoint local, std::string_view cluster, const Protection& protection);

    UdpTransport& transport() { return sealing_ ? sealing_->transport() : watch_; }
    const RealUdpTransport& udp() const { return udp_; }

    /// Gives `address` back, or throws `std::invalid_argument` if it is beyond loopback and this
    /// socket may not go there. `flag` is the one that named it.
    Endpoint permitted(std::string_view flag, const Endpoint& address) const;

    /// Null with neither.
    const Sealing* sealing() const { return sealing_.get(); }

    /// Needs `sealing`. If it throws, the keys stay as they were.
    void reload_keys();

    /// Called from inside the transport's `recv`, for each such datagram.
    void on_mismatch(std::function<void(const KeyMismatch&)> handler);

    /// Likewise, for whatever else is refused, and has a text of its own.
    void on_refusal(std::function<void(const Refusal&)> handler);

    /// What that peer does wrong, to follow its name in a sentence.
    std::string explain(const KeyMismatch& mismatch) const;

    /// What a peer must have, to follow "with": `key 1a2b3c4d` or `no --key-file`.
    std::string needed_of_peer() const;

private:
    bool has_identity() const { return sealing_ && !sealing_->identity_name().empty(); }

    RealUdpTransport udp_;
    KeyWatch watch_;
    std::string key_file_;
    bool allow_plaintext_;
    std::unique_ptr<Sealing> sealing_;
};

} // namespace taut::tools
