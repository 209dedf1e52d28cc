#include "path/congestion/adaptive.h"

namespace taut::detail {
namespace {

/// Stands in for an `Adaptive` while its connection is idle.
class Asleep final : public Controller {
public:
    explicit Asleep(const Adaptive::Memory& memory) : memory_(memory) {}

    std::uint64_t window() const override { return static_cast<std::uint64_t>(memory_.window); }

    Rate rate(const RttEstimator& /*rtt*/, std::size_t /*max_datagram*/) const override {
        return memory_.payload_rate();
    }

    std::unique_ptr<Controller> wake_up() const override {
        return std::make_unique<Adaptive>(memory_);
    }

private:
    Adaptive::Memory memory_;
};

/// Likewise, before the first packet.
class Unused final : public Controller {
public:
    explicit Unused(const Adaptive::Outset& outset) : outset_(outset) {}

    std::uint64_t window() const override { return static_cast<std::uint64_t>(outset_.window()); }

    Rate rate(const RttEstimator& /*rtt*/, std::size_t /*max_datagram*/) const override {
        return {};
    }

    std::unique_ptr<Controller> wake_up() const override {
        return std::make_unique<Adaptive>(outset_);
    }

private:
    Adaptive::Outset outset_;
};

} // namespace

std::unique_ptr<Controller> Adaptive::asleep(const Outset& outset) {
    return std::make_unique<Unused>(outset);
}

std::unique_ptr<Controller> Adaptive::fall_asleep() const {
    // A window for a shared queue, or one that is cut for a moment, would not suit what comes next.
    const double window = phase_ == Phase::Trying  ? before_cut_
                          : phase_ > Phase::Trying ? first_packets * packet_cost_
                                                   : window_;
    return std::make_unique<Asleep>(
        Memory{meter_.floor(), cycle_, phase_ == Phase::Trying ? Time::min() : bursts_from_,
               loss_.noise_tally(), static_cast<float>(window), ceiling_, best_rate_, rate_,
               packet_cost_, full_cost_, burstiness_});
}

Adaptive::Adaptive(const Memory& memory)
    : meter_(memory.floor), loss_(memory.noise), window_(memory.window), ceiling_(memory.ceiling),
      packet_cost_(memory.packet_cost), best_rate_(memory.best_rate), rate_(memory.rate),
      full_cost_(memory.full_cost), cycle_(memory.cycle), bursts_from_(memory.bursts_from),
      phase_(memory.ceiling > 0 ? Phase::Cruising : Phase::Starting) {
    burstiness_ = memory.burstiness;
    wants_train_ = memory.ceiling == 0;
}

} // namespace taut::detail
