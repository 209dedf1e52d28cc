#include "engine/queue_meter.h"

#include <algorithm>
#include <bit>

namespace taut::lab {

void QueueMeter::count_wait(Duration wait) {
    constexpr int bits_kept = 8;
    const auto nanoseconds = static_cast<std::uint64_t>(wait.count());
    const int cut = std::max(static_cast<int>(std::bit_width(nanoseconds)) - bits_kept, 0);
    ++waits_[nanoseconds >> cut << cut];
    ++queued_;
    longest_ = std::max(longest_.value_or(wait), wait);
}

std::optional<Duration> QueueMeter::percentile(std::uint64_t percent) const {
    std::uint64_t rank = 0;
    for (const auto& [wait, packets] : waits_) {
        rank += packets;
        if (rank * 100 >= percent * queued_) {
            return Duration(wait);
        }
    }
    return std::nullopt;
}

void QueueMeter::write(JsonWriter& out) const {
    const auto offered = static_cast<double>(std::max<std::uint64_t>(queued_ + overflowed_, 1));
    out.begin_object()
        .field("p50Ms", percentile(50))
        .field("p99Ms", percentile(99))
        .field("maxMs", longest_)
        .field("overflowed", overflowed_)
        .field("overflowShare", static_cast<double>(overflowed_) / offered)
        .end_object();
}

} // namespace taut::lab
