#include "workloads/batches.h"

#include <algorithm>

namespace taut::bench {

double estimated_load(const Batch& cases) {
    double load = 0;
    for (const auto& [row, contender] : cases) {
        const auto* taut = std::get_if<TautSettings>(&contender->settings);
        const double repair = taut != nullptr && row->link.loss > 0 ? taut->config.redundancy : 0;
        if (row->is_stream()) {
            const double packets_per_message = 1.7; // Acks included; repair mostly rides along.
            load += static_cast<double>(row->rate * row->flows) * packets_per_message;
        } else {
            load += row->flows * 1000 / in_ms(row->link.delay) * (1 + std::min(repair, 2.0));
        }
    }
    return load;
}

std::vector<Batch> pack_batches(const std::vector<Batch>& rows, double max_load) {
    // First fit, heaviest first.
    std::multimap<double, Batch, std::greater<>> pieces;
    for (const Batch& row : rows) {
        if (estimated_load(row) > max_load) {
            for (const LatencyCase& what : row) {
                pieces.emplace(estimated_load({what}), Batch{what});
            }
        } else if (!row.empty()) {
            pieces.emplace(estimated_load(row), row);
        }
    }
    std::vector<Batch> batches;
    for (const auto& [load, piece] : pieces) {
        const auto roomy = std::find_if(
            batches.begin(), batches.end(),
            [room = max_load - load](const Batch& batch) { return estimated_load(batch) <= room; });
        Batch& batch = roomy == batches.end() ? batches.emplace_back() : *roomy;
        batch.insert(batch.end(), piece.begin(), piece.end());
    }
    return batches;
}

} // namespace taut::bench
