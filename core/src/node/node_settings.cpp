#include "node/node_settings.h"

#include <stdexcept>

#include "base/setting_table.h"
#include "wire/gossip_packet.h"

namespace taut::detail {
namespace {

void check_range(const char* what, std::size_t value, std::size_t least, std::size_t most) {
    if (value < least || value > most) {
        throw std::invalid_argument(std::string("taut: ") + what + " must be " +
                                    std::to_string(least) + " to " + std::to_string(most) +
                                    ", not " + std::to_string(value));
    }
}

} // namespace

Settings checked_settings(const NodeConfig& config, const UdpTransport& transport) {
    check_range("the bytes in a node's name", config.name.size(), 1, max_name_size);
    check_metadata(config.metadata);
    check_total_rate(config.max_total_rate);
    check_settings(config.swim);
    check_range("relay.queue", config.relay.queue, 2048, std::size_t{1} << 30);
    if (config.relay.max_rate && *config.relay.max_rate < 1000) {
        throw std::invalid_argument("taut: relay.max_rate must be at least 1000 bits a second");
    }
    Settings settings(config.session, transport);
    if (config.advertise) {
        check_address("advertise", *config.advertise);
        settings.perimeter.require("the advertised address", *config.advertise);
    }
    check_range("the max_datagram of a node and its transport", settings.max_datagram,
                membership::min_gossip_datagram, 65'507);
    return settings;
}

void check_total_rate(std::optional<std::uint64_t> rate) {
    if (rate && *rate < 1000) {
        throw std::invalid_argument("taut: max_total_rate must be at least 1000 bit/s, not " +
                                    std::to_string(*rate));
    }
}

void check_metadata(std::string_view metadata) {
    check_range("the bytes of metadata", metadata.size(), 0, max_metadata_size);
}

void check_address(const char* what, const Endpoint& address) {
    if (address.port() == 0 || address.is_wildcard()) {
        throw std::invalid_argument(std::string("taut: ") + what +
                                    " needs an address and a port, not " + address.to_string());
    }
}

} // namespace taut::detail
