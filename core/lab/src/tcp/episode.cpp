#include "tcp/episode.h"

namespace taut::lab::tcp {

bool Episode::on_ack(const Ack& ack, std::uint64_t sent, bool has_new_data) {
    holds_resends_ = false;
    if (phase_ == Phase::Open) {
        return false;
    }
    const bool is_needless = proves_needless(ack);
    if (is_needless) {
        scoreboard_.forget_losses();
        congestion_.on_undo();
        phase_ = Phase::Open;
    } else if (ack.acknowledged >= end_) {
        congestion_.on_recovered(std::exchange(phase_, Phase::Open));
    } else if (doubts_timeout_ && sent > end_) {
        doubts_timeout_ = ack.advanced;
    } else if (doubts_timeout_ && ack.advanced) {
        doubts_timeout_ = holds_resends_ = has_new_data;
    }
    doubts_timeout_ = doubts_timeout_ && phase_ == Phase::Loss;
    return is_needless;
}

bool Episode::proves_needless(const Ack& ack) {
    // F-RTO (RFC 5682): a segment from before the timeout has arrived, and was never resent.
    const auto is_original = [this](const Outstanding& segment) {
        return !segment.resent() && segment.data.end <= end_;
    };
    if (doubts_timeout_ && std::ranges::any_of(ack.delivered, is_original)) {
        return true;
    }
    // Eifel (RFC 3522): the peer echoes a time from before the resend.
    if (!ack.advanced || ack.delivered.empty() || !std::exchange(awaits_first_advance_, false)) {
        return false;
    }
    const std::optional<Time> resent = ack.delivered.front().first_resent;
    return resent && ack.echo && static_cast<std::int32_t>(*ack.echo - timestamp_at(*resent)) < 0;
}

bool Episode::on_losses(const Scoreboard::Detection& detection, std::uint64_t sent) {
    const bool begins = phase_ == Phase::Open ? scoreboard_.first_lost() != nullptr
                                              : phase_ == Phase::Loss && detection.lost_a_resend;
    if (begins) {
        reduce_window();
        phase_ = Phase::Recovery;
        end_ = sent;
        doubts_timeout_ = holds_resends_ = false;
    }
    return begins;
}

void Episode::on_timeout(std::uint64_t sent, bool is_repeat) {
    if (phase_ == Phase::Open || (phase_ == Phase::Loss && !is_repeat)) {
        reduce_window();
    }
    congestion_.on_timeout(scoreboard_.in_flight());
    doubts_timeout_ = phase_ == Phase::Open || is_repeat;
    holds_resends_ = false;
    phase_ = Phase::Loss;
    end_ = sent;
}

void Episode::reduce_window() {
    congestion_.on_loss();
    awaits_first_advance_ = true;
}

} // namespace taut::lab::tcp
