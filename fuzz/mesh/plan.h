#pragma once

#include "taut/node.h"
#include "terrain.h"

namespace taut::mesh {

inline constexpr auto longest_peer_timeout = 30s;
inline constexpr std::uint64_t least_cap = 200'000;

enum class Fault : std::uint8_t {
    Loss,
    Fades,
    Duplication,
    Corruption,
    LongDelay,
    Bottleneck,
    LinkPauses,
    Policer,
    NarrowPath,
    OneWay,
    Partition,
    ProcessPause,
    SendErrors,
    Crash,
    Namesake,
    Move,
    // The application's own doing.
    Leave,
    Abort,
    PauseDeliveries,
    Retune,
    Metadata,
};

/// Each seed uses about half of these. With all at once, some would always hide the bugs of others.
struct Features {
    bool channels = false;
    bool priorities = false;
    bool fragments = false;
    bool empty_messages = false;
    bool ttl = false;
    bool keys = false;
    bool repair = false;
    bool rate_caps = false;
    bool tiny_buffers = false;
    bool broadcast = false;
    bool meddling_handlers = false;
    bool throwing_handlers = false;
    bool observers = false;
    bool short_memory = false;
    bool restarts_elsewhere = false;
};

/// What a seed decides before its run starts.
struct Plan {
    explicit Plan(Dice& dice);

    /// Settings for one more life. They differ between members, and across a restart.
    Config draw_config(Dice& dice) const;

    RelayConfig draw_relay(Dice& dice, std::size_t place) const;

    /// What docs/routing.md asks for the link or cap of a member that the others depend on.
    std::uint64_t least_rate_at(std::size_t place) const {
        return terrain.on_spine(place) && !terrain.is_open() ? 25'000 * size : 0;
    }

    /// The longest trip over a link that is not in trouble.
    Duration trip() const { return link.delay + link.jitter; }

    /// How long views may take to agree once faults have ended: 32 s with the default settings.
    Duration agreement_bound() const {
        return 40 * swim.probe_interval + 2 * swim.unconfirmed_factor * swim.suspicion_timeout;
    }

    std::size_t size = 0;
    Terrain terrain;
    Features features;
    std::vector<Fault> faults;
    Impairments link; ///< Between faults, and after them. It loses nothing.
    SwimConfig swim;
    Time heal_at{};
};

} // namespace taut::mesh
