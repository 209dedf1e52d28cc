#include "tcp/loss_based.h"

namespace taut::lab::tcp {
namespace {

/// One more segment in each round trip, and half as many after a loss.
class Reno final : public LossBased {
    std::uint64_t back_off() override { return window_ / 2; }

    void avoid_congestion(std::uint64_t delivered, const AckSignal& /*ack*/) override {
        grow(delivered, window_);
    }
};

} // namespace

std::unique_ptr<Congestion> make_reno() {
    return std::make_unique<Reno>();
}

} // namespace taut::lab::tcp
