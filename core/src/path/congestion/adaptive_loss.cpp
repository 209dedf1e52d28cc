#include "path/congestion/adaptive.h"

// Where the queue is too shallow to show as delay, or there is a policer, only loss tells the
// limit.
namespace taut::detail {

using namespace std::chrono_literals;

/// A narrow link's full queue may be too short to see, and its overflow then passes for noise.
constexpr float most_hidden_overflow = 0.1F;

/// A window that the path is known to carry, since that much has just arrived.
double Adaptive::carried_lately() const {
    const double delivered = std::max(round_.delivered, earlier_delivered_);
    return delivered / (1 - std::min(loss_.noise(), 0.9F));
}

/// A burst overflows with its tail, so what becomes of its head shows the noise. But a resend
/// leaves when an ack calls for it, which may be just behind a burst every time.
bool Adaptive::is_harmless(const SentPacket& packet) const {
    return packet.leading && !packet.resend && burstiness_ > 0 && !is_limited() &&
           phase_ != Phase::Trying;
}

/// Lost more often in a row than noise explains, and not in one outage: resends are meeting the
/// flow's own bursts in the queue.
bool Adaptive::is_starved(const SentPacket& packet) const {
    return packet.state == SentPacket::State::Lost && packet.losses >= 4 && round_.burst >= 2 &&
           loss_.noise() < 0.15F && loss_.recent().runs >= 8;
}

/// However short.
bool Adaptive::queue_stands() const {
    return round_.total_queue > (1ms + later(3 * meter_.jitter(), meter_.doubt())) * round_.acks;
}

/// More leaves than the link has ever delivered, so the rest is lost at its queue.
bool Adaptive::outruns_link() const {
    return ceiling_ > 0 && sending_rate() * (1 - loss_.noise()) > 1.25 * best_rate_;
}

/// Loss beside a queue that has lately been much longer is no overflow.
bool Adaptive::may_overflow() const {
    return !is_deep() || outruns_link() || 3 * round_.total_queue > 2 * deep_queue_ * round_.acks;
}

/// On a narrow link a full queue may be shorter than the threshold, and too few packets pass for a
/// trial to end soon. So the threshold is lowered at once, which costs little if the loss is noise.
void Adaptive::note_short_queue(Time now) {
    if (is_narrow() && 3 * round_.least_queue > packet_time() && outruns_link() &&
        loss_.recent().lost >= 3 && loss_.recent().share() > loss_.noise() + 0.12F) {
        full_queue_ = round_.least_queue;
        bursts_from_ = now + 30s;
    }
}

void Adaptive::watch_overflow(const SentPacket& packet) {
    const float beyond = (static_cast<float>(packet.flight) - ceiling_) / packet_cost_;
    if (beyond > 3) {
        return; // From the start, or from a wider link: that overflows a long queue too.
    }
    if (is_narrow() &&
        overflow_.on_settled(packet.state == SentPacket::State::Lost, beyond > 1.25F)) {
        full_queue_ = later(2 * packet_time() / 3, 3 * target_queue / 2);
        bursts_from_ = later(bursts_from_, packet.sent + 30s);
    }
}

/// Takes the round's losses for noise if its rate is known to be safe.
void Adaptive::sift_losses() {
    // Heavy noise would hide any overflow, so it has to be shown again and again.
    // Jitter slows a flow until any link looks narrow.
    const bool may_hide = is_narrow() && 8 * meter_.jitter() < packet_time();
    const float credible = may_hide ? most_hidden_overflow : LossJudge::most_likely_noise;
    if (round_.saturated && loss_.noise() > credible && round_.start > noise_holds_until_) {
        loss_.forget_noise();
        return;
    }
    const bool has_empty_queue = is_deep() && 2 * round_.total_queue < deep_queue_ * round_.acks;
    const bool is_safe =
        (phase_ == Phase::Starting ? is_limited() : window_ <= ceiling_) && !queue_stands();
    const bool is_noise = has_empty_queue
                              ? loss_.recent().share() < std::max(0.4F, loss_.noise() + 0.1F)
                              : is_safe && !loss_.is_suspicious();
    is_noise ? loss_.learn() : loss_.forget_if_innocent();
}

bool Adaptive::suspects_loss(bool round_over) const {
    if (!round_over && !loss_.is_heavy()) {
        return false; // Every look is a chance to be wrong.
    }
    if (round_.starves) {
        return true;
    }
    if (was_saturated_ && round_.saturated) {
        // A long excess must lead to a trial however little is known of the noise, since a trial
        // teaches more. And one costs little where the link is full anyway.
        const float known =
            std::max(loss_.recent().packets / 2, queue_stands() ? LossJudge::well_known : 0);
        return loss_.is_excessive(!may_overflow() ? 0.15F : is_deep() ? 0.03F : 0, known);
    }
    // A flow with no backlog is blamed only for much, since a trial would delay its messages.
    if (burstiness_ > 4) {
        return loss_.is_heavy() || (loss_.recent().runs >= 8 && loss_.is_excessive(0.02F, 0));
    }
    return loss_.is_heavy() && loss_.recent().runs >= 8 &&
           (used() > 16 * packet_cost_ || (ceiling_ > 0 && used() > 3 * ceiling_));
}

Adaptive::Change Adaptive::begin_trial(Time now) {
    before_cut_ = static_cast<float>(window_);
    trials_ = 0;
    full_queue_ = round_.total_queue / round_.acks;
    // One round's deliveries are a rough figure, so they count in full only against heavy loss.
    const double least = loss_.is_heavy() ? std::min<double>(window_ / 2, packet_cost_)
                                          : std::min(window_, used()) / 2;
    return try_window(now, std::max(0.85 * std::min(window_, carried_lately()), least));
}

Adaptive::Change Adaptive::try_window(Time now, double window) {
    set_window(window);
    last_cut_ = now;
    bursts_from_ = never;
    loss_.begin_trial();
    enter(Phase::Trying, now);
    return RateReason::Loss;
}

Adaptive::Change Adaptive::keep_trying(Time now) {
    const bool overdue = now - phase_start_ > 2s && loss_.recent().packets >= 16;
    if (!loss_.has_trial_enough() && !overdue) {
        return std::nullopt;
    }
    // The loss may be the doing of others, who will cut too. Taking it for noise at once would let
    // each flow raise the bar for the next.
    const bool remains = loss_.has_remained();
    const bool is_full = (!overdue || outruns_link()) && may_overflow() && queue_stands() &&
                         loss_.recent().share() > 0.02F;
    const bool doubtful =
        remains && (overflows_ > 1 || loss_.recent().share() > LossJudge::most_likely_noise);
    if (++trials_ < (is_full ? 5 : doubtful ? 3 : 1)) {
        return try_window(now, 0.7 * window_);
    }
    noise_holds_until_ = now + later(3s, 8 * (now - phase_start_));
    loss_.end_trial(remains && trials_ == 1);
    bursts_from_ = remains ? now : now + 30s;
    if (remains) {
        set_window(is_full ? std::max<double>(before_cut_ / 2, window_) : before_cut_);
    } else {
        // A trial goes lower than it need, and the charge may have been false.
        const double held =
            std::clamp<double>(before_cut_ * (1 - loss_.excess()), window_, 1.25 * window_);
        ceiling_ = static_cast<float>(held);
        overflows_ = std::min<std::uint8_t>(overflows_ + 1, 2);
    }
    resume(now);
    return remains ? Change(RateReason::Noise) : Change{};
}

} // namespace taut::detail
