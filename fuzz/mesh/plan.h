#pragma once

#include <initializer_list>

#include "base/random.h"
#include "taut/node.h"
#include "taut/sim_net.h"

namespace taut::mesh {

using namespace std::chrono_literals;

inline constexpr auto longest_peer_timeout = 30s;

class Dice : public detail::Random {
public:
    using Random::Random;

    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    /// Picks a scale, then a time up to it, so that short times are as well tried as long ones.
    Duration up_to(std::initializer_list<Duration> scales) {
        return Duration(between(1, pick(scales).count()));
    }
};

enum class Fault : std::uint8_t {
    Loss,
    Fades,
    Duplication,
    Corruption,
    LongDelay,
    Bottleneck,
    LinkPauses,
    Policer,
    OneWay,
    Partition,
    ProcessPause,
    SendErrors,
    Crash,
    Namesake,
    // The application's own doing.
    Leave,
    Abort,
    PauseDeliveries,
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
    bool moves = false;
};

/// What a seed decides before its run starts.
struct Plan {
    explicit Plan(Dice& dice);

    /// Settings for one more life. They differ between members, and across a restart.
    Config draw_config(Dice& dice) const;

    /// The longest trip over a link that is not in trouble.
    Duration trip() const { return link.delay + link.jitter; }
    Duration round_trip() const { return 2 * trip(); }

    /// How long views may take to agree once faults have ended: 32 s with the default settings.
    Duration agreement_bound() const {
        return 40 * swim.probe_interval + 2 * swim.unconfirmed_factor * swim.suspicion_timeout;
    }

    std::size_t size = 0;
    Features features;
    std::vector<Fault> faults;
    Impairments link; ///< Between faults, and after them. It loses nothing.
    SwimConfig swim;
    Time heal_at{};
};

} // namespace taut::mesh
