#include "sim_text.h"

#include <iomanip>
#include <sstream>

#include <nlohmann/json.hpp>

#include "common/text.h"

namespace taut::tools {
namespace {

using Json = nlohmann::ordered_json;
using Row = std::vector<std::string>;

constexpr std::size_t max_timeline_lines = 60;

std::string fixed(double value, int decimals) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << value;
    return text.str();
}

/// The value at a JSON pointer, or null where the path ends early.
Json value_at(const Json& json, const std::string& path) {
    const Json::json_pointer pointer(path);
    return json.contains(pointer) ? json.at(pointer) : Json();
}

std::string figure(const Json& value, int decimals) {
    return value.is_null() ? "-" : fixed(value.get<double>(), decimals);
}

std::string seconds_of(const Json& ms) {
    return ms.is_null() ? "-" : fixed(ms.get<double>() / 1000, 3) + " s";
}

std::string list_of(const Json& names, std::size_t most) {
    std::string text;
    for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
        text += " " + names[i].get<std::string>();
    }
    return names.size() > most ? text + " and " + std::to_string(names.size() - most) + " more"
                               : text;
}

/// The first column is aligned left, and the others right.
std::string format_table(const std::vector<Row>& rows) {
    std::vector<int> widths(rows.front().size());
    for (const Row& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) {
            widths[i] = std::max(widths[i], static_cast<int>(row[i].size()));
        }
    }
    std::ostringstream text;
    for (const Row& row : rows) {
        text << std::left << std::setw(widths[0]) << row[0] << std::right;
        for (std::size_t i = 1; i < row.size(); ++i) {
            text << std::setw(widths[i] + 2) << row[i];
        }
        text << '\n';
    }
    return text.str();
}

bool is_stalled(const Json& flow, const char* percentile) {
    return std::ranges::find(flow["stalled"], Json(percentile)) != flow["stalled"].end();
}

/// Says what a flow's latencies leave open or leave out, if anything.
std::string describe_missing(const Json& flow) {
    const std::string name = flow["name"];
    std::string text;
    if (!flow["stalled"].empty()) {
        text += name + " stalled, with " + flow["missing"]["waiting"].dump() +
                " still waiting at the end; >= marks a lower bound.\n";
    }
    if (flow["missing"]["lost"] > 0) {
        text += name + " lost or let go of " + flow["missing"]["lost"].dump() +
                ", which its latencies leave out.\n";
    }
    if (const Json first = value_at(flow, "/misdelivered/first"); !first.is_null()) {
        text += name + " made wrong deliveries, " + flow["misdelivered"]["count"].dump() +
                " in all: at " + seconds_of(first["atMs"]) + " message " + first["message"].dump() +
                " came in place of " + first["expected"].dump() + ".\n";
    }
    return text;
}

/// What the flows met in the link's queue, if there is one.
std::string format_queues(const Json& flows) {
    std::vector<Row> rows = {{"queue", "p50 ms", "p99 ms", "max ms", "overflowed", "%"}};
    for (const Json& flow : flows) {
        if (flow.contains("queue")) {
            const Json& queue = flow["queue"];
            rows.push_back({flow["name"], figure(queue["p50Ms"], 1), figure(queue["p99Ms"], 1),
                            figure(queue["maxMs"], 1), queue["overflowed"].dump(),
                            fixed(100 * queue["overflowShare"].get<double>(), 1)});
        }
    }
    return rows.size() > 1 ? format_table(rows) + '\n' : "";
}

std::string format_flows(const Json& flows) {
    std::vector<Row> rows = {{"flow", "sent", "delivered", "p50 ms", "p99 ms", "p99.9 ms", "max ms",
                              "wire", "resent", "Mbit/s"}};
    std::string missing;
    for (const Json& flow : flows) {
        const auto cell = [&flow](const char* path, int decimals) {
            return figure(value_at(flow, path), decimals);
        };
        const auto latency = [&flow](const char* percentile) {
            return (is_stalled(flow, percentile) ? ">=" : "") +
                   figure(value_at(flow, std::string("/latencyMs/") + percentile), 1);
        };
        missing += describe_missing(flow);
        rows.push_back({flow["name"], cell("/messages/sent", 0), cell("/messages/delivered", 0),
                        latency("p50"), latency("p99"), latency("p999"), latency("max"),
                        cell("/wire/ratio", 2), cell("/retransmits", 0), cell("/goodputMbps", 2)});
    }
    std::string text = format_table(rows) + '\n' + format_queues(flows) + missing +
                       "wire: IP bytes, both ways, per payload byte.";
    if (std::ranges::any_of(flows, [](const Json& flow) { return flow["transport"] == "tcp"; })) {
        text += " TCP is a model of Linux.";
    }
    return text + '\n';
}

std::string format_mesh(const Json& mesh) {
    std::vector<Row> rows = {{"change", "at", "first suspicion", "first death", "all agree"}};
    for (const Json& change : mesh["changes"]) {
        const auto after = [&change](const char* key) {
            return (change[key].is_null() ? "" : "+") + seconds_of(change[key]);
        };
        rows.push_back({change["type"].get<std::string>() + list_of(change["nodes"], 3),
                        seconds_of(change["atMs"]), after("firstSuspicionMs"),
                        after("firstDeathMs"), after("agreedMs")});
    }
    std::ostringstream text;
    text << (rows.size() > 1 ? format_table(rows) + '\n' : "") << "nodes: " << mesh["nodes"]
         << (mesh["formedMs"].is_null() ? ", never formed"
                                        : ", formed in " + seconds_of(mesh["formedMs"]))
         << (mesh["agreed"] ? ", in" : ", not in") << " agreement at the end\n"
         << "suspicions: " << mesh["suspicions"] << " (" << mesh["falseSuspicions"]
         << " false); false deaths: " << mesh["falseDeaths"] << '\n'
         << "traffic: " << figure(mesh["bytesPerNodePerSecond"], 0) << " B/s for each node\n";
    return text.str();
}

std::string describe_belief(const Json& event) {
    const std::string about = event["about"];
    const std::string state = event["state"];
    if (state == "suspect") {
        return "suspects " + about;
    }
    if (state != "alive") {
        return state == "dead"   ? "holds " + about + " dead"
               : state == "left" ? "sees " + about + " leave"
                                 : "forgets " + about;
    }
    return event["restarted"]               ? "sees that " + about + " restarted"
           : event["previous"] == "unknown" ? "learns of " + about
                                            : "sees " + about + " alive again";
}

struct Column {
    const char* name;
    const char* path;
};

constexpr std::array flow_columns = {
    Column{"sent", "/messages/sent"},      Column{"delivered", "/messages/delivered"},
    Column{"p50_ms", "/latencyMs/p50"},    Column{"p99_ms", "/latencyMs/p99"},
    Column{"p999_ms", "/latencyMs/p999"},  Column{"max_ms", "/latencyMs/max"},
    Column{"wire", "/wire/ratio"},         Column{"goodput_mbps", "/goodputMbps"},
    Column{"retransmits", "/retransmits"}, Column{"spurious_losses", "/spuriousLosses"},
    Column{"timeouts", "/timeouts"},
};

constexpr std::array mesh_columns = {
    Column{"formed_ms", "/formedMs"},
    Column{"suspicions", "/suspicions"},
    Column{"false_suspicions", "/falseSuspicions"},
    Column{"false_deaths", "/falseDeaths"},
    Column{"bytes_per_node_per_s", "/bytesPerNodePerSecond"},
    Column{"at_ms", "/atMs"},
    Column{"first_suspicion_ms", "/firstSuspicionMs"},
    Column{"first_death_ms", "/firstDeathMs"},
    Column{"agreed_ms", "/agreedMs"},
};

/// These follow `trace_hash`, so that the other columns keep their places.
constexpr std::array missing_columns = {
    Column{"waiting", "/missing/waiting"},
    Column{"lost", "/missing/lost"},
    Column{"stalled_from", "/stalled/0"},
    Column{"queue_p50_ms", "/queue/p50Ms"},
    Column{"overflow_share", "/queue/overflowShare"},
    Column{"misdelivered", "/misdelivered/count"},
};

std::string csv_cell(const Json& value) {
    if (!value.is_string()) {
        return value.is_null() ? "" : value.dump();
    }
    std::string text = printable(value.get<std::string>());
    if (text.find_first_of("=+-@") == 0) {
        text.insert(0, "'"); // A spreadsheet would run it as a formula.
    }
    if (text.find_first_of(",\"") == std::string::npos) {
        return text;
    }
    std::ostringstream quoted;
    quoted << std::quoted(text, '"', '"');
    return quoted.str();
}

} // namespace

const std::vector<std::string> Timeline::types = {"action", "member", "agreement"};

void Timeline::add(const Json& event) {
    const double at_ms = event["atMs"];
    if (event["type"] == "member") {
        add_belief(event);
    } else if (event["type"] == "agreement") {
        if (event["wrong"] == 0 && std::exchange(has_news_, false)) {
            line_of_belief_.clear();
            add_line(at_ms, "all agree");
        }
    } else if (event["action"] != "send" && event["action"] != "drop") {
        if (event["action"] == "join") {
            joiners_.insert(event["nodes"][0].get<std::string>());
        }
        line_of_belief_.clear();
        add_line(at_ms, "* " + event["action"].get<std::string>() + list_of(event["nodes"], 8));
    }
}

void Timeline::add_belief(const Json& event) {
    if (event["state"] == event["previous"] && !event["restarted"]) {
        return;
    }
    if (event["previous"] == "unknown" && !joiners_.contains(event["about"])) {
        return; // Every new node learns of every founder, which would drown the rest.
    }
    has_news_ = true;
    const std::string belief = describe_belief(event);
    if (const auto found = line_of_belief_.find(belief); found != line_of_belief_.end()) {
        ++lines_[found->second].followers;
        lines_[found->second].last_ms = event["atMs"];
        return;
    }
    if (lines_.size() < max_timeline_lines) {
        line_of_belief_[belief] = lines_.size();
    }
    add_line(event["atMs"], event["node"].get<std::string>() + " " + belief);
}

void Timeline::add_line(double at_ms, std::string text) {
    if (lines_.size() < max_timeline_lines) {
        lines_.push_back({at_ms, std::move(text)});
    } else {
        ++omitted_;
    }
}

std::string Timeline::text() const {
    std::ostringstream text;
    for (const Line& line : lines_) {
        text << std::setw(10) << seconds_of(line.at_ms) << "  " << line.text;
        if (line.followers > 0) {
            text << (line.followers == 1 ? "; so does " : "; so do ") << line.followers
                 << " more by " << seconds_of(line.last_ms);
        }
        text << '\n';
    }
    if (omitted_ > 0) {
        text << "and " << omitted_ << " more events, which --trace writes out\n";
    }
    return text.str();
}

std::string format_summary(const std::string& title, const Json& report, const Timeline& timeline) {
    std::string text = printable(title) + "\nseed " + report["seed"].dump() + ", " +
                       seconds_of(report["durationMs"]) + " simulated, " +
                       report["packets"].dump() + " packets, trace hash " +
                       report["traceHash"].get<std::string>() + '\n';
    for (const std::string& part :
         {timeline.text(), report.contains("mesh") ? format_mesh(report["mesh"]) : "",
          report["flows"].empty() ? "" : format_flows(report["flows"])}) {
        text += part.empty() ? "" : '\n' + part;
    }
    return text;
}

std::string format_csv(const Json& row, bool is_first) {
    const Json& report = row["report"];
    const bool has_flows = !report["flows"].empty();
    std::vector<Column> columns;
    if (has_flows) {
        columns.assign(flow_columns.begin(), flow_columns.end());
    }
    if (report.contains("mesh")) {
        columns.insert(columns.end(), mesh_columns.begin(), mesh_columns.end());
    }
    columns.push_back({"trace_hash", "/traceHash"});
    if (has_flows) {
        columns.insert(columns.end(), missing_columns.begin(), missing_columns.end());
    }

    std::string text;
    if (is_first) {
        text = "value,seed,subject";
        for (const Column& column : columns) {
            text.append(",").append(column.name);
        }
        text += '\n';
    }
    const auto add_line = [&](const Json& subject, Json figures) {
        figures["traceHash"] = report["traceHash"];
        text += csv_cell(row["value"]) + ',' + csv_cell(row["seed"]) + ',' + csv_cell(subject);
        for (const Column& column : columns) {
            text += ',' + csv_cell(value_at(figures, column.path));
        }
        text += '\n';
    };
    for (const Json& flow : report["flows"]) {
        add_line(flow["name"], flow);
    }
    if (report.contains("mesh")) {
        add_line("mesh", report["mesh"]);
        for (const Json& change : report["mesh"]["changes"]) {
            add_line(change["type"].get<std::string>() + list_of(change["nodes"], 8), change);
        }
    }
    return text;
}

} // namespace taut::tools
