#include "engine/flow_meter.h"

#include <numeric>

namespace taut::lab {
namespace {

/// Quantiles are counted in ten-thousandths, so that ranks come from whole numbers.
constexpr std::uint64_t whole_quantile = 10'000;

Duration nearest_rank(const std::vector<Duration>& sorted, std::uint64_t quantile) {
    const std::uint64_t rank = (quantile * sorted.size() + whole_quantile - 1) / whole_quantile;
    return sorted[static_cast<std::size_t>(std::max<std::uint64_t>(rank, 1) - 1)];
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

void FlowMeter::count_packet(std::size_t bytes) {
    ++packets_;
    wire_bytes_ += bytes;
}

void FlowMeter::count_payload(Time now) {
    if (now >= warmup_) {
        payload_bytes_ += flow_.workload.bytes;
        last_payload_ = now;
    }
}

void FlowMeter::count_completed(const Sample& sample) {
    ++completed_;
    if (sample.due >= warmup_) {
        samples_.push_back(sample);
    }
    if (recent_ && samples_.size() > *recent_) {
        samples_.pop_front();
    }
}

void FlowMeter::write(JsonWriter& out, Time now, const std::vector<Sample>& under_way,
                      const Counters& counters) const {
    out.begin_object()
        .field("name", flow_.name)
        .field("transport", flow_.over_tcp() ? "tcp" : "taut")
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
    const bool finished =
        planned && sent_ == std::uint64_t{*planned} * flow_.copies && under_way.empty();
    write_wire(out, finished ? last_payload_ : now);
    out.field("retransmits", counters.retransmits)
        .field("spuriousLosses", counters.spurious)
        .field("timeouts", counters.timeouts)
        .field("repairSent", counters.repair_packets)
        .end_object();
}

// Leaving out a message that is stuck would flatter a transport that has collapsed. Counting one
// that has only just left would flatter every transport.
std::vector<Duration> FlowMeter::sorted_latencies(const std::vector<Sample>& under_way) const {
    std::vector<Duration> sorted;
    sorted.reserve(samples_.size());
    for (const Sample& sample : samples_) {
        sorted.push_back(sample.latency);
    }
    radix_sort(sorted);
    const Duration median = sorted.empty() ? Duration{} : nearest_rank(sorted, 5'000);
    std::vector<Duration> stuck;
    for (const Sample& sample : under_way) {
        if (sample.due >= warmup_ && sample.latency > median) {
            stuck.push_back(sample.latency);
        }
    }
    radix_sort(stuck);
    std::vector<Duration> all(sorted.size() + stuck.size());
    std::ranges::merge(sorted, stuck, all.begin());
    return all;
}

void FlowMeter::write_latency(JsonWriter& out, const std::vector<Sample>& under_way) const {
    const std::vector<Duration> sorted = sorted_latencies(under_way);
    write_distribution(out, sorted);
    if (sorted.empty()) {
        out.field("latencyMs", std::nullopt).field("p99Message", std::nullopt);
        return;
    }
    const Duration p99 = nearest_rank(sorted, 9'900);
    out.key("latencyMs")
        .begin_object()
        .field("count", sorted.size())
        .field("min", sorted.front())
        .field("mean", mean_of(sorted))
        .field("p50", nearest_rank(sorted, 5'000))
        .field("p90", nearest_rank(sorted, 9'000))
        .field("p99", p99)
        .field("p999", nearest_rank(sorted, 9'990))
        .field("max", sorted.back())
        .end_object();

    const Sample* completed = find_latency(samples_, p99);
    const Sample& sample = completed ? *completed : *find_latency(under_way, p99);
    out.key("p99Message")
        .begin_object()
        .field("message", sample.message)
        .field("copy", sample.copy)
        .field("dueMs", sample.due)
        .field("latencyMs", sample.latency)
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
    const Duration span = end - std::max(warmup_, flow_.workload.start);
    out.field("goodputMbps",
              span > Duration{} ? payload * 8e3 / static_cast<double>(span.count()) : 0.0);
}

} // namespace taut::lab
