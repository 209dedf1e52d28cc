#include "audit.h"

namespace taut::mesh {
namespace {

/// Traffic resumes within a second, unless long delays have stretched the RTO, or it has to
/// find that its path has narrowed.
Duration time_to_resume(const World& world, const Flow& flow) {
    const Duration usual = std::max<Duration>(1s, 4 * flow.longest_rto);
    return world.obstacles.any_narrowed() ? 3 * usual : usual;
}

/// Since when nothing has stood between the sender and an answer; `never` if something does.
Time reachable_since(const World& world, const Flow& flow) {
    if (!flow.to->running() || !flow.reverse->knows(world.now())) {
        return never;
    }
    return std::max(world.troubled_until(*flow.from, *flow.to), flow.reverse->known_since);
}

void check_buffers(World& world, const Flow& flow, const Stats& stats) {
    constexpr std::uint64_t membership_packets = 4;
    constexpr std::uint64_t size_probes = 14; // With their witnesses.
    constexpr std::uint64_t membership_bytes = 50'000;
    const Config& config = flow.from->config.session;
    // While nothing is acked, an adaptive sender adds bare probes, and does not resend.
    const bool probing =
        config.congestion == Congestion::Adaptive &&
        (!flow.to->running() || world.troubled_until(*flow.from, *flow.to) + 2s >= world.now() ||
         !flow.reverse->knows(world.now()) || flow.reverse->known_since + 2s >= world.now());
    world.require(probing || stats.packets_in_flight <=
                                 config.window_pkts + membership_packets + size_probes,
                  "4 window", *flow.from, " has ", stats.packets_in_flight,
                  " packets in flight to ", *flow.to);
    if (config.receive_buffer) {
        // Whole, fragmented and class 0 messages each have a buffer, and each takes any message.
        const std::uint64_t most = 3 * (*config.receive_buffer + message_charge) +
                                   2 * config.max_message + config.max_datagram + membership_bytes;
        world.require(stats.receive_buffered <= most, "4 receive buffer", *flow.from, " holds ",
                      stats.receive_buffered, " bytes from ", *flow.to);
    }
}

void check_acceptance(World& world, Flow& flow) {
    if (const Record* const record = std::exchange(flow.beyond_limit, nullptr)) {
        world.require(flow.timed_out_at == record->sent_at || flow.connected_at == record->sent_at,
                      "4 send buffer", *record, " was accepted beyond the limit");
    }
}

void check_counters(World& world, const Flow& flow, const Stats& stats) {
    const Stats& counted = flow.counted;
    world.require(stats.messages_sent == counted.messages_sent &&
                      stats.messages_received == counted.messages_received &&
                      stats.messages_delivered == counted.messages_delivered &&
                      stats.messages_dropped == counted.messages_dropped &&
                      stats.messages_unknown == counted.messages_unknown,
                  "8 message counters", *flow.from, " about ", *flow.to);
    world.require(stats.spurious_losses <= stats.packets_sent &&
                      stats.packets_lost + stats.packets_in_flight <= stats.packets_sent &&
                      stats.retransmits + stats.repair_sent <= stats.packets_sent &&
                      stats.packets_duplicate <= stats.packets_received && stats.loss >= 0 &&
                      stats.loss <= 1,
                  "8 packet counters", *flow.from, " about ", *flow.to);
    // No datagram is under way for a minute, so more can only come of a wrapped clock.
    world.require(stats.min_rtt >= 0s && stats.srtt >= 0s && stats.srtt < 1min, "8 round trip",
                  *flow.from, " measures ", stats.srtt, " to ", *flow.to);
}

void read_stats(World& world, Flow& flow) {
    const Stats stats = flow.stats();
    check_buffers(world, flow, stats);
    if (!flow.severed(world.now()) && flow.from->running() && flow.to->left_at == never) {
        check_counters(world, flow, stats);
    }
    flow.longest_rto = std::max(flow.longest_rto, stats.rto);
    if (stats.send_buffered == 0 && stats.packets_in_flight == 0 && flow.unsettled == 0) {
        flow.backlog = 0;
        for (auto& [number, channel] : flow.channels) {
            channel.unreliable_buffered = 0;
            channel.unreliable_since = never;
        }
    }
}

void check_progress(World& world, Flow& flow) {
    const Time now = world.now();
    const Time reachable = reachable_since(world, flow);
    if (reachable == never || now - reachable < time_to_resume(world, flow)) {
        return;
    }
    flow.calm_at = now;
    if (flow.owed > 0 && flow.to->deaf_until != never) {
        const Time since = std::max({reachable, flow.progress_at, flow.to->deaf_until});
        world.require(now - since <= time_to_resume(world, flow) + time_to_carry(world, flow),
                      "5 stall", *flow.from, " has delivered nothing to ", *flow.to, " since ",
                      since, ", limit ", static_cast<int>(flow.stats().limit));
    }
}

void check_patience(World& world, const Flow& flow) {
    if (flow.owed == 0 || flow.to->exists()) {
        return;
    }
    const Time since =
        std::max({flow.progress_at, flow.to->ended_at, world.troubled_until(*flow.from, *flow.to)});
    world.require(world.now() - since <=
                      flow.from->config.session.peer_timeout + time_to_resume(world, flow),
                  "5 no timeout", *flow.from, " has waited for ", *flow.to, " since ", since);
}

} // namespace

Duration time_to_carry(const World& world, const Flow& flow) {
    constexpr std::int64_t least_per_packet = 400;
    const Config& config = flow.from->config.session;
    const auto bytes = static_cast<std::int64_t>(flow.backlog);
    const auto window = static_cast<std::int64_t>(config.window_pkts);
    Duration time = 2 * (world.round_trip() + 1ms) * bytes / (least_per_packet * window);
    if (const std::optional<std::uint64_t> rate = flow.from->least_rate) {
        // Repair shares the cap, and a long datagram is paid for after it goes.
        const auto sent = static_cast<double>(flow.backlog + config.max_datagram);
        const double bits = 8 * sent * (2 + config.redundancy);
        time += Duration(static_cast<std::int64_t>(1e9 * bits / double(*rate)));
    }
    if (world.relays_may_be_capped()) {
        time += 1us * (bytes * 32'000'000 / std::int64_t{least_cap}); // Others share it.
    }
    return time;
}

void audit(World& world, Flow& flow) {
    if (flow.knows(world.now())) {
        read_stats(world, flow);
    }
    check_acceptance(world, flow);
    check_progress(world, flow);
    check_patience(world, flow);
}

void audit_timeout(World& world, const Flow& flow) {
    const Duration patience = flow.from->config.session.peer_timeout;
    world.require(world.now() - flow.calm_at >= patience - time_to_resume(world, flow),
                  "5 early timeout", *flow.from, " gave up on ", *flow.to,
                  ", which could answer at ", flow.calm_at);
}

} // namespace taut::mesh
