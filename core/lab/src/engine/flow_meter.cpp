#include "engine/flow_meter.h"

#include <numeric>

namespace taut::lab {
namespace {

/// Quantiles are counted in ten-thousandths, so that ranks come from whole numbers.
constexpr std::uint64_t whole_quantile = 10'000;

struct Percentile {
    const char* name;
    std::uint64_t quantile;
};

constexpr std::array percentiles = {Percentile{"p50", 5'000}, Percentile{"p90", 9'000},
                                    Percentile{"p99", 9'900}, Percentile{"p999", 9'990},
                                    Percentile{"max", whole_quantile}};

/// A late message that has waited this long may turn out slower than any that has arrived.
constexpr Duration stalled_after = std::chrono::seconds(1);

std::size_t place_of_rank(std::size_t count, std::uint64_t quantile) {
    const std::uint64_t rank = (quantile * count + whole_quantile - 1) / whole_quantile;
    return static_cast<std::size_t>(std::max<std::uint64_t>(rank, 1) - 1);
}

Duration nearest_rank(const std::vector<Duration>& sorted, std::uint64_t quantile) {
    return sorted[place_of_rank(sorted.size(), quantile)];
}

/// Whether the messages that are still waiting fill the ranks from this one up, or are stuck below
/// it in such numbers that they can move it by one rank in a hundred.
bool is_stalled(const std::vector<Duration>& all, const std::vector<Duration>& waiting,
                std::uint64_t quantile) {
    const std::size_t place = place_of_rank(all.size(), quantile);
    const auto stuck = std::ranges::lower_bound(waiting, std::min(all[place], stalled_after));
    const auto above = std::ranges::lower_bound(waiting, all[place]);
    return static_cast<std::size_t>(waiting.end() - stuck) >= all.size() - place ||
           static_cast<std::size_t>(above - stuck) * 100 >= all.size();
}

/// Sorts latencies, which are not negative. On a long run `std::sort` takes 4% of the time.
void radix_sort(std::vector<Duration>& latencies) {
    constexpr int digit_bits = 9;
    if (latencies.empty()) {
        return;
    }
    std::vector<Duration> spare(latencies.size());
    const Duration::rep longest = std::ranges::max(latencies).count();
    for (int shift = 0; shift < 63 && (longest >> shift) > 0; shift += digit_bits) {
        std::array<std::size_t, 1 << digit_bits> places{};
        const auto place_of = [&](Duration latency) -> std::size_t& {
            return places[static_cast<std::size_t>(latency.count() >> shift) % places.size()];
        };
        for (const Duration latency : latencies) {
            ++place_of(latency);
        }
        std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
        for (const Duration latency : latencies) {
            spare[place_of(latency)++] = latency;
        }
        latencies.swap(spare);
    }
}

Duration mean_of(const std::vector<Duration>& latencies) {
    double sum = 0;
    for (const Duration latency : latencies) {
        sum += static_cast<double>(latency.count());
    }
    return Duration(static_cast<Duration::rep>(sum / static_cast<double>(latencies.size())));
}

/// Steps of 1% up to p90, and finer ones in the tail.
void write_distribution(JsonWriter& out, const std::vector<Duration>& sorted) {
    out.key("distribution").begin_list();
    for (std::uint64_t quantile = 0; !sorted.empty() && quantile <= whole_quantile;) {
        out.begin_list()
            .value(static_cast<double>(quantile) / whole_quantile)
            .value(nearest_rank(sorted, quantile))
            .end_list();
        quantile += quantile < 9'000 ? 100 : quantile < 9'900 ? 25 : quantile < 9'990 ? 5 : 1;
    }
    out.end_list();
}

template <typename Samples>
const Sample* find_latency(const Samples& samples, Duration latency) {
    const auto found = std::ranges::find(samples, latency, &Sample::latency);
    return found == samples.end() ? nullptr : &*found;
}

} // namespace

bool is_reliable(const Flow& flow) {
    return !flow.over_taut() || flow.workload.cls != Class::Unreliable;
}

FlowMeter::FlowMeter(const Flow& flow, const Scenario& scenario, std::optional<std::size_t> recent)
    : flow_(flow), warmup_(scenario.warmup), sample_interval_(scenario.sample_interval),
      recent_(recent), meets_queue_(scenario.link.impairments.rate || scenario.link.capacity) {}

void FlowMeter::count_sent(Time due) {
    ++sent_;
    incomplete_ += due >= warmup_ ? 1 : 0;
}

void FlowMeter::count_packet(const DatagramEvent& event, std::size_t bytes, bool is_forward) {
    const bool is_warm = event.id.sent >= warmup_;
    if (is_warm) {
        ++packets_;
        wire_bytes_ += bytes;
    }
    if (!is_forward) {
        return;
    }
    Series::Interval& interval = series_.interval();
    interval.sent_bytes += bytes;
    if (event.fate == Fate::QueueFull) {
        ++interval.overflowed;
        if (is_warm) {
            queue_.count_overflow();
        }
    } else if (event.fate != Fate::TooBig && event.fate != Fate::Partitioned) {
        ++interval.queued;
        interval.nanoseconds_waited += static_cast<double>(event.queued.count());
        if (is_warm && meets_queue_) {
            queue_.count_wait(event.queued);
        }
    }
}

void FlowMeter::count_route(const Names& via) {
    for (auto& [known, packets] : routes_) {
        if (known == via) {
            ++packets;
            return;
        }
    }
    routes_.emplace_back(via, 1);
}

void FlowMeter::count_payload(Time now) {
    series_.interval().payload_bytes += flow_.workload.bytes;
    if (now >= warmup_) {
        payload_bytes_ += flow_.workload.bytes;
        last_payload_ = now;
    }
}

void FlowMeter::count_completed(const Sample& sample) {
    ++completed_;
    slowest_ = std::max(slowest_, sample.latency);
    if (sample.due >= warmup_) {
        samples_.push_back(sample);
        --incomplete_;
    }
    if (recent_ && samples_.size() > *recent_) {
        samples_.pop_front();
    }
}

void FlowMeter::count_misdelivery(const Misdelivery& misdelivery) {
    if (misdelivered_++ == 0) {
        first_misdelivery_ = misdelivery;
    }
}

void FlowMeter::sample(Trace& trace, const Pace& pace) {
    const bool keep = !recent_ && trace.now() / sample_interval_ <= max_samples;
    series_.sample(trace, flow_, sample_interval_, pace, keep);
}

void FlowMeter::write(JsonWriter& out, Time now, const Standing& standing) const {
    const auto& [under_way, counters, longest_gap] = standing;
    out.begin_object()
        .field("name", flow_.name)
        .field("transport", flow_.transport_name)
        .field("workload", name_of(flow_.workload.type));
    out.key("messages")
        .begin_object()
        .field("sent", sent_)
        .field("delivered", completed_)
        .field("undelivered", sent_ - completed_)
        .end_object();
    out.key("outcomes")
        .begin_object()
        .field("delivered", outcomes_[0])
        .field("dropped", outcomes_[1])
        .field("unknown", outcomes_[2])
        .end_object();
    write_latency(out, under_way);
    const auto& planned = flow_.workload.messages;
    const bool made_all =
        now >= flow_.workload.stop || (planned && sent_ == std::uint64_t{*planned} * flow_.copies);
    const bool finished = made_all && (under_way.empty() || !is_reliable(flow_));
    write_wire(out, finished ? last_payload_ : now);
    out.field("retransmits", counters.retransmits)
        .field("spuriousLosses", counters.spurious)
        .field("timeouts", counters.timeouts)
        .field("repairSent", counters.repair_packets)
        .field("longestGapMs", longest_gap);
    if (meets_queue_) {
        queue_.write(out.key("queue"));
    }
    if (flow_.over_mesh()) {
        write_routes(out);
    }
    if (flow_.over_textbook()) {
        write_misdeliveries(out);
    }
    if (sample_interval_ > Duration{} && !recent_) {
        series_.write(out.key("series"));
    }
    out.end_object();
}

void FlowMeter::write_routes(JsonWriter& out) const {
    out.key("routes").begin_list();
    for (const auto& [via, packets] : routes_) {
        out.begin_object().field("via", via).field("packets", packets).end_object();
    }
    out.end_list();
}

void FlowMeter::write_misdeliveries(JsonWriter& out) const {
    out.key("misdelivered").begin_object().field("count", misdelivered_).key("first");
    if (misdelivered_ == 0) {
        out.value(std::nullopt);
    } else {
        first_misdelivery_.write(out.begin_object().field("atMs", first_misdelivery_.at));
        out.end_object();
    }
    out.end_object();
}

void Misdelivery::write(JsonWriter& out) const {
    out.field("message", message).field("expected", expected).field("fault", fault);
}

// Leaving out a message that is stuck would flatter a transport that has collapsed. Counting one
// that has only just left would flatter every transport.
FlowMeter::Latencies FlowMeter::sorted_latencies(const std::vector<Sample>& under_way) const {
    std::vector<Duration> sorted;
    sorted.reserve(samples_.size());
    for (const Sample& sample : samples_) {
        sorted.push_back(sample.latency);
    }
    radix_sort(sorted);
    const Duration late_after =
        sorted.empty() ? Duration{}
                       : std::min(nearest_rank(sorted, 5'000), sorted.front() + stalled_after);
    Latencies latencies;
    for (const Sample& sample : under_way) {
        if (is_reliable(flow_) && sample.due >= warmup_ && sample.latency > late_after) {
            latencies.waiting.push_back(sample.latency);
        }
    }
    radix_sort(latencies.waiting);
    latencies.all.resize(sorted.size() + latencies.waiting.size());
    std::ranges::merge(sorted, latencies.waiting, latencies.all.begin());
    return latencies;
}

// Nobody learns that a class 0 message was lost. It is taken to be, once none has been as slow.
std::uint64_t FlowMeter::count_lost(const std::vector<Sample>& under_way) const {
    const auto may_arrive = [this](const Sample& sample) {
        return sample.due >= warmup_ &&
               (is_reliable(flow_) ||
                sample.latency <= (completed_ > 0 ? slowest_ : stalled_after));
    };
    return incomplete_ - static_cast<std::uint64_t>(std::ranges::count_if(under_way, may_arrive));
}

void FlowMeter::write_latency(JsonWriter& out, const std::vector<Sample>& under_way) const {
    const auto [waiting, all] = sorted_latencies(under_way);
    out.key("missing")
        .begin_object()
        .field("waiting", waiting.size())
        .field("lost", count_lost(under_way))
        .end_object();
    out.key("stalled").begin_list();
    for (const auto& [name, quantile] : percentiles) {
        if (!waiting.empty() && is_stalled(all, waiting, quantile)) {
            out.value(name);
        }
    }
    out.end_list();

    write_distribution(out, all);
    if (all.empty()) {
        out.field("latencyMs", std::nullopt).field("p99Message", std::nullopt);
        return;
    }
    out.key("latencyMs")
        .begin_object()
        .field("count", all.size())
        .field("min", all.front())
        .field("mean", mean_of(all));
    for (const auto& [name, quantile] : percentiles) {
        out.field(name, nearest_rank(all, quantile));
    }
    out.end_object();
    write_message(out.key("p99Message"), nearest_rank(all, 9'900), under_way);
}

void FlowMeter::write_message(JsonWriter& out, Duration latency,
                              const std::vector<Sample>& under_way) const {
    const Sample* completed = find_latency(samples_, latency);
    const Sample& sample = completed ? *completed : *find_latency(under_way, latency);
    out.begin_object()
        .field("message", sample.message)
        .field("copy", sample.copy)
        .field("dueMs", sample.due)
        .field("latencyMs", sample.latency)
        .field("delivered", completed != nullptr)
        .end_object();
}

void FlowMeter::write_wire(JsonWriter& out, Time end) const {
    const auto payload = static_cast<double>(payload_bytes_);
    const auto ratio = static_cast<double>(wire_bytes_) / std::max(payload, 1.0);
    out.key("wire")
        .begin_object()
        .field("packets", packets_)
        .field("bytes", wire_bytes_)
        .field("payloadBytes", payload_bytes_)
        .field("ratio", payload_bytes_ > 0 ? std::optional(ratio) : std::nullopt)
        .end_object();
    // On a link with no delay a transfer takes no time, which is not a rate of zero.
    const Duration span = std::max(end - std::max(warmup_, flow_.workload.start), Duration(1));
    out.field("goodputMbps", payload * 8e3 / static_cast<double>(span.count()));
}

} // namespace taut::lab
