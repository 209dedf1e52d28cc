#pragma once

#include <deque>

#include "engine/queue_meter.h"
#include "engine/series.h"

namespace taut::lab {

struct Sample {
    Duration latency{};
    Time due{};
    std::uint32_t message = 0;
    std::uint32_t copy = 0;
};

/// What a flow's copies know, and its meter does not.
struct Standing {
    std::vector<Sample> under_way; ///< The ages of the messages that are yet to complete.
    Counters counters;
    Duration longest_gap{};
};

/// A message that reached the application again, or out of its turn.
struct Misdelivery {
    Time at{};
    std::uint32_t message = 0;
    std::uint32_t expected = 0;
    std::string_view fault;

    void write(JsonWriter& out) const;
};

/// Whether a message that the network loses is sent again.
bool is_reliable(const Flow& flow);

/// The figures of one flow, pooled over its copies.
class FlowMeter {
public:
    FlowMeter(const Flow& flow, const Scenario& scenario, std::optional<std::size_t> recent);

    bool keeps_only_recent() const { return recent_.has_value(); }

    Duration warmup() const { return warmup_; }

    /// From now on the report has `queue`.
    void expect_queue() { meets_queue_ = true; }

    void count_sent(Time due);
    void count_outcome(Outcome outcome) { ++outcomes_[static_cast<std::size_t>(outcome)]; }
    void count_packet(const DatagramEvent& event, std::size_t bytes, bool is_forward);
    void count_route(const Names& via);
    void count_payload(Time now);
    void count_completed(const Sample& sample);
    void count_misdelivery(const Misdelivery& misdelivery);

    void sample(Trace& trace, const Pace& pace);
    void write(JsonWriter& out, Time now, const Standing& standing) const;

private:
    /// Each list is in ascending order.
    struct Latencies {
        std::vector<Duration> waiting; ///< The ages of the late messages that are yet to arrive.
        std::vector<Duration> all;     ///< Those, and the latencies of the ones that have.
    };

    Latencies sorted_latencies(const std::vector<Sample>& under_way) const;
    std::uint64_t count_lost(const std::vector<Sample>& under_way) const;
    void write_latency(JsonWriter& out, const std::vector<Sample>& under_way) const;
    void write_message(JsonWriter& out, Duration latency,
                       const std::vector<Sample>& under_way) const;
    void write_wire(JsonWriter& out, Time end) const;
    void write_routes(JsonWriter& out) const;
    void write_misdeliveries(JsonWriter& out) const;

    const Flow& flow_;
    Duration warmup_;
    Duration sample_interval_;
    std::optional<std::size_t> recent_;
    std::deque<Sample> samples_;
    std::uint64_t sent_ = 0;
    std::uint64_t completed_ = 0;
    std::uint64_t incomplete_ = 0; ///< Of the messages due since the warm-up.
    Duration slowest_{};
    std::array<std::uint64_t, 3> outcomes_{};
    std::uint64_t packets_ = 0;
    std::uint64_t wire_bytes_ = 0;
    std::uint64_t payload_bytes_ = 0;
    Time last_payload_{};
    bool meets_queue_ = false;
    QueueMeter queue_;
    Series series_;
    std::vector<std::pair<Names, std::uint64_t>> routes_; ///< Relays, and packets sent by them.
    std::uint64_t misdelivered_ = 0;
    Misdelivery first_misdelivery_;
};

} // namespace taut::lab
