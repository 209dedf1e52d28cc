#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <utility>

#include "tcp/congestion.h"
#include "tcp/segment.h"

namespace taut::lab::tcp {
namespace {

using namespace std::chrono_literals;

/// The greatest value of the last ten rounds. It ages only as values are added.
class RecentBest {
public:
    double value() const { return values_.empty() ? 0 : values_.front().second; }

    void add(std::uint64_t round, double value) {
        while (!values_.empty() && values_.back().second <= value) {
            values_.pop_back();
        }
        values_.emplace_back(round, value);
        while (values_.front().first + rounds < round) {
            values_.pop_front();
        }
    }

private:
    static constexpr std::uint64_t rounds = 10;

    std::deque<std::pair<std::uint64_t, double>> values_;
};

class Bbr final : public Congestion {
public:
    std::optional<double> pacing_rate() const override {
        return pace_ > 0 ? std::optional(pace_) : std::nullopt;
    }

    bool in_initial_slow_start() const override { return !pipe_is_full_; }

    std::string_view state(Phase /*phase*/) const override {
        constexpr std::array names = {"starting", "draining", "cruising", "rttProbe"};
        return names.at(static_cast<std::size_t>(mode_));
    }

    void on_handshake(Duration rtt, Time now) override {
        min_rtt_ = rtt;
        min_rtt_time_ = burst_start_ = now;
        const double seconds = in_seconds(std::max<Duration>(rtt, 1us));
        set_pace(startup_gain * static_cast<double>(window_) / seconds);
    }

    void on_ack(const AckSignal& ack) override {
        const bool new_round = ack.rate && measure_rate(*ack.rate, ack.delivered_total);
        measure_bursts(ack);
        advance_mode(ack);
        probe_rtt(ack, new_round);
        set_pace(pacing_gain() * rate_.value());
        if (ack.delivered > 0) {
            restarted_ = false;
            set_window(ack);
        }
        if (mode_ == Mode::ProbeRtt) {
            window_ = std::min(window_, least_window);
        }
    }

    void on_send(Time now, bool restarts, bool app_limited) override {
        if (restarts && app_limited) {
            restarted_ = true;
            burst_start_ = now;
            burst_ = 0;
            if (mode_ == Mode::ProbeRate) {
                set_pace(rate_.value());
            }
        }
    }

    void on_loss() override { save_window(); }

    void on_undo() override {
        plateau_ = 0;
        flat_rounds_ = 0;
    }

    void on_timeout(std::uint64_t in_flight) override {
        window_ = in_flight + 1;
        phase_ = Phase::Loss;
        plateau_ = 0;
    }

private:
    enum class Mode : std::uint8_t { Startup, Drain, ProbeRate, ProbeRtt };

    static constexpr double startup_gain = 2.885;
    static constexpr std::array cycle_gains = {1.25, 0.75, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0};
    static constexpr std::uint64_t least_window = 4;
    static constexpr Duration min_rtt_life = 10s;
    static constexpr Duration rtt_probe_length = 200ms;
    static constexpr Duration longest_burst = 100ms;

    /// Gives whether a new round trip has begun.
    bool measure_rate(const DeliveryRate& rate, std::uint64_t delivered_total) {
        const bool new_round = rate.delivered_before >= round_end_;
        if (new_round) {
            round_end_ = delivered_total;
            ++round_;
            conserving_ = false;
        }
        // A sender that held back has not shown that the path is slow.
        const bool held_back = rate.app_limited || rate.delivered_before < rtt_probe_flight_end_;
        if (!held_back || rate.per_second >= rate_.value()) {
            rate_.add(round_, rate.per_second);
        }
        if (new_round && !held_back && !pipe_is_full_) {
            const bool grew = rate_.value() >= 1.25 * plateau_;
            plateau_ = grew ? rate_.value() : plateau_;
            flat_rounds_ = grew ? 0 : flat_rounds_ + 1;
            pipe_is_full_ = flat_rounds_ >= 3;
        }
        return new_round;
    }

    /// Acks that come in bursts need a window that lasts through the gaps between them.
    void measure_bursts(const AckSignal& ack) {
        if (!ack.rate) {
            return;
        }
        double expected = rate_.value() * in_seconds(ack.now - burst_start_);
        if (burst_ <= expected) {
            burst_ = expected = 0;
            burst_start_ = ack.now;
        }
        burst_ += static_cast<double>(ack.delivered);
        burst_excess_.add(round_, std::min(burst_ - expected, static_cast<double>(window_)));
    }

    void advance_mode(const AckSignal& ack) {
        if (mode_ == Mode::ProbeRate && cycle_step_is_over(ack)) {
            cycle_step_ = (cycle_step_ + 1) % cycle_gains.size();
            cycle_step_time_ = ack.now;
        }
        if (mode_ == Mode::Startup && pipe_is_full_) {
            mode_ = Mode::Drain;
        }
        if (mode_ == Mode::Drain && ack.in_flight <= pipe(1)) {
            begin_cycle(ack.now);
        }
    }

    bool cycle_step_is_over(const AckSignal& ack) const {
        const bool had_its_time = ack.now - cycle_step_time_ > min_rtt_;
        const std::uint64_t in_flight_before = ack.in_flight + ack.delivered + ack.lost;
        if (pacing_gain() > 1) {
            return had_its_time && (ack.lost > 0 || in_flight_before >= pipe(pacing_gain()));
        }
        return had_its_time || (pacing_gain() < 1 && in_flight_before <= pipe(1));
    }

    /// At any step but the one that drains. The count of rounds stands in for a random draw.
    void begin_cycle(Time now) {
        mode_ = Mode::ProbeRate;
        cycle_step_ = static_cast<std::size_t>((2 + round_ % 7) % cycle_gains.size());
        cycle_step_time_ = now;
    }

    /// A least RTT that has grown old is measured anew, with almost nothing in flight.
    void probe_rtt(const AckSignal& ack, bool new_round) {
        const bool is_old = ack.now > min_rtt_time_ + min_rtt_life;
        if (ack.rtt && (*ack.rtt <= min_rtt_ || is_old)) {
            min_rtt_ = *ack.rtt;
            min_rtt_time_ = ack.now;
        }
        if (is_old && !restarted_ && mode_ != Mode::ProbeRtt) {
            mode_ = Mode::ProbeRtt;
            save_window();
            rtt_probe_end_.reset();
        }
        if (mode_ != Mode::ProbeRtt) {
            return;
        }
        rtt_probe_flight_end_ = ack.delivered_total + ack.in_flight;
        rtt_probe_had_round_ = rtt_probe_end_ && (rtt_probe_had_round_ || new_round);
        if (!rtt_probe_end_ && ack.in_flight <= least_window) {
            rtt_probe_end_ = ack.now + rtt_probe_length;
            round_end_ = ack.delivered_total;
        } else if (rtt_probe_had_round_ && ack.now > *rtt_probe_end_) {
            min_rtt_time_ = ack.now;
            window_ = std::max(window_, saved_window_);
            mode_ = Mode::Startup;
            if (pipe_is_full_) {
                begin_cycle(ack.now);
            }
        }
    }

    void save_window() {
        const bool is_reduced = phase_ != Phase::Open || mode_ == Mode::ProbeRtt;
        saved_window_ = is_reduced ? std::max(saved_window_, window_) : window_;
    }

    // A recovery that begins on the ack that ends another goes unnoticed.
    void set_window(const AckSignal& ack) {
        const Phase before = std::exchange(phase_, ack.phase);
        window_ -= std::min(ack.lost, window_ - 1);
        if (phase_ == Phase::Recovery && before != Phase::Recovery) {
            conserving_ = true;
            round_end_ = ack.delivered_total;
            window_ = 0;
        } else if (phase_ == Phase::Open && before != Phase::Open) {
            conserving_ = false;
            window_ = std::max(window_, saved_window_);
        }
        // For the first round of a recovery, one segment goes out for each that is delivered.
        if (conserving_) {
            window_ = std::max(window_, ack.in_flight + ack.delivered);
            return;
        }
        if (pipe_is_full_) {
            const double bursts =
                std::min(burst_excess_.value(), rate_.value() * in_seconds(longest_burst));
            window_ = std::min(window_ + ack.delivered, pipe(window_gain(), bursts));
        } else if (window_ < pipe(window_gain()) || ack.delivered_total < initial_window) {
            window_ += ack.delivered;
        }
        window_ = std::max(window_, least_window);
    }

    /// `gain` times what the path holds, with room for the hosts' batches and delayed acks.
    std::uint64_t pipe(double gain, double extra = 0) const {
        const double least_batch = pace_ * 8 < 1.2e6 ? 1 : 2;
        const double batch = std::clamp(std::floor(pace_ / 1000 / mss), least_batch, 44.0);
        const auto segments = static_cast<std::uint64_t>(
            std::ceil(gain * rate_.value() * in_seconds(min_rtt_)) + extra + 3 * batch);
        return segments + segments % 2 + (mode_ == Mode::ProbeRate && cycle_step_ == 0 ? 2 : 0);
    }

    double pacing_gain() const {
        switch (mode_) {
        case Mode::Startup:
            return startup_gain;
        case Mode::Drain:
            return 1 / startup_gain;
        case Mode::ProbeRate:
            return cycle_gains.at(cycle_step_);
        case Mode::ProbeRtt:
            break;
        }
        return 1;
    }

    double window_gain() const {
        if (mode_ == Mode::ProbeRtt) {
            return 1;
        }
        return mode_ == Mode::ProbeRate ? 2 : startup_gain;
    }

    void set_pace(double segments_per_second) {
        const double pace = 0.99 * segments_per_second * mss;
        pace_ = pipe_is_full_ ? pace : std::max(pace_, pace);
    }

    Mode mode_ = Mode::Startup;
    double pace_ = 0;
    bool restarted_ = false; ///< From idle, which has emptied the path as a probe would.

    RecentBest rate_;
    std::uint64_t round_ = 0;
    std::uint64_t round_end_ = 0;
    double plateau_ = 0;
    int flat_rounds_ = 0;
    bool pipe_is_full_ = false;
    std::size_t cycle_step_ = 0;
    Time cycle_step_time_{};

    RecentBest burst_excess_;
    Time burst_start_{};
    double burst_ = 0;

    Duration min_rtt_ = 1s;
    Time min_rtt_time_{};
    std::optional<Time> rtt_probe_end_;
    bool rtt_probe_had_round_ = false;
    std::uint64_t rtt_probe_flight_end_ = 0;

    Phase phase_ = Phase::Open;
    bool conserving_ = false;
    std::uint64_t saved_window_ = 0;
};

} // namespace

std::unique_ptr<Congestion> make_bbr() {
    return std::make_unique<Bbr>();
}

} // namespace taut::lab::tcp
