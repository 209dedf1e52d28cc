#include "tcp/sender.h"

namespace taut::lab::tcp {
namespace {

using namespace std::chrono_literals;

// Where Linux's automatic tuning of buffers ends, by default.
constexpr std::uint64_t send_buffer = std::uint64_t{4} << 20;
constexpr std::uint64_t receive_window = std::uint64_t{3} << 20;

constexpr Duration max_rto = 120s;
constexpr Duration least_timer_slack = 2ms;
constexpr std::uint64_t duplicate_threshold = 3;
constexpr std::uint64_t thin_stream_segments = 4;
constexpr unsigned thin_linear_timeouts = 6;

/// RFC 2883: a first block that is already covered reports a segment that came twice.
bool reports_duplicate(const Segment& segment) {
    const std::vector<Range>& blocks = segment.sacks;
    return !blocks.empty() && (blocks[0].end <= *segment.ack ||
                               (blocks.size() > 1 && blocks[1].begin <= blocks[0].begin &&
                                blocks[0].end <= blocks[1].end));
}

} // namespace

Sender::Sender(const TcpConfig& config, const PeerTrace& trace, Counters& counters)
    : config_(config), trace_(trace), counters_(counters), rtt_(config.rto_floor),
      scoreboard_(trace), congestion_(config.bbr ? make_bbr() : make_cubic()), timer_(trace) {}

bool Sender::write(std::size_t bytes) {
    if (written_ - acknowledged_ + bytes > send_buffer) {
        return false;
    }
    if (written_ - sent_ < mss && in_flight() < window() && !scoreboard_.first_lost()) {
        app_limited_until_ = delivered_total_ + in_flight() + 1;
    }
    written_ += bytes;
    return true;
}

std::optional<Transmission> Sender::poll(Time now) {
    if (std::exchange(probe_due_, false)) {
        return send_probe(now);
    }
    const Outstanding* lost = scoreboard_.first_lost();
    if (!lost && !has_new_data()) {
        return std::nullopt;
    }
    if (in_flight() >= window()) {
        window_limited_until_ = sent_;
        return std::nullopt;
    }
    if (lost) {
        const bool is_first = lost == &scoreboard_.first();
        const Transmission transmission = transmit(lost->data, lost->loss, now);
        if (is_first && !timer_.is("reorder")) {
            arm(now, now);
        }
        return transmission;
    }
    const Transmission transmission = send_new(now);
    if (!timer_.deadline() || timer_.is("probe")) {
        arm(now, scoreboard_.first().sent);
    }
    return transmission;
}

bool Sender::has_new_data() const {
    return sent_ < written_ && sent_ - acknowledged_ + mss <= receive_window;
}

Transmission Sender::send_new(Time now) {
    const Range data{sent_, std::min(written_, sent_ + mss)};
    sent_ = data.end;
    return transmit(data, std::nullopt, now);
}

Transmission Sender::send_probe(Time now) {
    const Outstanding last = scoreboard_.last();
    const Transmission transmission =
        has_new_data() ? send_new(now)
                       : transmit(last.data, Resend{last.number, "probe", timer_.term()}, now);
    probe_ = Probe{sent_, transmission.resend.has_value()};
    arm(now, now);
    return transmission;
}

Transmission Sender::transmit(Range data, std::optional<Resend> resend, Time now) {
    if (scoreboard_.empty()) {
        last_delivery_ = now;
    }
    const Transmission transmission{data, transmissions_++, resend};
    scoreboard_.on_sent({.data = data,
                         .number = transmission.number,
                         .sent = now,
                         .resent = resend.has_value(),
                         .delivered_before = delivered_total_,
                         .last_delivery = last_delivery_,
                         .app_limited = delivered_total_ < app_limited_until_});
    congestion_->on_send();
    counters_.retransmits += resend ? 1 : 0;
    return transmission;
}

void Sender::on_ack(const Segment& segment, std::optional<Duration> echo_rtt, Time now) {
    if (*segment.ack > sent_) {
        return;
    }
    const bool advanced = *segment.ack > acknowledged_;
    acknowledged_ = std::max(acknowledged_, *segment.ack);
    delivered_.clear();
    scoreboard_.acknowledge({0, acknowledged_}, true, now, rtt_.min_rtt(), delivered_);
    const std::size_t cumulative = delivered_.size();
    for (const Range& block : segment.sacks) {
        scoreboard_.acknowledge(block, false, now, rtt_.min_rtt(), delivered_);
    }
    if (reports_duplicate(segment)) {
        note_needless_resend();
    }
    sample_rtt(cumulative, advanced ? echo_rtt : std::nullopt, now);
    judge_probe(segment, !delivered_.empty());

    if (phase_ != Phase::Open && acknowledged_ >= episode_end_) {
        congestion_->on_recovered(std::exchange(phase_, Phase::Open));
    }
    if (advanced) {
        timeouts_in_a_row_ = 0;
        arm(now, now);
    }
    update_window(detect_losses(now, std::nullopt), now);
}

// Karn's rule: the ack of a resent segment may be for either copy, so its send time gives no
// sample. A timestamp says which copy it was.
void Sender::sample_rtt(std::size_t cumulative, std::optional<Duration> echo_rtt, Time now) {
    const std::span<const Outstanding> acked = std::span(delivered_).first(cumulative);
    const std::span<const Outstanding> sacked = std::span(delivered_).subspan(cumulative);
    const auto resent = std::ranges::find(acked, true, &Outstanding::resent);
    const auto fresh_sack = std::ranges::find(sacked, false, &Outstanding::resent);
    if (!acked.empty() && resent == acked.end()) {
        add_rtt_sample(now - acked.front().sent);
    } else if (fresh_sack != sacked.end()) {
        add_rtt_sample(now - fresh_sack->sent);
    } else if (echo_rtt) {
        add_rtt_sample(*echo_rtt);
    } else if (resent != acked.end()) {
        trace_.numbered(EventType::RttSkipped, resent->number);
    }
}

void Sender::add_rtt_sample(Duration sample) {
    const bool round_ended = acknowledged_ > rtt_round_end_;
    if (round_ended) {
        rtt_round_end_ = sent_;
    }
    rtt_.add(sample, round_ended);
    backoff_ = 0;
    trace_.rtt({sample, rtt_.srtt(), rtt_.deviation(), rto()}, rtt_.floor());
}

// RFC 8985, section 7.4: unless the peer shows that it got both copies, the probe mended a loss.
void Sender::judge_probe(const Segment& segment, bool is_news) {
    if (!probe_ || *segment.ack < probe_->end) {
        return;
    }
    const bool bare_duplicate_ack = !is_news && segment.data.begin == segment.data.end;
    if (!probe_->resent || reports_duplicate(segment) || bare_duplicate_ack) {
        probe_.reset();
    } else if (*segment.ack > probe_->end) {
        probe_.reset();
        congestion_->on_loss();
        congestion_->on_recovered(Phase::Recovery);
    }
}

void Sender::note_needless_resend() {
    ++counters_.spurious;
    if (scoreboard_.saw_reordering() && acknowledged_ >= allowance_round_end_) {
        ++allowance_steps_;
        allowance_round_end_ = sent_;
    }
}

Duration Sender::reordering_allowance() const {
    if (!scoreboard_.saw_reordering() &&
        (phase_ != Phase::Open || scoreboard_.sacked() >= duplicate_threshold)) {
        return {};
    }
    return std::min(rtt_.min_rtt() / 4 * static_cast<Duration::rep>(allowance_steps_), rtt_.srtt());
}

std::uint64_t Sender::detect_losses(Time now, std::optional<std::string_view> term) {
    const auto [lost, wait] = scoreboard_.detect_losses(now, reordering_allowance(), term);
    if (scoreboard_.first_lost() && phase_ == Phase::Open) {
        begin_episode(Phase::Recovery);
    }
    if (wait) {
        timer_.set("reorder", now, *wait + least_timer_slack, "reordering");
    } else if (!timer_.deadline() || (timer_.is("probe") && phase_ != Phase::Open)) {
        arm(now, scoreboard_.empty() ? now : scoreboard_.first().sent);
    }
    return lost;
}

void Sender::update_window(std::uint64_t lost, Time now) {
    if (delivered_.empty() && lost == 0) {
        return;
    }
    AckSignal signal{.now = now,
                     .phase = phase_,
                     .delivered = delivered_.size(),
                     .lost = lost,
                     .in_flight = in_flight(),
                     .window_limited = acknowledged_ <= window_limited_until_,
                     .min_rtt = rtt_.min_rtt()};
    if (!delivered_.empty()) {
        delivered_total_ += delivered_.size();
        last_delivery_ = now;
        const Outstanding& latest = *std::ranges::max_element(delivered_, {}, &Outstanding::number);
        signal.round_ended = latest.delivered_before >= rate_round_end_;
        rate_round_end_ = signal.round_ended ? delivered_total_ : rate_round_end_;
        const std::chrono::duration<double> interval = now - latest.last_delivery;
        if (interval >= rtt_.min_rtt() && interval.count() > 0) {
            const auto count = static_cast<double>(delivered_total_ - latest.delivered_before);
            signal.rate = DeliveryRate{count / interval.count(), latest.app_limited};
        }
    }
    congestion_->on_ack(signal);
}

void Sender::on_tick(Time now) {
    if (!timer_.fire_if_due(now) || scoreboard_.empty()) {
        return;
    }
    if (timer_.name() == "probe") {
        probe_due_ = true;
    } else if (timer_.name() == "reorder") {
        delivered_.clear();
        update_window(detect_losses(now, timer_.term()), now);
    } else {
        on_timeout(now);
    }
}

void Sender::on_timeout(Time now) {
    ++counters_.timeouts;
    ++timeouts_in_a_row_;
    scoreboard_.on_timeout(now, reordering_allowance(), timer_.term());
    begin_episode(Phase::Loss);
    congestion_->on_timeout(in_flight());

    const bool thin = config_.thin_timeouts && !congestion_->in_initial_slow_start() &&
                      scoreboard_.unacknowledged() < thin_stream_segments;
    backoff_ = thin && timeouts_in_a_row_ <= thin_linear_timeouts ? 0 : backoff_ + 1;
    arm(now, now);
}

void Sender::begin_episode(Phase phase) {
    if (phase_ == Phase::Open) {
        congestion_->on_loss();
    }
    phase_ = phase;
    episode_end_ = sent_;
    probe_.reset();
}

Duration Sender::rto() const {
    return std::min(rtt_.rto() * (std::int64_t{1} << std::min(backoff_, 16U)), max_rto);
}

std::string_view Sender::rto_term() const {
    return backoff_ > 0 ? "backoff" : rtt_.term();
}

// The timeout runs from `since`. A probe takes its place when that is sooner or no later.
void Sender::arm(Time now, Time since) {
    if (scoreboard_.empty()) {
        timer_.stop();
        return;
    }
    const Duration until_timeout = std::max(since + rto() - now, jiffy);
    if (phase_ != Phase::Open || scoreboard_.sacked() > 0 || probe_) {
        timer_.set("retransmit", now, until_timeout, rto_term());
        return;
    }
    // The ack of a lone segment may be delayed, so the probe waits for that too.
    const Duration slack = scoreboard_.unacknowledged() == 1 ? rtt_.floor() : least_timer_slack;
    const Duration until_probe = 2 * rtt_.srtt() + slack;
    if (rtt_.has_sample() && until_probe < until_timeout) {
        timer_.set("probe", now, until_probe, "twoRtt");
    } else {
        timer_.set("probe", now, until_timeout, rto_term());
    }
}

} // namespace taut::lab::tcp
