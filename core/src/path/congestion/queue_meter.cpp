#include "path/congestion/queue_meter.h"

#include "base/never.h"
#include "wire/frames.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// Ticks wrap, so a longer queue than this is judged by the round trip alone.
constexpr Duration longest_by_ticks = 1500ms;

Duration ticks_between(std::uint16_t from, std::uint16_t to) {
    return static_cast<std::int16_t>(to - from) * wire::arrival_tick;
}

} // namespace

void QueueMeter::Floor::admit(const Floor& sample, double rate) {
    if (size == 0) {
        *this = sample;
        return;
    }
    if (sample.size < size - size / 16) {
        return;
    }
    if (sample.size > size + size / 16) {
        // The longer packet may have met a queue, so the floor rises no more than its extra bytes
        // could take on two hops.
        const Duration extra = rate > 0 ? from_seconds(2 * (sample.size - size) / rate) : 1s;
        rtt += earlier(extra, 1s);
        outward += static_cast<std::uint16_t>(earlier(extra, 1s) / wire::arrival_tick);
        size = sample.size;
    }
    const bool ticks_tell = std::chrono::abs(sample.rtt - rtt) < longest_by_ticks;
    if (ticks_tell ? ticks_between(outward, sample.outward) < 0s : sample.rtt < rtt) {
        outward = sample.outward;
    }
    rtt = earlier(rtt, sample.rtt);
}

void QueueMeter::follow_floor(Time now, const Floor& sample, double rate) {
    const Floor before = floor_;
    if (period_start_ == Time::min()) {
        period_start_ = now;
    }
    // Long enough to hold a moment when the queue was empty; short enough for clocks that drift.
    if (floor_.size == 0 || now - period_start_ > later(8s, 40 * floor_.rtt)) {
        floor_ = std::exchange(next_floor_, {});
        period_start_ = now;
    }
    floor_.admit(sample, rate);
    if (before.size != 0 && (before.rtt != floor_.rtt || before.outward != floor_.outward)) {
        const Duration rise_out = ticks_between(before.outward, floor_.outward);
        crest_out_.on_floor_moved(rise_out);
        crest_back_.on_floor_moved(floor_.rtt - before.rtt - rise_out);
    }
}

/// Gives the sample without it too.
QueueMeter::Floor QueueMeter::take_off_lift(const Floor& sample) {
    crest_out_.on_delay(outward_);
    crest_back_.on_delay(back_);
    const Duration lift_out = earlier(outward_, crest_out_.lift());
    const Duration lift_back = earlier(back_, crest_back_.lift());
    outward_ -= lift_out;
    back_ -= lift_back;
    return {sample.rtt - lift_out - lift_back,
            static_cast<std::uint16_t>(sample.outward - lift_out / wire::arrival_tick),
            sample.size};
}

void QueueMeter::on_echo(Time now, const Echo& echo, double rate) {
    const auto sent_ticks = static_cast<std::uint16_t>(echo.packet.sent / wire::arrival_tick);
    const Floor sample{echo.rtt, static_cast<std::uint16_t>(echo.arrived - sent_ticks),
                       echo.packet.size};
    follow_floor(now, sample, rate);

    const Duration before = outward_;
    const Duration both_ways = later(sample.rtt - floor_.rtt, 0s);
    outward_ = both_ways;
    if (both_ways < longest_by_ticks) {
        outward_ =
            std::clamp<Duration>(ticks_between(floor_.outward, sample.outward), 0s, both_ways);
    }
    back_ = both_ways - outward_;
    // A floor that took in the lift would let the queue grow by that much in each period.
    next_floor_.admit(take_off_lift(sample), rate);
    // On a half-duplex channel the acks wait in the same queue, so it costs twice.
    if (back_ < 2 * outward_) {
        outward_ += earlier(back_, outward_);
    }
    note_step(outward_ - before);
}

void QueueMeter::on_round(Duration most_jitter, Duration tolerated) {
    crest_out_.on_round(most_jitter, tolerated);
    // Any that is left on the way back would count against the way out, as on a shared channel.
    crest_back_.on_round(2 * most_jitter, 0s);
}

void QueueMeter::keep_floor_within(Duration least, Duration most) {
    for (Floor* floor : {&floor_, &next_floor_}) {
        const Duration wanted = later(earlier(floor->rtt, most), least);
        const Duration change =
            std::clamp<Duration>(wanted - floor->rtt, -longest_by_ticks, longest_by_ticks);
        floor->rtt += change;
        floor->outward += static_cast<std::uint16_t>(change / wire::arrival_tick);
    }
}

/// A queue moves one way for a while, and jitter to and fro.
void QueueMeter::note_step(Duration step) {
    const bool turned = (step < 0s) != (last_step_ < 0s);
    const Duration swing =
        turned ? earlier(std::chrono::abs(step), std::chrono::abs(last_step_)) : 0s;
    steps_ = std::min<std::uint8_t>(steps_ + 1, 32);
    jitter_ += (swing - jitter_) / std::max<int>(steps_, 4);
    last_step_ = step;
}

} // namespace taut::detail
