#include "workloads/trial.h"

namespace taut::bench {

using namespace std::chrono_literals;

Trial::Trial(const LatencyCase& what, const std::vector<PipePair>& pipes, Time start, double phase,
             const Timing& timing)
    : case_(what), tally_({start + timing.warm_up, start + timing.warm_up + timing.counted}) {
    const LatencyRow& row = *what.row;
    const Duration period = row.is_stream() ? Duration(1s) / row.rate : 2 * row.link.delay;
    const Duration spacing = period / std::ssize(pipes);
    Time first = start + std::chrono::duration_cast<Duration>(spacing * phase);
    for (const auto& [a, b] : pipes) {
        if (row.is_stream()) {
            const Timetable timetable{first, row.rate};
            ends_.push_back(std::make_unique<StreamSender>(*a, row.size, timetable, tally_));
            ends_.push_back(std::make_unique<StreamReceiver>(*b, row.size, timetable, tally_));
        } else {
            ends_.push_back(std::make_unique<Requester>(*a, row.size, first, tally_));
            ends_.push_back(std::make_unique<Echoer>(*b, row.size, tally_));
        }
        first += spacing;
    }
}

Record Trial::record(const std::string& backend, std::uint64_t wire_bytes) const {
    const auto percentile = [&](std::size_t per_mille) {
        const std::optional<double> value = tally_.percentile_ms(per_mille);
        return value ? field(*value, 5) : "";
    };
    const auto payload = static_cast<double>(tally_.deliveries() * case_.row->size);
    Record record = case_.row->key();
    record.insert(
        {{"backend", backend},
         {"transport", case_.contender->name},
         {"samples", std::to_string(tally_.samples())},
         {"missing", std::to_string(tally_.missing())},
         {"p50_ms", percentile(500)},
         {"p99_ms", percentile(990)},
         {"p999_ms", percentile(999)},
         {"wire", payload > 0 ? field(static_cast<double>(wire_bytes) / payload, 4) : ""}});
    return record;
}

} // namespace taut::bench
