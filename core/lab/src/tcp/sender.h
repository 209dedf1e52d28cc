#pragma once

#include "tcp/episode.h"
#include "tcp/kernel_timer.h"
#include "tcp/rtt_estimator.h"

namespace taut::lab::tcp {

struct Transmission {
    Range data;
    std::uint32_t number = 0;
    std::optional<Resend> resend;
};

/// The sending half of a connection. As in Linux, one timer serves in turn for the tail-loss probe,
/// the reordering allowance and the retransmission timeout.
class Sender {
public:
    Sender(const TcpConfig& config, const PeerTrace& trace, Counters& counters);

    /// Gives false when the send buffer is full.
    bool write(std::size_t bytes);

    /// The next segment that may be sent now, which is then taken to have been.
    std::optional<Transmission> poll(Time now);

    /// `echo_rtt` is the RTT by the segment's timestamp, if it has one.
    void on_ack(const Segment& segment, std::optional<Duration> echo_rtt, Time now);
    void on_tick(Time now);
    void on_handshake(Duration rtt, Time now);

    std::optional<Time> deadline() const;
    Duration rto() const;
    std::uint64_t acknowledged() const { return acknowledged_; }
    std::uint64_t sent() const { return sent_; }
    std::uint64_t in_flight() const { return scoreboard_.in_flight(); }
    std::uint64_t window() const { return congestion_->window(); }
    Pace pace() const;

    /// Whether more waits than the next round trip can take.
    bool is_backlogged() const { return written_ - sent_ > 2 * window() * mss; }

private:
    struct Probe {
        std::uint64_t end = 0;
        bool resent = false;
    };

    bool has_new_data() const;
    Transmission send_new(Time now);
    Transmission send_again(const Outstanding& segment, Resend resend, Time now);
    Transmission send_probe(Time now);
    Transmission transmit(Outstanding segment, std::optional<Resend> resend, Time now);
    void note_flight();
    void report_rate(std::string_view reason);

    void sample_rtt(std::size_t cumulative, std::optional<Duration> echo_rtt, Time now);
    void add_rtt_sample(Duration sample);
    bool predates_first(std::size_t cumulative) const;
    void judge_probe(const Segment& segment, bool is_news);
    void note_needless_resend();
    std::uint64_t detect_losses(Time now, std::optional<std::string_view> term);
    void update_window(bool advanced, std::uint64_t lost, Time now);
    void on_timeout(Time now);
    Duration reordering_allowance() const;

    std::string_view rto_term() const;
    void arm(Time now, Time since);

    const TcpConfig& config_;
    PeerTrace trace_;
    Counters& counters_;
    RttEstimator rtt_;
    Scoreboard scoreboard_;
    std::unique_ptr<Congestion> congestion_;
    Episode episode_;
    RateSampler rate_;
    KernelTimer timer_;

    std::uint64_t acknowledged_ = 0;
    std::uint64_t sent_ = 0;
    std::uint64_t written_ = 0;
    std::uint32_t transmissions_ = 0;
    std::vector<Outstanding> delivered_; ///< By the ack in hand.

    unsigned timeouts_in_a_row_ = 0;
    unsigned backoff_ = 0;
    bool probe_due_ = false;
    std::optional<Probe> probe_;

    std::uint64_t rtt_round_end_ = 0;
    std::uint64_t allowance_steps_ = 1;
    std::uint64_t allowance_round_end_ = 0;

    std::string_view rate_reason_;
    Time next_paced_{};
    bool awaits_pace_ = false;
};

} // namespace taut::lab::tcp
