#include "support/application.h"

#include "base/settings.h"
#include "wire/lane.h"

namespace taut::fuzz {
namespace {

using namespace std::chrono_literals;
using detail::message_charge;
using detail::reserved_capacity;

constexpr std::array<std::byte, 8192> filler{};

/// What the receiver holds for reliable messages at most; unreliable ones have less than this.
std::size_t receive_limit(const Config& config) {
    return 2 * *config.receive_buffer + config.max_message + config.max_datagram +
           2 * message_charge;
}

std::size_t send_limit(const Config& config) {
    return channel_count * std::max(*config.send_buffer, config.max_message + message_charge);
}

} // namespace

Config draw_config(Script& script) {
    Config config;
    config.window_pkts = script.pick<std::size_t>({16, 1, 2, 512});
    config.redundancy = script.pick({0.0, 1.0, 0.1, 16.0});
    config.rto_floor = script.pick<Duration>({25ms, 0ms, 1s});
    config.peer_timeout = script.pick<Duration>({2s, 1ms, 100ms, 30s});
    config.max_message = script.pick<std::size_t>({4096, 0, 100, 8192});
    config.max_datagram = script.pick<std::size_t>({1200, 128, 300, 1500});
    config.send_buffer = script.pick<std::size_t>({8192, 1, 500});
    config.receive_buffer = script.pick<std::size_t>({8192, 1, 500});
    config.max_rate = script.pick<std::optional<std::uint64_t>>({{}, {}, 1000, 1'000'000});
    config.priorities[1] = static_cast<std::uint8_t>(script.below(8));
    config.congestion =
        script.pick({Congestion::Adaptive, Congestion::Adaptive, Congestion::Fixed});
    return config;
}

std::size_t memory_bound(const Config& config) {
    // A lane keeps a 16-byte slot for each message that credit could cover, in a ring that doubles.
    constexpr std::size_t slot = 2 * 16;
    const std::size_t slots =
        2 * (channel_count * receive_limit(config) + reserved_capacity) / message_charge;
    constexpr std::size_t repair_and_acks = std::size_t{512} << 10;
    return 2 * (send_limit(config) + 2 * receive_limit(config) + reserved_capacity) + slots * slot +
           repair_and_acks;
}

std::size_t burst_bound(const Config& config) {
    return static_cast<std::size_t>(double(config.window_pkts + 8) * (2 + config.redundancy));
}

void require_buffers_within(const Stats& stats, const Config& config) {
    require(stats.send_buffered <= send_limit(config) + reserved_capacity,
            "the send buffers stay within their limit");
    require(stats.receive_buffered <= 2 * receive_limit(config) + reserved_capacity,
            "the receive buffers stay within their limit");
    require(stats.loss >= 0 && stats.loss <= 1, "loss is a share");
    require(stats.srtt >= 0s && stats.rttvar >= 0s && stats.rto >= 0s, "no time is negative");
}

Offer draw_offer(Script& script) {
    Offer offer;
    offer.cls = script.pick({Class::ReliableOrdered, Class::ReliableUnordered, Class::Unreliable});
    offer.payload =
        ByteSpan(filler).first(script.pick<std::size_t>({16, 0, 100, 1100, 3000, 8192}));
    offer.options.channel = script.pick<unsigned>({0, 1, 2, 15, 0, 1, 2, wire::reserved_channel});
    offer.options.ttl =
        script.pick<std::optional<Duration>>({{}, {}, 1ns, 8ms, 1s, Duration::max()});
    offer.options.key = script.pick<std::optional<std::uint64_t>>({{}, {}, 1, 2});
    return offer;
}

void Ledger::on_send(Class cls, SendResult result) {
    if (!result) {
        return;
    }
    require(result.id > latest_, "ids rise");
    latest_ = result.id;
    if (cls != Class::Unreliable) {
        waiting_.insert(result.id);
    }
}

void Ledger::on_outcome(MessageId id) {
    require(waiting_.erase(id) == 1, "only a reliable message has an outcome, and only one");
}

} // namespace taut::fuzz
