#include "studies/study.h"

namespace taut::bench {

Table Study::table() const {
    Table empty{{"row", "transport", "run"}};
    for (const Figure& figure : figures) {
        empty.columns.push_back(figure.column);
    }
    return empty;
}

std::vector<const Study*> all_studies() {
    return {&link_study(), &route_study(), &messaging_latency_study(),
            &messaging_throughput_study()};
}

Table series_table() {
    return {{"row", "transport", "run", "at_s", "capacity_mbit_per_s", "sent_mbit_per_s",
             "mbit_per_s", "queue_ms"}};
}

} // namespace taut::bench
