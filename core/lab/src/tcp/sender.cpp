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
constexpr std::uint32_t unpaced_segments = 10;

/// RFC 2883: a first block that is already covered reports a segment that came twice.
bool reports_duplicate(const Segment& segment) {
    const std::vector<Range>& blocks = segment.sacks;
    return !blocks.empty() && (blocks[0].end <= *segment.ack ||
                               (blocks.size() > 1 && blocks[1].begin <= blocks[0].begin &&
                                blocks[0].end <= blocks[1].end));
}

std::unique_ptr<Congestion> make_congestion(TcpCongestion kind) {
    if (kind == TcpCongestion::Bbr) {
        return make_bbr();
    }
    return kind == TcpCongestion::Reno ? make_reno() : make_cubic();
}

} // namespace

Sender::Sender(const TcpConfig& config, const PeerTrace& trace, Counters& counters)
    : config_(config), trace_(trace), counters_(counters), rtt_(config.rto_floor),
      scoreboard_(trace), congestion_(make_congestion(config.congestion)),
      episode_(scoreboard_, *congestion_), timer_(trace) {}

bool Sender::write(std::size_t bytes) {
    if (written_ - acknowledged_ + bytes > send_buffer) {
        return false;
    }
    if (written_ - sent_ < mss && in_flight() < window() && !scoreboard_.first_lost()) {
        rate_.on_app_limited(in_flight());
    }
    written_ += bytes;
    return true;
}

std::optional<Time> Sender::deadline() const {
    return earliest(timer_.deadline(), awaits_pace_ ? std::optional(next_paced_) : std::nullopt);
}

std::optional<Transmission> Sender::poll(Time now) {
    awaits_pace_ = false;
    if (std::exchange(probe_due_, false)) {
        return send_probe(now);
    }
    const Outstanding* lost = episode_.holds_resends() ? nullptr : scoreboard_.first_lost();
    if (!lost && !has_new_data()) {
        return std::nullopt;
    }
    if (in_flight() >= window()) {
        note_flight();
        return std::nullopt;
    }
    if (now < next_paced_) {
        awaits_pace_ = true;
        return std::nullopt;
    }
    if (lost) {
        const bool is_first = lost == &scoreboard_.first();
        const Transmission transmission = send_again(*lost, *lost->loss, now);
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
    const Transmission transmission = transmit({.data = data}, std::nullopt, now);
    note_flight();
    return transmission;
}

Transmission Sender::send_again(const Outstanding& segment, Resend resend, Time now) {
    scoreboard_.merge_followers(segment);
    ++counters_.retransmits;
    return transmit({.data = segment.data, .first_resent = segment.first_resent.value_or(now)},
                    resend, now);
}

Transmission Sender::send_probe(Time now) {
    const Outstanding& last = scoreboard_.last();
    const Transmission transmission =
        has_new_data() ? send_new(now)
                       : send_again(last, {last.number, "probe", timer_.term()}, now);
    probe_ = Probe{sent_, transmission.resend.has_value()};
    arm(now, now);
    return transmission;
}

Transmission Sender::transmit(Outstanding segment, std::optional<Resend> resend, Time now) {
    segment.number = transmissions_++;
    segment.sent = now;
    segment.stamp = rate_.on_send(now, scoreboard_.empty());
    congestion_->on_send(now, in_flight() == 0, segment.stamp.app_limited);
    scoreboard_.on_sent(segment);

    // The start of a merged segment may have been acknowledged by itself.
    const Range data{std::max(segment.data.begin, acknowledged_), segment.data.end};
    if (const auto rate = congestion_->pacing_rate(); rate && transmissions_ >= unpaced_segments) {
        const double nanoseconds = 1e9 * static_cast<double>(data.end - data.begin) / *rate;
        next_paced_ = now + Duration(static_cast<Duration::rep>(nanoseconds));
    }
    return {data, segment.number, resend};
}

void Sender::note_flight() {
    congestion_->on_flight(
        {acknowledged_, sent_, scoreboard_.unacknowledged(), in_flight() >= window()});
}

Pace Sender::pace() const {
    const std::uint64_t bytes = window() * mss;
    const double clocked =
        rtt_.srtt() > Duration{} ? static_cast<double>(bytes) / in_seconds(rtt_.srtt()) : 0;
    return {8 * congestion_->pacing_rate().value_or(clocked), bytes, rtt_.srtt()};
}

void Sender::report_rate(std::string_view reason) {
    if (std::exchange(rate_reason_, reason) != reason) {
        trace_.rate(pace(), std::max(rtt_.srtt() - rtt_.min_rtt(), Duration{}), reason);
    }
}

void Sender::on_handshake(Duration rtt, Time now) {
    add_rtt_sample(rtt);
    congestion_->on_handshake(rtt, now);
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
    // After lost acks several blocks are news. Taken latest first, they would look like reordering.
    std::vector<Range> blocks = segment.sacks;
    std::ranges::sort(blocks, {}, &Range::begin);
    for (const Range& block : blocks) {
        scoreboard_.acknowledge(block, false, now, rtt_.min_rtt(), delivered_);
    }
    if (reports_duplicate(segment)) {
        note_needless_resend();
    }
    sample_rtt(cumulative, advanced ? echo_rtt : std::nullopt, now);
    judge_probe(segment, !delivered_.empty());

    const auto echo = segment.timestamps ? std::optional(segment.timestamps->echo) : std::nullopt;
    if (episode_.on_ack({acknowledged_, advanced, delivered_, echo}, sent_, has_new_data())) {
        report_rate("undo");
    }
    if (advanced) {
        timeouts_in_a_row_ = 0;
    }
    if (advanced || predates_first(cumulative)) {
        arm(now, now);
    }
    update_window(advanced, detect_losses(now, std::nullopt), now);
}

// While SACKs come for what was sent before a resend, the resend's own ack is not yet due.
bool Sender::predates_first(std::size_t cumulative) const {
    const std::span<const Outstanding> sacked = std::span(delivered_).subspan(cumulative);
    return !scoreboard_.empty() && std::ranges::any_of(sacked, [this](const Outstanding& segment) {
        return !segment.resent() && segment.sent < scoreboard_.first().sent;
    });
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
        report_rate(congestion_->state(Phase::Recovery));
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
        (episode_.phase() != Phase::Open || scoreboard_.sacked() >= duplicate_threshold)) {
        return {};
    }
    return std::min(rtt_.min_rtt() / 4 * static_cast<Duration::rep>(allowance_steps_), rtt_.srtt());
}

std::uint64_t Sender::detect_losses(Time now, std::optional<std::string_view> term) {
    const auto detection = scoreboard_.detect_losses(now, reordering_allowance(), term);
    if (episode_.on_losses(detection, sent_)) {
        probe_.reset();
        if (term) {
            congestion_->on_overdue(in_flight());
        }
    }
    if (detection.wait) {
        timer_.set("reorder", now, *detection.wait + least_timer_slack, "reordering");
    } else if (!timer_.deadline() || (timer_.is("probe") && episode_.phase() != Phase::Open)) {
        arm(now, scoreboard_.empty() ? now : scoreboard_.first().sent);
    }
    return detection.lost;
}

void Sender::update_window(bool advanced, std::uint64_t lost, Time now) {
    if (delivered_.empty()) {
        return;
    }
    const Outstanding& latest = *std::ranges::max_element(delivered_, {}, &Outstanding::number);
    const std::optional<DeliveryRate> rate =
        rate_.on_delivered(delivered_.size(), latest.stamp, latest.sent, now, rtt_.min_rtt());
    congestion_->on_ack({.now = now,
                         .phase = episode_.phase(),
                         .advanced = advanced,
                         .delivered = delivered_.size(),
                         .delivered_total = rate_.delivered(),
                         .lost = lost,
                         .in_flight = in_flight(),
                         .min_rtt = rtt_.min_rtt(),
                         .rtt = latest.resent() ? std::nullopt : std::optional(now - latest.sent),
                         .rate = rate});
    report_rate(congestion_->state(episode_.phase()));
}

void Sender::on_tick(Time now) {
    if (!timer_.fire_if_due(now) || scoreboard_.empty()) {
        return;
    }
    if (timer_.name() == "probe") {
        probe_due_ = true;
    } else if (timer_.name() == "reorder") {
        detect_losses(now, timer_.term());
    } else {
        on_timeout(now);
    }
}

void Sender::on_timeout(Time now) {
    ++counters_.timeouts;
    scoreboard_.on_timeout(now, reordering_allowance(), timer_.term());
    episode_.on_timeout(sent_, timeouts_in_a_row_++ > 0);
    report_rate("timeout");
    probe_.reset();
    next_paced_ = now;

    scoreboard_.merge_followers(scoreboard_.first()); // What is merged counts as one.
    const bool thin = config_.thin_timeouts && !congestion_->in_initial_slow_start() &&
                      scoreboard_.unacknowledged() < thin_stream_segments;
    backoff_ = thin && timeouts_in_a_row_ <= thin_linear_timeouts ? 0 : backoff_ + 1;
    arm(now, now);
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
    if (episode_.phase() != Phase::Open || scoreboard_.sacked() > 0 || probe_) {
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
