#include <algorithm>
#include <cmath>

#include "tcp/kernel_timer.h"
#include "tcp/loss_based.h"

namespace taut::lab::tcp {
namespace {

/// By bisection, because `std::cbrt` rounds differently from one library to the next.
double cube_root(double value) {
    double low = 0;
    double high = std::max(1.0, value);
    for (int i = 0; i < 40; ++i) {
        const double middle = (low + high) / 2;
        (middle * middle * middle < value ? low : high) = middle;
    }
    return low;
}

class Cubic final : public LossBased {
public:
    void on_send(Time now, bool restarts, bool app_limited) override {
        LossBased::on_send(now, restarts, app_limited);
        if (restarts && epoch_) {
            epoch_ = std::min(now, *epoch_ + (now - last_send_)); // Idle time earns no growth.
        }
        last_send_ = now;
    }

    void on_timeout(std::uint64_t in_flight) override {
        LossBased::on_timeout(in_flight);
        peak_ = 0;
        epoch_.reset();
    }

private:
    static constexpr double scale = 0.4;

    /// Linux looks at the curve again only after this long, or when the window has changed.
    static constexpr Duration price_life = Duration(std::chrono::seconds(1)) / 32;

    std::uint64_t back_off() override {
        peak_ = window_ < peak_ ? window_ * 85 / 100 : window_;
        epoch_.reset();
        return window_ * 7 / 10;
    }

    void avoid_congestion(std::uint64_t delivered, const AckSignal& ack) override {
        if (!epoch_) {
            epoch_ = ack.now;
            plateau_ = std::max(peak_, window_);
            seconds_to_plateau_ = cube_root(static_cast<double>(plateau_ - window_) / scale);
            reno_window_ = window_;
            reno_credit_ = priced_window_ = 0;
        }
        reno_credit_ += delivered;
        if (window_ != priced_window_ || ack.now / jiffy - priced_tick_ > price_life / jiffy) {
            set_price(ack);
        }
        grow(delivered, price_);
    }

    void set_price(const AckSignal& ack) {
        // Reno with CUBIC's gentler reduction adds 8/15 of a segment in a round trip.
        const std::uint64_t reno_price = window_ * 15 / 8;
        for (; reno_credit_ > reno_price; reno_credit_ -= reno_price) {
            ++reno_window_;
        }
        price_ = acks_per_segment(ack);
        priced_window_ = window_;
        priced_tick_ = ack.now / jiffy;
    }

    std::uint64_t acks_per_segment(const AckSignal& ack) const {
        const double t = in_seconds(ack.now - *epoch_ + ack.min_rtt) - seconds_to_plateau_;
        const double curve = static_cast<double>(plateau_) + std::trunc(scale * t * t * t);
        const auto target =
            std::max(reno_window_, static_cast<std::uint64_t>(std::max(curve, 0.0)));
        const std::uint64_t price = target > window_ ? window_ / (target - window_) : 100 * window_;
        // With no peak to aim for, it grows by at least 5% a round trip.
        return std::clamp<std::uint64_t>(price, 2, peak_ == 0 ? 20 : unset);
    }

    Time last_send_{};

    std::optional<Time> epoch_;
    std::uint64_t peak_ = 0;
    std::uint64_t plateau_ = 0;
    double seconds_to_plateau_ = 0;
    std::uint64_t price_ = 0; ///< The credit that buys one more segment.
    std::uint64_t priced_window_ = 0;
    std::int64_t priced_tick_ = 0;
    std::uint64_t reno_window_ = 0;
    std::uint64_t reno_credit_ = 0;
};

} // namespace

std::unique_ptr<Congestion> make_cubic() {
    return std::make_unique<Cubic>();
}

} // namespace taut::lab::tcp
