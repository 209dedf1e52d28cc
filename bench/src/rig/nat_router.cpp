#include "rig/nat_router.h"

#include "rig/switchboard.h"

namespace taut::bench {
namespace {

constexpr std::uint32_t inside_address = 0xc0a80002; // 192.168.0.2
constexpr const char* gateway = "192.168.0.1";

constexpr const char* rules = R"(table ip router {
    chain zone { type filter hook prerouting priority raw; }
    chain input { type filter hook input priority filter; policy drop; }
    chain leaving { type nat hook postrouting priority srcnat; masquerade random; }
})";

} // namespace

NatRouter::NatRouter(const Host& router)
    : router_(router), inside_(Host::anonymous(inside_address)) {
    router_.run({"ip", "link", "add", "lan", "type", "veth", "peer", "name", "lan", "netns",
                 inside_.path()});
    const auto bring_up = [](const Host& host, const std::string& address) {
        host.run({"ip", "address", "add", address + "/24", "dev", "lan"});
        host.run({"ip", "link", "set", "lan", "up"});
    };
    bring_up(router_, gateway);
    bring_up(inside_, dotted(inside_address));
    inside_.run({"ip", "route", "add", "default", "via", gateway});
    router_.set_sysctl("net/ipv4/ip_forward", "1");
    router_.run({"nft", rules});
}

/// Connections are tracked apart in each zone, so a new zone knows none.
void NatRouter::change_ports() {
    router_.run({"nft", "flush chain ip router zone; add rule ip router zone ct zone set " +
                            std::to_string(++zone_)});
}

/// The kernel forgets the mappings along with the address.
void NatRouter::change_address(std::uint32_t ipv4) {
    router_.run({"ip", "address", "flush", "dev", device_name});
    router_.run({"ip", "address", "add", dotted(ipv4) + "/16", "dev", device_name});
}

} // namespace taut::bench
