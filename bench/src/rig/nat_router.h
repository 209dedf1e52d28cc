#pragma once

#include "rig/host.h"

namespace taut::bench {

/// Makes a host of a `Switchboard` a home router, by nftables: it gives each conversation of the
/// host behind it a random outside port, and lets in only the answers.
class NatRouter {
public:
    /// `router` must outlive it.
    explicit NatRouter(const Host& router);

    const Host& inside() const { return inside_; }

    /// Forgets every mapping, so that the next datagrams leave from new ports.
    void change_ports();

    void change_address(std::uint32_t ipv4);

private:
    const Host& router_;
    Host inside_;
    int zone_ = 0;
};

} // namespace taut::bench
