#include "results/summary.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "pipes/contender.h"

namespace taut::bench {
namespace {

std::string p99_and_wire(const Table& records) {
    return records.records.empty()
               ? "-"
               : median_cell(records, "p99_ms") + " (" + median_cell(records, "wire") + ")";
}

std::string backends_of(const Table& records) {
    std::set<std::string> names;
    std::string text;
    for (const Record& record : records.records) {
        if (names.insert(record.at("backend")).second) {
            text += (text.empty() ? "" : ", ") + record.at("backend");
        }
    }
    return text;
}

std::string full_label(const LatencyRow& row) {
    return row.workload_label() + ", " + row.link_label();
}

struct Best {
    std::string transport;
    double value;
};

enum class Better : std::uint8_t { Lower, Higher };

template <typename Row>
std::optional<Best> best_of(const Table& table, const Row& row, const Cells& transports,
                            const std::string& column, Better better) {
    std::optional<Best> best;
    for (const std::string& transport : transports) {
        const auto spread = records_of(table, row, transport).spread(column);
        if (spread && (!best || (better == Better::Lower) == (spread->median < best->value))) {
            best = {transport, spread->median};
        }
    }
    return best;
}

template <typename Row>
std::optional<Best> rate_of(const Table& table, const Row& row, const Cells& transports) {
    return best_of(table, row, transports, "mbit_per_s", Better::Higher);
}

std::string verdict(const Table& records, const LatencyTarget& target) {
    const std::optional<Spread> p99 = records.spread("p99_ms");
    const std::optional<Spread> wire = records.spread("wire");
    if (!p99 || !wire) {
        return "too few samples";
    }
    const bool slow = p99->median > target.p99_ms;
    const bool wasteful = target.wire && wire->median > *target.wire;
    if (slow) {
        return wasteful ? "MISSED: both" : "MISSED: p99";
    }
    return wasteful ? "MISSED: wire" : "met";
}

const Cells& peer_names() {
    static const Cells names = {"tcp", "tcp-tuned-cubic", "tcp-tuned-bbr", "enet"};
    return names;
}

std::vector<Cells> judge_latency(const Table& latency) {
    std::vector<Cells> lines = {
        {"workload", "transport", "p99 ms", "target", "wire", "target", "result"}};
    for (const LatencyRow& row : measured_rows(latency)) {
        for (const LatencyTarget& target : row.targets) {
            const Table records = records_of(latency, row, target.transport);
            if (!records.records.empty()) {
                lines.push_back({full_label(row), contender_named(target.transport).label,
                                 range_cell(records, "p99_ms"), "≤ " + field(target.p99_ms),
                                 median_cell(records, "wire"),
                                 target.wire ? "≤ " + field(*target.wire) : "-",
                                 verdict(records, target)});
            }
        }
    }
    return lines;
}

std::vector<Cells> judge_throughput(const Table& throughput) {
    std::vector<Cells> lines = {
        {"link, message", "taut Mbit/s", "peer Mbit/s", "ratio", "target", "result"}};
    for (const ThroughputRow& row : throughput_rows()) {
        for (const ThroughputTarget& target : row.targets) {
            const auto own = rate_of(throughput, row, {target.transport});
            const auto peer = rate_of(throughput, row, target.peers);
            if (own && peer && peer->value > 0) {
                const double ratio = own->value / peer->value;
                lines.push_back({row.label + (target.transport == "taut" ? "" : ", sealed"),
                                 figure(own->value), figure(peer->value), figure(ratio),
                                 "≥ " + field(target.factor) + " × " + target.peers_label,
                                 ratio >= target.factor ? "met" : "MISSED"});
            }
        }
    }
    return lines;
}

std::vector<Cells> beside_the_peers(const Table& latency, const std::vector<LatencyRow>& rows) {
    std::vector<Cells> lines = {{"workload", "TCP", "tuned TCP", "ENet", "taut", "taut, repair 4"}};
    for (const LatencyRow& row : rows) {
        Cells& line = lines.emplace_back(Cells{full_label(row)});
        for (const std::string& transport :
             Cells{"tcp", better_tuned_tcp(latency, row), "enet", "taut", "taut-r4"}) {
            line.push_back(p99_and_wire(records_of(latency, row, transport)));
        }
    }
    return lines;
}

/// How taut fares against the best peer on one row. A factor above 1 is the peer's lead.
struct Contest {
    std::string row;
    std::string peer;
    double factor;
};

std::vector<Contest> latency_contests(const Table& latency, const std::string& column) {
    std::vector<Contest> contests;
    for (const LatencyRow& row : measured_rows(latency)) {
        const auto own = best_of(latency, row, {"taut"}, column, Better::Lower);
        const auto peer = best_of(latency, row, peer_names(), column, Better::Lower);
        if (own && peer) {
            contests.push_back({full_label(row), peer->transport, own->value / peer->value});
        }
    }
    return contests;
}

std::vector<Contest> throughput_contests(const Table& throughput) {
    std::vector<Contest> contests;
    for (const ThroughputRow& row : throughput_rows()) {
        const auto own = rate_of(throughput, row, {"taut"});
        const auto peer = rate_of(throughput, row, peer_names());
        if (own && peer) {
            contests.push_back({row.label, peer->transport, peer->value / own->value});
        }
    }
    return contests;
}

} // namespace

std::vector<LatencyRow> measured_rows(const Table& latency) {
    std::vector<LatencyRow> rows = latency_rows();
    std::erase_if(rows, [&](const auto& row) { return latency.where(row.key()).records.empty(); });
    std::sort(rows.begin(), rows.end(), [](const LatencyRow& a, const LatencyRow& b) {
        return std::tuple(a.family, -a.link.delay, a.link.fade, a.link.loss) <
               std::tuple(b.family, -b.link.delay, b.link.fade, b.link.loss);
    });
    return rows;
}

std::string better_tuned_tcp(const Table& latency, const LatencyRow& row) {
    const auto best =
        best_of(latency, row, {"tcp-tuned-cubic", "tcp-tuned-bbr"}, "p99_ms", Better::Lower);
    return best ? best->transport : "tcp-tuned-cubic";
}

std::string headline(const Table& latency) {
    std::vector<LatencyRow> rows = measured_rows(latency);
    std::erase_if(rows, [](const LatencyRow& row) { return row.targets.empty(); });
    return markdown(beside_the_peers(latency, rows));
}

std::string latency_overview(const Table& latency) {
    const std::vector<LatencyRow> rows = measured_rows(latency);
    std::vector<Cells> lines = beside_the_peers(latency, rows);
    for (const char* transport : {"taut-class1", "taut-fixed"}) {
        lines[0].push_back(contender_named(transport).label);
        for (std::size_t i = 0; i < rows.size(); ++i) {
            lines[i + 1].push_back(p99_and_wire(records_of(latency, rows[i], transport)));
        }
    }
    return markdown(lines);
}

std::string latency_details(const Table& latency) {
    std::vector<Cells> lines = {
        {"row", "transport", "back end", "p50 ms", "p99 ms", "p99.9 ms", "samples", "wire"}};
    for (const LatencyRow& row : measured_rows(latency)) {
        std::string label = row.name;
        for (const Contender& contender : all_contenders()) {
            const Table records = records_of(latency, row, contender.name);
            if (!records.records.empty()) {
                lines.push_back({std::exchange(label, ""), contender.label, backends_of(records),
                                 median_cell(records, "p50_ms"), range_cell(records, "p99_ms"),
                                 median_cell(records, "p999_ms"), median_cell(records, "samples"),
                                 median_cell(records, "wire")});
            }
        }
    }
    return markdown(lines);
}

std::string throughput_details(const Table& throughput) {
    std::vector<Cells> lines = {{"link, message", "transport", "back end", "messages/s", "Mbit/s",
                                 "CPU ns/message", "peak MiB", "wire"}};
    for (const ThroughputRow& row : throughput_rows()) {
        std::string label = row.label;
        for (const Contender& contender : all_contenders()) {
            const Table records = records_of(throughput, row, contender.name);
            const auto both_ends = [&](const std::string& column, double scale) {
                return median_cell(records, "sender_" + column, scale) + " + " +
                       median_cell(records, "receiver_" + column, scale);
            };
            if (!records.records.empty()) {
                lines.push_back({std::exchange(label, ""), contender.label, backends_of(records),
                                 median_cell(records, "messages_per_s"),
                                 range_cell(records, "mbit_per_s"), both_ends("cpu_ns", 1),
                                 both_ends("peak_kib", 1.0 / 1024), median_cell(records, "wire")});
            }
        }
    }
    return markdown(lines);
}

std::string latency_targets(const Table& latency) {
    return markdown(judge_latency(latency));
}

std::string throughput_targets(const Table& throughput) {
    return markdown(judge_throughput(throughput));
}

std::string missed_targets(const Table& latency, const Table& throughput) {
    return misses(judge_throughput(throughput), "throughput") +
           misses(judge_latency(latency), "latency");
}

std::string sealed_latency(const Table& latency) {
    std::vector<Cells> lines = {{"workload", "taut, sealed", "taut, repair 4, sealed"}};
    for (const LatencyRow& row : measured_rows(latency)) {
        if (const Table sealed = records_of(latency, row, "taut-sealed"); !sealed.records.empty()) {
            lines.push_back({full_label(row), p99_and_wire(sealed),
                             p99_and_wire(records_of(latency, row, "taut-r4-sealed"))});
        }
    }
    return markdown(lines);
}

std::string defeats(const Table& latency, const Table& throughput) {
    constexpr double margin = 1.05;
    std::vector<Cells> lines = {{"figure", "rows lost", "the worst", "to", "by a factor of"}};
    const auto add = [&](const char* what, const std::vector<Contest>& contests) {
        const auto lost = std::ranges::count_if(
            contests, [](const Contest& contest) { return contest.factor > margin; });
        if (lost > 0) {
            const Contest worst = std::ranges::max(contests, {}, &Contest::factor);
            lines.push_back({what, std::to_string(lost) + " of " + std::to_string(contests.size()),
                             worst.row, contender_named(worst.peer).label, figure(worst.factor)});
        }
    };
    add("p99", latency_contests(latency, "p99_ms"));
    add("wire", latency_contests(latency, "wire"));
    add("Mbit/s", throughput_contests(throughput));
    return markdown(lines);
}

std::string simulation_gap(const Table& latency, const Table& simulated) {
    std::vector<double> gaps;
    for (const LatencyRow& row : measured_rows(simulated)) {
        for (const LatencyTarget& target : row.targets) {
            const auto real = records_of(latency, row, target.transport).spread("p99_ms");
            const auto model = records_of(simulated, row, target.transport).spread("p99_ms");
            if (real && model) {
                gaps.push_back(real->median - model->median);
            }
        }
    }
    if (gaps.empty()) {
        return "";
    }
    const auto [least, most] = std::ranges::minmax(gaps);
    return "Over the latency targets, the real link's p99 less SimNet's is " + figure(least) +
           " to " + figure(most) + " ms.\n";
}

std::string rig_summary(const Table& rig) {
    if (rig.records.empty()) {
        return "";
    }
    return "Under the benchmark's own load, the rig added " + range_cell(rig, "added_p50_ms") +
           " ms to a bare datagram's median one-way delay, and " + range_cell(rig, "added_p99_ms") +
           " ms to its p99.\n";
}

} // namespace taut::bench
