#include "workloads/catalogue.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration usual_delay = 15ms;

std::string percent_of(const Impairments& link) {
    return field(link.loss * 100);
}

std::vector<LatencyTarget> targets_of(const std::string& row) {
    static const std::map<std::string, std::vector<LatencyTarget>> targets = {
        {"rr-0", {{"taut", 32, 1.15}, {"taut-r4", 32, 1.15}}},
        {"rr-5", {{"taut", 65, 1.30}, {"taut-r4", 34, 2.6}}},
        {"rr-20", {{"taut", 135, 1.72}, {"taut-r4", 36, 4.8}}},
        {"rr-5-fades", {{"taut", 100, 1.30}, {"taut-r4", 88, 3.0}}},
        {"stream64-5", {{"taut", 80, 2.4}, {"taut-r4", 21, 3.0}}},
        {"stream512-10", {{"taut", 88, 1.45}, {"taut-r4", 30, 2.0}}},
        {"rr-5-1ms", {{"taut", 30, 1.30}, {"taut-floor2", 8, std::nullopt}, {"taut-r4", 5, 2.6}}},
    };
    const auto found = targets.find(row);
    return found == targets.end() ? std::vector<LatencyTarget>{} : found->second;
}

/// Sealed, the same p99 must hold, whatever the bytes.
void add_sealed(LatencyRow& row) {
    for (const LatencyTarget& plain : targets_of(row.name)) {
        if (plain.transport == "taut" || plain.transport == "taut-r4") {
            row.transports.push_back(plain.transport + "-sealed");
            row.targets.push_back({row.transports.back(), plain.p99_ms, std::nullopt});
        }
    }
}

LatencyRow on_link(LatencyRow row, const Impairments& link, const std::string& suffix = "") {
    row.name = row.family + "-" + percent_of(link) + suffix;
    row.link = link;
    row.targets = targets_of(row.name);
    row.transports = {"tcp", "tcp-tuned-cubic", "tcp-tuned-bbr", "enet", "taut", "taut-fixed"};
    if (row.is_stream()) {
        row.transports.emplace_back("taut-class1");
    }
    if (link.delay < usual_delay) {
        row.transports.emplace_back("taut-floor2");
        row.flows = 2; // Each flow gives ten times the samples.
    } else if (link.loss > 0 && !row.targets.empty()) {
        row.transports.insert(row.transports.end(),
                              {"taut-r0.25", "taut-r0.5", "taut-r1", "taut-r2"});
    }
    add_sealed(row);
    row.transports.emplace_back("taut-r4");
    return row;
}

std::vector<LatencyRow> make_latency_rows() {
    const std::vector<LatencyRow> workloads = {
        {.family = "rr", .size = 512, .rate = 0, .flows = 16},
        {.family = "stream64", .size = 64, .rate = 1000, .flows = 1},
        {.family = "stream512", .size = 512, .rate = 300, .flows = 1},
    };
    std::vector<LatencyRow> rows;
    for (const double loss : {0.0, 0.01, 0.05, 0.1, 0.2}) {
        for (const LatencyRow& workload : workloads) {
            rows.push_back(on_link(workload, {.loss = loss, .delay = usual_delay}));
        }
    }
    for (const LatencyRow& workload : workloads) {
        rows.push_back(
            on_link(workload, {.loss = 0.05, .delay = usual_delay, .fade = 20ms}, "-fades"));
    }
    rows.push_back(on_link(workloads[0], {.loss = 0.05, .delay = 1ms}, "-1ms"));
    return rows;
}

} // namespace

std::string LatencyRow::workload_label() const {
    const std::string bytes = std::to_string(size) + " B";
    return is_stream() ? "stream, " + bytes + ", " + std::to_string(rate) + "/s"
                       : "request-reply, " + bytes;
}

std::string LatencyRow::link_label() const {
    std::string label = link.loss > 0 ? percent_of(link) + "% loss" : "no loss";
    if (link.fade > 0ms) {
        label += " in fades";
    }
    if (link.delay != usual_delay) {
        label += ", " + field(in_ms(link.delay)) + " ms each way";
    }
    return label;
}

Record LatencyRow::key() const {
    return {{"workload", is_stream() ? "stream" : "request-reply"},
            {"size", std::to_string(size)},
            {"rate", std::to_string(rate)},
            {"delay_ms", std::to_string(link.delay / 1ms)},
            {"loss", field(link.loss)},
            {"fade_ms", std::to_string(link.fade / 1ms)}};
}

const std::vector<LatencyRow>& latency_rows() {
    static const std::vector<LatencyRow> rows = make_latency_rows();
    return rows;
}

const std::vector<ThroughputRow>& throughput_rows() {
    static const std::vector<ThroughputRow> rows = {
        {.name = "loopback-32",
         .label = "loopback, 32 B",
         .size = 32,
         .transports = {"tcp", "enet", "taut", "taut-fixed", "taut-stock", "taut-sealed"},
         .targets = {{5, {"enet"}, "ENet"}}},
        {.name = "loopback-512",
         .label = "loopback, 512 B",
         .size = 512,
         .transports = {"tcp", "enet", "taut", "taut-fixed", "taut-stock", "taut-sealed"},
         .targets = {{8, {"enet"}, "ENet"}, {0.5, {"taut"}, "plain", "taut-sealed"}}},
        {.name = "link-0",
         .label = "30 ms, no loss, 512 B",
         .size = 512,
         .link = Impairments{.delay = usual_delay},
         .transports = {"tcp", "tcp-tuned-bbr", "enet", "taut", "taut-fixed", "taut-stock"},
         .targets = {{0.8, {"tcp"}, "TCP"}}},
        {.name = "link-5",
         .label = "30 ms, 5% loss, 512 B",
         .size = 512,
         .link = Impairments{.loss = 0.05, .delay = usual_delay},
         .transports = {"tcp", "tcp-tuned-cubic", "tcp-tuned-bbr", "enet", "taut", "taut-fixed"},
         .targets = {{1, {"tcp-tuned-cubic", "tcp-tuned-bbr"}, "tuned TCP"}}},
    };
    return rows;
}

Table latency_table() {
    return {{"backend", "workload", "size", "rate", "delay_ms", "loss", "fade_ms", "transport",
             "run", "samples", "missing", "p50_ms", "p99_ms", "p999_ms", "wire"}};
}

Table throughput_table() {
    return {{"backend", "row", "size", "transport", "run", "messages_per_s", "mbit_per_s",
             "sender_cpu_ns", "receiver_cpu_ns", "sender_peak_kib", "receiver_peak_kib", "wire"}};
}

Table rig_table() {
    return {{"backend", "run", "rows", "links", "added_p50_ms", "added_p99_ms"}};
}

} // namespace taut::bench
