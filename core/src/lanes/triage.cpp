#include "lanes/triage.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration least_wariness = 2s;

/// Trials take at most one part in this many of the link's time.
constexpr int ttls_between_trials = 4;

/// Time for a queue on the way, and for two rounds of resends.
constexpr int trips_to_spare = 6;

} // namespace

void Triage::on_expired(const Outgoing& message, std::size_t written) {
    stay_wary(message, message.expires);
    if (written > 0) {
        measure(written, message.expires);
    }
}

void Triage::stay_wary(const Outgoing& message, Time now) {
    wary_until_ = later(wary_until_, now + later(least_wariness, 2 * message.ttl()));
}

bool Triage::passes_over(const Outgoing& message, bool fragmented, const Behind& behind,
                         const Manifest& manifest) {
    if (message.expires == never || manifest.sent >= wary_until_) {
        return false;
    }
    if (!yields_to_newer(message, fragmented, behind, manifest) &&
        !(fragmented && is_hopeless(message, manifest))) {
        return false;
    }
    stay_wary(message, manifest.sent);
    return true;
}

/// The link stays as busy either way, so the margins can be generous.
bool Triage::yields_to_newer(const Outgoing& message, bool fragmented, const Behind& behind,
                             const Manifest& manifest) const {
    const Duration left = message.expires - manifest.sent;
    const Duration worth_gaining = message.ttl() / (fragmented ? 16 : 4);
    if (message.ttl() - left <= worth_gaining || behind.bytes < message.size / 2 ||
        behind.newest.expires <= message.expires + worth_gaining) {
        return false;
    }
    const Duration sending =
        later(time_to_send(message.size, manifest.rate), time_to_send(message.size, lane_rate_));
    return left < 2 * sending + trips_to_spare * manifest.trip;
}

bool Triage::is_hopeless(const Outgoing& message, const Manifest& manifest) const {
    const Duration sending = time_to_send(message.size, manifest.rate);
    if (sending > message.ttl()) {
        return manifest.sent < next_trial_;
    }
    return sending > message.expires - manifest.sent;
}

void Triage::on_begun(const Outgoing& message, const Manifest& manifest) {
    begun_at_ = manifest.sent;
    on_trial_ = message.expires != never && manifest.sent < wary_until_ &&
                time_to_send(message.size, manifest.rate) > message.ttl();
    if (on_trial_) {
        next_trial_ = manifest.sent + ttls_between_trials * message.ttl();
    }
}

void Triage::on_written(const Outgoing& message, Time now) {
    measure(message.size, now);
    if (std::exchange(on_trial_, false)) {
        wary_until_ = Time::min();
        next_trial_ = Time::min();
    }
}

void Triage::measure(std::size_t written, Time now) {
    const Time begun = std::exchange(begun_at_, never);
    lane_rate_.reset();
    if (begun < now) {
        const auto nanoseconds = static_cast<std::uint64_t>((now - begun).count());
        lane_rate_ = std::uint64_t{written} * 1'000'000'000 / nanoseconds;
    }
}

} // namespace taut::detail
