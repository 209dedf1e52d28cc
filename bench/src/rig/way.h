#pragma once

#include <memory>
#include <mutex>

#include "rig/posix.h"
#include "sim/link_model.h"

namespace taut::bench {

/// A packet's meeting with a queue.
struct Passage {
    Duration at{}; ///< On the link's clock.
    Duration wait{};
    std::uint32_t size = 0;
    bool overflowed = false;
};

/// One direction between two hosts, by SimNet's link model. Sizes count whole IP packets.
/// Thread-safe, but for `share_transmitter_of`.
class Way {
public:
    explicit Way(std::uint64_t key) : key_(key) {}

    /// Empties the queue, and restarts the link's clock and its count of packets, which key the
    /// draws. Throws `std::invalid_argument` for what is out of range.
    void impair(const Impairments& impairments, const Capacity& capacity = {},
                Time origin = monotonic_now());

    /// From now on both ways wait in one queue, for one transmitter. Give them one `origin`.
    void share_transmitter_of(const Way& other) { transmitter_ = other.transmitter_; }

    /// Keeps a `Passage` for every packet from now on.
    void keep_log();
    std::vector<Passage> log() const;

    /// For a packet that is sent now. The verdict's times are on the system's clock.
    sim::Verdict judge(std::size_t size);

private:
    struct Transmitter {
        std::mutex mutex; ///< Also guards the ways that use it.
        sim::Bottleneck bottleneck;
    };

    std::uint64_t key_;
    std::shared_ptr<Transmitter> transmitter_ = std::make_shared<Transmitter>();
    Impairments impairments_;
    Time origin_{};
    sim::LinkState state_;
    std::uint32_t packets_judged_ = 0;
    std::optional<std::vector<Passage>> log_;
};

} // namespace taut::bench
