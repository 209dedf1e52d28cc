#pragma once

#include <string>
#include <vector>

#include "taut/node.h"
#include "taut/secure.h"
#include "taut/session.h"
#include "taut/udp.h"

namespace taut::bindings {

/// All that it takes to open a session or a node, set by name and from text, for other languages.
/// docs/c.md lists the names.
struct Options {
    /// Throws `std::invalid_argument`, naming the option, and then changes nothing.
    void set(std::string_view name, std::string_view value);

    NodeConfig node;
    std::string bind;
    std::string peer;
    std::vector<std::string> join;
    std::string advertise;
    std::vector<Key> keys;
    std::optional<Identity> identity;
    SecureOptions secure;

private:
    void set_preset(std::string_view value);

    /// Those of membership, which a later preset must not undo.
    std::vector<std::pair<std::string, std::string>> swim_settings_;
};

/// The socket that options describe, sealed if they have keys or an identity.
class Socket {
public:
    explicit Socket(const Options& options);

    UdpTransport& transport() { return sealed_ ? static_cast<UdpTransport&>(*sealed_) : udp_; }

    /// Throws `std::invalid_argument` if it is not.
    SecureTransport& sealed();

    /// What an operator should hear of, such as a peer with another key, since the last call.
    /// `stats` are those of the session or the node.
    std::vector<std::string> take_warnings(const auto& stats) {
        return take_warnings(stats.packets_plaintext > 0, stats.packets_other_version > 0);
    }

private:
    std::vector<std::string> take_warnings(bool saw_plaintext, bool saw_other_version);

    RealUdpTransport udp_;
    std::optional<SecureTransport> sealed_;
    bool told_of_plaintext_ = false;
    bool told_of_other_version_ = false;
};

/// It has begun to join. These resolve names, which may block.
Node open_node(Socket& socket, const Options& options);
Session open_session(Socket& socket, const Options& options);

} // namespace taut::bindings
