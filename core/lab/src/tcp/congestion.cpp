#include "tcp/congestion.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace taut::lab::tcp {
namespace {

double in_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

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

class Cubic final : public Congestion {
public:
    void on_ack(const AckSignal& ack) override {
        if (ack.phase == Phase::Recovery) {
            reduce(ack);
        } else if (!ack.window_limited) {
            epoch_.reset();
        } else if (!threshold_ || window_ < *threshold_) {
            window_ = std::min(window_ + static_cast<double>(ack.delivered),
                               threshold_.value_or(HUGE_VAL));
        } else {
            avoid_congestion(ack);
        }
    }

    void on_send() override { ++sent_in_recovery_; }

    void on_loss() override {
        peak_ = window_ < peak_ ? window_ * (1 + beta) / 2 : window_;
        threshold_ = std::max(2.0, std::floor(std::floor(window_) * beta));
        window_before_ = std::floor(window_);
        delivered_in_recovery_ = sent_in_recovery_ = 0;
        epoch_.reset();
    }

    void on_recovered(Phase phase) override {
        if (phase == Phase::Recovery) {
            window_ = *threshold_;
        }
    }

    bool in_initial_slow_start() const override { return !threshold_; }

private:
    static constexpr double beta = 0.7;
    static constexpr double scale = 0.4;

    void reduce(const AckSignal& ack) {
        const auto in_flight = static_cast<double>(ack.in_flight);
        const auto delivered = static_cast<double>(ack.delivered);
        delivered_in_recovery_ += delivered;
        const double allowed =
            in_flight > *threshold_
                ? std::ceil(delivered_in_recovery_ * *threshold_ / window_before_) -
                      sent_in_recovery_
                : std::min(*threshold_ - in_flight,
                           std::max(delivered_in_recovery_ - sent_in_recovery_, delivered));
        window_ = in_flight + std::max(allowed, sent_in_recovery_ == 0 ? 1.0 : 0.0);
    }

    void avoid_congestion(const AckSignal& ack) {
        if (!epoch_) {
            epoch_ = ack.now;
            peak_ = std::max(peak_, window_);
            seconds_to_peak_ = cube_root((peak_ - window_) / scale);
            reno_window_ = window_;
        }
        const double share = static_cast<double>(ack.delivered) / window_;
        const double t = in_seconds(ack.now - *epoch_ + ack.min_rtt) - seconds_to_peak_;
        const double target = std::clamp(peak_ + scale * t * t * t, window_, 1.5 * window_);
        reno_window_ += 3 * (1 - beta) / (1 + beta) * share;
        window_ = std::max(window_ + (target - window_) * share, reno_window_);
    }

    std::optional<double> threshold_;
    double peak_ = 0;
    std::optional<Time> epoch_;
    double seconds_to_peak_ = 0;
    double reno_window_ = 0;
    double window_before_ = 0;
    double delivered_in_recovery_ = 0;
    double sent_in_recovery_ = 0;
};

class Bbr final : public Congestion {
public:
    void on_ack(const AckSignal& ack) override {
        if (ack.rate) {
            measure(*ack.rate, ack.round_ended);
        }
        const auto delivered = static_cast<double>(ack.delivered);
        const double conserved = static_cast<double>(ack.in_flight) + delivered;
        window_ = std::max(1.0, window_ - static_cast<double>(ack.lost));

        // For the first round of a recovery, one segment goes out for each that is delivered.
        if (ack.phase == Phase::Recovery && !std::exchange(recovering_, true)) {
            conserving_ = true;
            window_ = conserved;
        } else if (ack.round_ended) {
            conserving_ = false;
        }
        if (conserving_) {
            window_ = std::max(window_, conserved);
            return;
        }
        const double gain = pipe_is_full() ? 2.0 : 2.885;
        const double target = gain * best_rate() * in_seconds(ack.min_rtt) + ack_allowance;
        if (pipe_is_full()) {
            window_ = std::min(window_ + delivered, target);
        } else if (window_ < target) {
            window_ += delivered;
        }
        window_ = std::max(window_, 4.0);
    }

    void on_loss() override { window_before_ = window_; }

    void on_recovered(Phase) override {
        window_ = std::max(window_, window_before_);
        recovering_ = conserving_ = false;
    }

    bool in_initial_slow_start() const override { return !pipe_is_full(); }

private:
    static constexpr double ack_allowance = 6;

    double best_rate() const { return std::ranges::max(rates_); }
    bool pipe_is_full() const { return flat_rounds_ >= 3; }

    void measure(DeliveryRate rate, bool round_ended) {
        // A sender that had nothing to send has not shown that the path is slow.
        if (rate.app_limited && rate.per_second < best_rate()) {
            return;
        }
        if (round_ended) {
            round_ = (round_ + 1) % rates_.size();
            rates_[round_] = 0;
        }
        rates_[round_] = std::max(rates_[round_], rate.per_second);
        if (round_ended && !rate.app_limited && !pipe_is_full()) {
            const bool grew = best_rate() >= 1.25 * plateau_;
            plateau_ = grew ? best_rate() : plateau_;
            flat_rounds_ = grew ? 0 : flat_rounds_ + 1;
        }
    }

    std::array<double, 10> rates_{}; ///< The best of each recent round.
    std::size_t round_ = 0;
    double plateau_ = 0;
    int flat_rounds_ = 0;
    double window_before_ = 0;
    bool recovering_ = false;
    bool conserving_ = false;
};

} // namespace

std::unique_ptr<Congestion> make_cubic() {
    return std::make_unique<Cubic>();
}

std::unique_ptr<Congestion> make_bbr() {
    return std::make_unique<Bbr>();
}

} // namespace taut::lab::tcp
