#include "routing/relay.h"

#include "taut/membership_observer.h"

namespace taut::routing {
namespace {

using namespace std::chrono_literals;

/// Lets a timer that fires late catch up.
constexpr Duration burst_under_cap = 2ms;

/// Under a cap, a longer queue than a tenth of a second would add delay to data and nothing else.
/// Probes come in bursts, and each that is dropped draws several more, so they may wait longer.
constexpr Duration longest_wait_of_data = 100ms;
constexpr Duration longest_wait_of_probes = membership::longest_wait_in_relay;

std::size_t capacity_at(std::uint64_t rate, Duration wait, std::size_t most,
                        std::size_t max_datagram) {
    const std::uint64_t useful = rate / 8 / static_cast<std::uint64_t>(1s / wait);
    return static_cast<std::size_t>(
        std::min<std::uint64_t>(most, std::max<std::uint64_t>(useful, 3 * max_datagram)));
}

/// News is left out. If it crowded out probes, the suspicions that follow would make more of it.
bool is_probe(ByteSpan packet) {
    const wire::PacketType type = wire::type_of(wire::first_of(packet));
    const bool is_news = type == wire::PacketType::Gossip && packet.size() > 1 &&
                         packet[1] == static_cast<std::byte>(GossipKind::News);
    return type >= wire::PacketType::Gossip && !is_news;
}

} // namespace

Relay::Relay(const RelayConfig& config, const detail::Settings& settings, membership::Context& mesh,
             const detail::Uplink::Share& uplink)
    : config_(config), settings_(settings), mesh_(mesh), uplink_(uplink), control_(0), data_(0) {}

bool Relay::is_behind(Time now) const {
    return (!control_.empty() && now - no_probe_waited_ > longest_wait_of_data) ||
           is_over_total_cap(now);
}

bool Relay::is_over_total_cap(Time now) const {
    return uplink_.is_capping(now + longest_wait_of_data);
}

/// Sized for the tighter of this relay's cap and its part of the node's, which may change.
ParcelQueue& Relay::queue_for(ByteSpan packet) {
    const std::uint64_t rate = std::min(config_.max_rate.value_or(UINT64_MAX), uplink_.most_rate());
    const std::size_t quarter = config_.queue / 4;
    if (is_probe(packet)) {
        control_.set_capacity(
            capacity_at(rate, longest_wait_of_probes, quarter, settings_.max_datagram));
        return control_;
    }
    data_.set_capacity(
        capacity_at(rate, longest_wait_of_data, 3 * quarter, settings_.max_datagram));
    return data_;
}

void Relay::forward(Time now, wire::RouteHeader header, ByteSpan packet) {
    assert(!header.has_arrived() && header.next_hop() == mesh_.self().life);
    ++header.passed;
    no_probe_waited_ = control_.empty() ? now : no_probe_waited_;
    // The address comes from this node's own table, so nobody can aim a datagram at an outsider.
    const membership::Entry* const next = mesh_.table.find(header.next_hop());
    const std::size_t size = wire::route_header_size(header.via.size()) + packet.size();
    std::span<std::byte> room;
    if (config_.enabled && next != nullptr && next->member.live() &&
        size + wire::checksum_size <= settings_.max_datagram) {
        room = queue_for(packet).push(next->direct_route(), size);
    }
    if (room.empty()) {
        ++mesh_.stats.relay_dropped;
        return;
    }
    wire::Writer out(room);
    wire::write_header(out, header);
    out.bytes(packet);
}

std::optional<Outgoing> Relay::write_packet(Time now, std::span<std::byte> body) {
    capped_ = !empty() && now < next_at_;
    if (!has_work()) {
        return std::nullopt;
    }
    // Probes go first, but leave half to data that waits.
    const bool compete = !control_.empty() && !data_.empty();
    const bool takes_probe = compete ? probes_ahead_ <= 0 : data_.empty();
    const Outgoing outgoing = (takes_probe ? control_ : data_).pop(body);
    const auto size = static_cast<std::ptrdiff_t>(outgoing.size);
    probes_ahead_ = compete ? probes_ahead_ + (takes_probe ? size : -size) : 0;
    const std::size_t datagram = outgoing.size + wire::checksum_size;
    ++mesh_.stats.packets_relayed;
    mesh_.stats.bytes_relayed += datagram;
    if (config_.max_rate) {
        const std::uint64_t bits =
            std::uint64_t{8} * (datagram + settings_.transport_overhead + settings_.envelope_extra);
        next_at_ = detail::later(next_at_, now - burst_under_cap) +
                   Duration(static_cast<std::int64_t>(bits * 1'000'000'000 / *config_.max_rate));
    }
    return outgoing;
}

} // namespace taut::routing
