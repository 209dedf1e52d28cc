#include "path/uplink_window.h"

#include <algorithm>
#include <utility>

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t full_packet = 1232;
constexpr std::uint32_t least_size = 2 * full_packet;
constexpr std::uint32_t most_size = 1 << 30;

/// Above what a connection's own controller aims at, so that this acts only where that cannot.
constexpr Duration least_target = 30ms;

constexpr Duration least_patience = 20ms;
constexpr Duration most_patience = 500ms;
constexpr Duration foreign_wait_half_life = 30s;

std::int32_t beyond(std::uint32_t position, std::uint32_t other) {
    return static_cast<std::int32_t>(position - other);
}

double ratio(Duration part, Duration whole) {
    return static_cast<double>(part.count()) / static_cast<double>(later(whole, 1ns).count());
}

} // namespace

std::uint32_t UplinkWindow::on_sent(Time now, std::uint32_t cost) {
    if (cost == 0) {
        return sent_;
    }
    if (now - last_sent_ > 4 * patience_) {
        passed_ = sent_; // The last ones were lost.
    }
    last_sent_ = last_progress_ = now;
    return sent_ += cost;
}

Duration UplinkWindow::target() const {
    return least_target + foreign_wait_ + 3 * jitter_;
}

void UplinkWindow::on_sample(Time now, const Sample& sample) {
    const std::uint32_t used = flight();
    const auto advance = static_cast<std::uint32_t>(std::max(beyond(sample.position, passed_), 0));
    if (advance > 0) {
        passed_ = sample.position;
        last_progress_ = now;
        patience_ = std::clamp<Duration>(sample.rtt, least_patience, most_patience);
    }
    if (sample.cost == 0 || (cut_at_ && beyond(sample.position, *cut_at_) <= 0)) {
        return;
    }
    cut_at_.reset();
    track_noise(now, sample.rtt - sample.least_rtt);
    // A packet may have queued behind each of the others that its connection had in flight.
    const Duration wait =
        sample.rtt / std::max(sample.own_flight / sample.cost, 1U) - sample.least_rtt;
    if (wait > target()) {
        if (extend_stretch(sample.member, wait)) {
            cut(now, sample);
        }
        return;
    }
    stretch_ = {};
    if (size_ / 4 < used) {
        const double gain = (has_been_cut_ ? 0.5 : 1) * (1 - ratio(later(wait, 0s), target()));
        const double step = gain * std::min(std::max(advance, sample.cost), size_);
        size_ = std::min(size_ + static_cast<std::uint32_t>(step), most_size);
    }
}

/// A queue changes little from one packet to the next, and jitter much.
void UplinkWindow::track_noise(Time now, Duration delay) {
    jitter_ += (std::chrono::abs(delay - std::exchange(last_delay_, delay)) - jitter_) / 32;
    if (now >= foreign_wait_fades_) {
        foreign_wait_ /= 2;
        foreign_wait_fades_ = now + foreign_wait_half_life;
    }
}

/// Says whether the queue now counts as standing, and as shared.
bool UplinkWindow::extend_stretch(std::uint64_t member, Duration wait) {
    auto& members = stretch_.members;
    if (stretch_.member_count < members.size() && std::ranges::count(members, member) == 0) {
        members[stretch_.member_count++] = member;
    }
    stretch_.least_wait = earlier(stretch_.least_wait, wait);
    return ++stretch_.samples >= std::min(size_ / full_packet / 2, 8U) &&
           stretch_.member_count == members.size();
}

void UplinkWindow::cut(Time now, const Sample& sample) {
    if (size_ == least_size) {
        foreign_wait_ = stretch_.least_wait;
        foreign_wait_fades_ = now + foreign_wait_half_life;
    } else {
        // By Little's law, this much of the flight was not waiting.
        const double share = std::max(ratio(sample.least_rtt + target() / 2, sample.rtt), 0.25);
        const double carried = share * std::min(size_, flight() + sample.cost);
        size_ = std::max(static_cast<std::uint32_t>(carried), least_size);
    }
    has_been_cut_ = true;
    cut_at_ = sent_;
    stretch_ = {};
}

} // namespace taut::detail
