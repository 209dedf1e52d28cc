#include "node_setup.h"

#include "common/resolve.h"

namespace taut::tools {
namespace {

std::string node_name(const NodeOptions& options, const KeyedSocket& socket) {
    std::string issued = socket.sealing() != nullptr ? socket.sealing()->identity_name() : "";
    if (issued.empty()) {
        if (!options.name) {
            throw std::invalid_argument("--name is required (see --help)");
        }
        return *options.name;
    }
    if (options.name && options.name != issued) {
        throw std::invalid_argument("--name is " + *options.name +
                                    ", but the --identity is that of " + issued);
    }
    return issued;
}

} // namespace

NodeConfig node_config(const NodeOptions& options, const KeyedSocket& socket) {
    const Endpoint local = socket.udp().local_endpoint();
    if (!local.is_wildcard()) {
        socket.permitted("--bind", local); // Nobody could ever join it.
    }
    NodeConfig config{.name = node_name(options, socket), .metadata = options.metadata};
    config.session.cluster = options.cluster;
    config.session.allow_plaintext = options.protection.allow_plaintext;
    config.max_total_rate = options.max_rate;
    config.relay.enabled = !options.no_relay;
    config.relay.max_rate = options.relay_rate;
    if (options.preset == "slow-link") {
        config.swim = SwimConfig::slow_link();
    } else if (options.preset == "patient") {
        config.swim = SwimConfig::patient();
    }
    if (options.suspicion_seconds) {
        const std::chrono::duration<double> timeout(*options.suspicion_seconds);
        if (!(timeout.count() >= 0.001 && timeout.count() <= 86'400)) {
            throw std::invalid_argument("--suspicion-timeout must be 0.001 to 86400 seconds");
        }
        config.swim.suspicion_timeout = std::chrono::duration_cast<Duration>(timeout);
    }
    if (!options.advertise.empty()) {
        config.advertise = socket.permitted("--advertise", resolve_peer(options.advertise, local));
    }
    return config;
}

std::vector<Endpoint> resolve_introducers(const NodeOptions& options, const KeyedSocket& socket) {
    const Endpoint local = socket.udp().local_endpoint();
    std::vector<Endpoint> addresses;
    for (const std::string& text : options.join) {
        addresses.push_back(socket.permitted("--join", resolve_peer(text, local)));
        for (const Endpoint& address : resolve_all(text)) {
            if (can_reach(local, address) && !address.is_wildcard()) {
                addresses.push_back(socket.permitted("--join", address));
            }
        }
    }
    return addresses;
}

} // namespace taut::tools
