#include "plan.h"

namespace taut::mesh {
namespace {

std::size_t draw_cluster_size(Dice& dice) {
    return dice.chance(0.02) ? 9 + dice.below(12)
                             : dice.pick<std::size_t>({2, 2, 3, 3, 4, 5, 5, 8});
}

Features draw_features(Dice& dice) {
    Features features;
    for (bool* const feature :
         {&features.channels, &features.priorities, &features.fragments, &features.empty_messages,
          &features.ttl, &features.keys, &features.repair, &features.rate_caps,
          &features.tiny_buffers, &features.broadcast, &features.meddling_handlers,
          &features.throwing_handlers, &features.observers, &features.short_memory,
          &features.restarts_elsewhere}) {
        *feature = dice.chance(0.5);
    }
    return features;
}

std::vector<Fault> draw_faults(Dice& dice) {
    const double share = dice.pick({0.15, 0.4, 0.4, 0.8});
    std::vector<Fault> faults;
    for (int kind = 0; kind <= static_cast<int>(Fault::Metadata); ++kind) {
        if (dice.chance(share)) {
            faults.push_back(static_cast<Fault>(kind));
        }
    }
    return faults;
}

SwimConfig draw_swim(Dice& dice, const Features& features) {
    SwimConfig swim;
    if (dice.chance(0.1)) {
        swim = dice.chance(0.5) ? SwimConfig::slow_link() : SwimConfig::patient();
    } else if (dice.chance(0.5)) {
        swim.probe_interval = dice.pick({300ms, 500ms, 1000ms});
        swim.probe_attempts = dice.pick({3U, 4U, 6U});
        swim.indirect_probes = dice.pick({0U, 1U, 3U});
        swim.suspicion_timeout = dice.pick({1s, 2s});
        swim.unconfirmed_factor = dice.pick({1U, 3U});
        swim.gossip_fanout = dice.pick({1U, 3U});
    }
    if (features.short_memory) {
        swim.forget_after = dice.pick({1s, 5s});
    }
    return swim;
}

} // namespace

Plan::Plan(Dice& dice)
    : size(draw_cluster_size(dice)), terrain(dice, size), features(draw_features(dice)),
      faults(draw_faults(dice)), swim(draw_swim(dice, features)),
      heal_at(dice.pick({10s, 20s, 20s, 45s})) {
    link.delay = dice.pick<Duration>({0ms, 100us, 1ms, 5ms, 20ms, 60ms});
    link.jitter = link.delay * dice.pick({0, 0, 1, 5}) / 10;
}

Config Plan::draw_config(Dice& dice) const {
    Config config;
    config.congestion = dice.chance(0.3) ? Congestion::Fixed : Congestion::Adaptive;
    if (config.congestion == Congestion::Fixed || dice.chance(0.3)) {
        config.window_pkts = dice.pick<std::size_t>({1, 2, 8, 64, 64, 512});
    }
    config.rto_floor = dice.pick({5ms, 25ms, 25ms, 200ms});
    config.peer_timeout = dice.pick({3s, 8s, longest_peer_timeout});
    config.max_message = dice.pick<std::size_t>({3000, 40'000, 40'000, 1 << 20});
    config.max_datagram = dice.pick<std::size_t>({900, 1200, 1200, 9000});
    if (features.repair) {
        config.redundancy = dice.pick({0.0, 0.3, 1.0, 4.0});
    }
    if (features.rate_caps && dice.chance(0.5)) {
        config.max_rate = least_cap * dice.pick({1U, 10U});
    }
    if (features.tiny_buffers) {
        config.send_buffer = dice.pick<std::size_t>({1, 500, 4000, 50'000});
        config.receive_buffer = dice.pick<std::size_t>({1, 500, 4000, 50'000});
    }
    if (features.priorities) {
        for (std::uint8_t& priority : config.priorities) {
            priority = dice.pick<std::uint8_t>({0, 0, 2, 7});
        }
    }
    return config;
}

RelayConfig Plan::draw_relay(Dice& dice, std::size_t place) const {
    RelayConfig relay{.enabled = terrain.relays(place)};
    if (features.rate_caps && dice.chance(0.5)) {
        // A relay that the whole mesh depends on gets room for messages as well as probes.
        const std::uint64_t for_probes = terrain.on_spine(place) ? 50'000 * size : 0;
        relay.max_rate = std::max(least_cap * dice.pick({1U, 10U}), for_probes);
    }
    if (features.tiny_buffers && dice.chance(0.5)) {
        relay.queue = 20'000;
    }
    return relay;
}

} // namespace taut::mesh
