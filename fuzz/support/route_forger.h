#pragma once

#include <map>

#include "support/script.h"
#include "wire/routing_packet.h"

namespace taut::fuzz {

/// The lives that a forgery may name, with its sender's and its receiver's among them.
struct Cast {
    wire::Life from = 0;
    wire::Life to = 0;
    std::vector<wire::Life> others;
};

/// Makes the packets of routes, well formed and wrong. Like `Forger`, it watches the traffic, so
/// that a script of zeros answers the receiver's last scout or search.
class RouteForger {
public:
    void watch(ByteSpan body);

    Bytes routing_packet(Script& script, const Cast& cast);

    /// Wraps `packet` as if it had come to its end by relays, or for the receiver to forward.
    static Bytes relayed(Script& script, const Cast& cast, ByteSpan packet);

    /// Cuts `packet` up, perhaps with a part missing, repeated or misnamed.
    static std::vector<Bytes> parts(Script& script, ByteSpan packet);

private:
    /// The latest from one life.
    struct Sent {
        std::uint64_t stamp = 0;
        std::uint64_t round = 0;
        wire::Scout scout;
        std::uint64_t search = 0;
    };

    std::map<wire::Life, Sent> sent_;
};

} // namespace taut::fuzz
