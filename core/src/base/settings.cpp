#include "base/settings.h"

#include <algorithm>
#include <stdexcept>

#include "base/setting_table.h"
#include "taut/cipher.h"

namespace taut::detail {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t gibibyte = std::size_t{1} << 30;

/// A hole keeps about four round trips of messages buffered at heavy loss.
std::size_t buffer_for(std::size_t window, std::size_t datagram, std::size_t most) {
    const std::uint64_t bytes = mebibyte + std::uint64_t{6} * window * datagram;
    return static_cast<std::size_t>(std::min<std::uint64_t>(bytes, most));
}

std::size_t most_buffer(const Config& config, std::size_t datagram) {
    const bool fixed = config.congestion == Congestion::Fixed;
    return buffer_for(config.window_pkts, datagram, fixed ? gibibyte : 64 * mebibyte);
}

std::size_t least_buffer(const Config& config, std::size_t datagram) {
    const std::size_t most = most_buffer(config, datagram);
    return config.congestion == Congestion::Fixed ? most : buffer_for(64, datagram, most);
}

/// What sealing adds to a connection's packet, which has no checksum.
constexpr std::size_t seal_growth = seal_size - 4;

/// With more, a path of the smallest size would have no room for a sealed Opening.
constexpr std::size_t most_sealed_overhead = 200;

void make_room_for_seals(Settings& settings, const Sealing& sealing, std::size_t carried) {
    if (sealing.direct) {
        settings.envelope_extra =
            static_cast<std::uint8_t>(sealing.cipher->envelope_overhead() - seal_growth);
        settings.transport_overhead -= settings.envelope_extra;
    } else {
        settings.max_datagram = std::min(settings.max_datagram, carried - seal_growth);
        settings.transport_overhead += seal_growth;
    }
    if (const std::size_t least = sealing.cipher->least_datagram(); settings.max_datagram < least) {
        throw std::invalid_argument("taut: the sealed handshake needs a max_datagram of " +
                                    std::to_string(least) + " bytes, not " +
                                    std::to_string(settings.max_datagram));
    }
    if (settings.transport_overhead > most_sealed_overhead) {
        throw std::invalid_argument(
            "taut: a sealed transport's overhead must be 200 bytes at most");
    }
}

} // namespace

Settings::Settings(const Config& config, const UdpTransport& transport)
    : window(config.window_pkts), congestion(config.congestion), rto_floor(config.rto_floor),
      peer_timeout(config.peer_timeout), cluster(config.cluster), redundancy(config.redundancy),
      max_message(config.max_message),
      max_datagram(std::min(config.max_datagram, transport.max_datagram())),
      send_buffer(config.send_buffer.value_or(least_buffer(config, max_datagram))),
      receive_buffer(config.receive_buffer.value_or(least_buffer(config, max_datagram))),
      most_send_buffer(config.send_buffer.value_or(most_buffer(config, max_datagram))),
      most_receive_buffer(config.receive_buffer.value_or(most_buffer(config, max_datagram))),
      max_rate(config.max_rate), priorities(config.priorities),
      top_priority(std::ranges::max(priorities)), perimeter(transport.medium(), config),
      transport_overhead(transport.overhead()) {
    check_settings(config);
    if (transport.max_datagram() < least_max_datagram) {
        throw std::invalid_argument(
            "taut: the transport must carry datagrams of 128 bytes or more");
    }
    if (const Sealing sealing = Sealing::of(transport); sealing.cipher != nullptr) {
        make_room_for_seals(*this, sealing, transport.max_datagram());
    }
}

void Settings::set_max_rate(std::optional<std::uint64_t> rate) {
    check_settings(Config{.max_rate = rate});
    max_rate = rate;
}

void Settings::set_priority(unsigned channel, unsigned priority) {
    if (channel >= channel_count) {
        throw std::invalid_argument("taut: a channel must be 0 to 15, not " +
                                    std::to_string(channel));
    }
    if (priority > highest_priority) {
        throw std::invalid_argument("taut: a priority must be 0 to 7, not " +
                                    std::to_string(priority));
    }
    priorities[channel] = static_cast<std::uint8_t>(priority);
    top_priority = std::ranges::max(priorities);
}

} // namespace taut::detail
