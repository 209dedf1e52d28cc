#include "workloads/tally.h"

#include <algorithm>
#include <limits>

#include "results/table.h"

namespace taut::bench {

void Tally::complete(Time due, Time arrival) {
    if (window_.contains(due)) {
        latencies_.push_back(arrival - due);
    }
}

std::optional<double> Tally::percentile_ms(std::size_t per_mille) const {
    const std::size_t rank = (expected_ * per_mille + 999) / 1000;
    if (expected_ - rank < samples_beyond) {
        return std::nullopt;
    }
    if (rank > latencies_.size()) {
        return std::numeric_limits<double>::infinity();
    }
    std::vector<Duration> sorted = latencies_;
    const auto chosen = sorted.begin() + static_cast<std::ptrdiff_t>(rank - 1);
    std::nth_element(sorted.begin(), chosen, sorted.end());
    return in_ms(*chosen);
}

} // namespace taut::bench
