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

/// A packet may have queued behind each of the others that its connection had in flight.
Duration shared_wait(const UplinkWindow::Sample& sample) {
    return sample.rtt / std::max(sample.own_flight / sample.cost, 1U) - sample.least_rtt;
}

} // namespace

std::uint32_t UplinkWindow::on_sent(Time now, std::uint32_t cost) {
    if (cost == 0) {
        return sent_;
    }
    if (now - last_sent_ > 4 * patience_) {
        passed_ = sent_; // The last ones were lost.
    }
    last_sent_ = now;
    messages_since_cut_ += cost;
    return sent_ += cost;
}

bool UplinkWindow::may_hold(Time now, std::uint32_t position, Time sent) const {
    return beyond(position, passed_) >= 0 &&
           now < later(sent, last_advance_) + later(patience_, 250ms);
}

Duration UplinkWindow::target() const {
    return least_target + foreign_wait_ + 3 * jitter_;
}

void UplinkWindow::on_sample(Time now, const Sample& sample) {
    const std::uint32_t used = flight();
    const auto advance = static_cast<std::uint32_t>(std::max(beyond(sample.position, passed_), 0));
    if (advance > 0) {
        passed_ = sample.position;
        last_advance_ = now;
        patience_ = std::clamp<Duration>(sample.rtt, least_patience, most_patience);
    }
    if (sample.cost == 0 || (cut_at_ && beyond(sample.position, *cut_at_) <= 0)) {
        return;
    }
    cut_at_.reset();
    track_noise(now, sample.rtt - sample.least_rtt);
    const Duration wait = sample.rtt - sample.least_rtt;
    if (wait <= target()) {
        stretch_ = {};
    } else if (advance > 0 && extend_stretch(sample)) { // One that was overtaken waited elsewhere.
        cut(now, sample);
        return;
    }
    // A queue that a few connections can explain is for their own controllers to mind.
    if (size_ / 4 < used && (stretch_.unexplained < 2 || stretch_.member_count < 2)) {
        const double headroom =
            1 - ratio(std::clamp<Duration>(shared_wait(sample), 0s, target()), target());
        const double gain = (has_been_cut_ ? 0.5 : 1) * headroom;
        const double step = gain * std::min(std::max(advance, sample.cost), size_);
        size_ = std::min(size_ + static_cast<std::uint32_t>(step), most_size);
    }
}

/// A queue changes little from one packet to the next, and jitter much.
void UplinkWindow::track_noise(Time now, Duration delay) {
    const Duration step = std::chrono::abs(delay - std::exchange(last_delay_, delay));
    jitter_ += std::clamp<Duration>(step - jitter_, -2ms, 500us);
    if (now >= foreign_wait_fades_) {
        foreign_wait_ /= 2;
        foreign_wait_fades_ = now + foreign_wait_half_life;
    }
}

/// Says whether the queue now counts as standing, and as shared.
bool UplinkWindow::extend_stretch(const Sample& sample) {
    auto& members = stretch_.members;
    if (stretch_.member_count < members.size() && std::ranges::count(members, sample.member) == 0) {
        members[stretch_.member_count++] = sample.member;
    }
    stretch_.least_wait = earlier(stretch_.least_wait, sample.rtt - sample.least_rtt);
    stretch_.unexplained += shared_wait(sample) > target() ? 1 : 0;
    const bool is_shared = stretch_.member_count == members.size() ||
                           (stretch_.member_count >= 3 && stretch_.unexplained >= 3);
    return ++stretch_.samples >= std::min(size_ / full_packet / 2, 8U) && is_shared;
}

void UplinkWindow::cut(Time now, const Sample& sample) {
    // The queue may also be of this node's gossip.
    if (size_ == least_size && all_since_cut_ < 3 * messages_since_cut_ / 2) {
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
    all_since_cut_ = messages_since_cut_ = 0;
    stretch_ = {};
}

} // namespace taut::detail
