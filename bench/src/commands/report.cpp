#include "commands/report.h"

#include <iostream>

#include "results/plot.h"
#include "results/study_tables.h"
#include "results/summary.h"
#include "results/timeline.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

Table loaded(Table table, const fs::path& file) {
    table.load(file);
    return table;
}

/// The legend's entries, and the transport that stands for each on `row`.
std::vector<std::pair<std::string, std::string>> cast_of(const Table& latency,
                                                         const LatencyRow& row) {
    return {{"TCP", "tcp"},
            {"tuned TCP", better_tuned_tcp(latency, row)},
            {"ENet", "enet"},
            {"taut", "taut"},
            {"taut with repair", "taut-r4"}};
}

Plot empty_plot(const std::string& title, const std::string& x_label) {
    Plot plot{title, x_label, "p99 latency, ms", {}};
    for (const auto& [label, transport] : cast_of(latency_table(), latency_rows().front())) {
        plot.legend.push_back(label);
    }
    return plot;
}

Panel empty_panel(const Plot& plot, const std::string& title) {
    Panel panel{title};
    for (const std::string& label : plot.legend) {
        panel.series.push_back({label});
    }
    return panel;
}

Plot plot_against_loss(const Table& latency) {
    Plot plot = empty_plot("p99 latency against loss, 15 ms each way", "loss each way, %");
    std::map<std::string, Panel> panels;
    for (const LatencyRow& row : latency_rows()) {
        if (row.link.fade > 0ms || row.link.delay != 15ms) {
            continue;
        }
        const auto cast = cast_of(latency, row);
        for (std::size_t i = 0; i < cast.size(); ++i) {
            if (const auto p99 = records_of(latency, row, cast[i].second).spread("p99_ms")) {
                Panel& panel = panels.emplace(row.family, empty_panel(plot, row.workload_label()))
                                   .first->second;
                panel.series[i].points.push_back({row.link.loss * 100, p99->median});
            }
        }
    }
    for (const auto& [family, panel] : panels) {
        plot.panels.push_back(panel);
    }
    return plot;
}

void add_trade(Series& series, const Table& records, const std::string& note = "") {
    const std::optional<Spread> p99 = records.spread("p99_ms");
    const std::optional<Spread> wire = records.spread("wire");
    if (p99 && wire) {
        series.points.push_back({wire->median, p99->median, note});
    }
}

Plot plot_against_wire(const Table& latency) {
    Plot plot = empty_plot("p99 latency against wire bytes; the numbers are repair budgets",
                           "wire bytes per payload byte");
    for (const LatencyRow& row : measured_rows(latency)) {
        if (records_of(latency, row, "taut-r1").records.empty()) {
            continue;
        }
        const std::string workload =
            row.is_stream() ? std::to_string(row.size) + " B stream" : "request-reply";
        Panel& panel =
            plot.panels.emplace_back(empty_panel(plot, workload + ", " + row.link_label()));
        const auto cast = cast_of(latency, row);
        for (std::size_t i = 0; i + 1 < cast.size(); ++i) {
            add_trade(panel.series[i], records_of(latency, row, cast[i].second));
        }
        const std::string repair_prefix = "taut-r";
        for (const std::string& transport : row.transports) {
            if (transport.starts_with(repair_prefix)) {
                add_trade(panel.series.back(), records_of(latency, row, transport),
                          transport.substr(repair_prefix.size()));
            }
        }
    }
    return plot;
}

/// Saves the plot, and gives the Markdown that shows it in `page`.
std::string picture(const Plot& plot, const fs::path& file, const fs::path& page) {
    if (plot.panels.empty()) {
        return "";
    }
    write_file(file, render_svg(plot));
    const fs::path link = fs::relative(file, fs::absolute(page).parent_path());
    return "![" + plot.title + "](" + link.string() + ")\n";
}

std::string method_of(const Table& table, const fs::path& folder, const std::string& part) {
    const std::optional<Spread> runs = table.spread("run");
    return runs ? "- `" + part + ".csv`: runs 1 to " + field(runs->high) + "; " +
                      read_file(folder / (part + ".txt"))
                : "";
}

std::map<std::string, std::string> make_blocks(const fs::path& folder, const fs::path& page) {
    const Table latency = loaded(latency_table(), folder / "latency.csv");
    const Table simulated = loaded(latency_table(), folder / "simnet.csv");
    const Table throughput = loaded(throughput_table(), folder / "throughput.csv");
    const Table links = loaded(link_study().table(), folder / "links.csv");
    const Table routes = loaded(route_study().table(), folder / "routes.csv");
    const Study& tails = messaging_latency_study();
    const Study& rates = messaging_throughput_study();
    const Table messaging = loaded(tails.table(), folder / "messaging.csv");
    const Table topics = loaded(rates.table(), folder / "messaging-throughput.csv");
    const Table series = loaded(series_table(), folder / "links-series.csv");
    return {
        {"links", study_overview(link_study(), links)},
        {"link-targets", study_targets(link_study(), links)},
        {"link-plot", picture(plot_timeline(link_study(), series), folder / "changing.svg", page)},
        {"routes", study_overview(route_study(), routes)},
        {"route-targets", study_targets(route_study(), routes)},
        {"messaging", study_overview(tails, messaging)},
        {"messaging-targets", study_targets(tails, messaging, TargetLines::Missed)},
        {"topic-throughput", study_overview(rates, topics)},
        {"topic-throughput-targets", study_targets(rates, topics, TargetLines::Missed)},
        {"method",
         method_of(links, folder, "links") + method_of(routes, folder, "routes") +
             method_of(messaging, folder, tails.name) + method_of(topics, folder, rates.name) +
             method_of(latency, folder, "latency") + method_of(throughput, folder, "throughput") +
             method_of(simulated, folder, "simnet")},
        {"rig", rig_summary(loaded(rig_table(), folder / "rig.csv"))},
        {"headline", headline(latency)},
        {"loss-plot", picture(plot_against_loss(latency), folder / "p99-loss.svg", page)},
        {"wire-plot", picture(plot_against_wire(latency), folder / "p99-wire.svg", page)},
        {"latency", latency_overview(latency)},
        {"throughput", throughput_details(throughput)},
        {"sealing", sealed_latency(latency)},
        {"targets", missed_targets(latency, throughput)},
        {"defeats", defeats(latency, throughput)},
        {"simnet", simulation_gap(latency, simulated)},
    };
}

void require_folder(const fs::path& results) {
    if (!fs::is_directory(results)) {
        throw std::runtime_error("no folder " + results.string() +
                                 ": run this from the top of the repository, or give --results");
    }
}

} // namespace

std::string all_tables(const fs::path& results) {
    require_folder(results);
    const Table latency = loaded(latency_table(), results / "latency.csv");
    const Table simulated = loaded(latency_table(), results / "simnet.csv");
    const Table throughput = loaded(throughput_table(), results / "throughput.csv");
    std::string text = latency_details(latency) + '\n' + latency_details(simulated) + '\n' +
                       latency_targets(latency) + '\n' + throughput_details(throughput) + '\n' +
                       throughput_targets(throughput);
    for (const Study* study : all_studies()) {
        text +=
            '\n' + study_targets(*study, loaded(study->table(), results / (study->name + ".csv")));
    }
    return text;
}

std::string fill_blocks(std::string page, const std::map<std::string, std::string>& blocks) {
    const std::string opening = "<!-- bench:";
    for (auto at = page.find(opening); at != std::string::npos; at = page.find(opening, at + 1)) {
        const std::size_t name_begin = at + opening.size();
        const std::string name = page.substr(name_begin, page.find(' ', name_begin) - name_begin);
        const std::size_t begin = page.find('\n', at);
        const std::size_t end = page.find("<!-- /bench -->", begin);
        if (!blocks.contains(name)) {
            throw std::runtime_error("no block is called " + name);
        }
        if (end == std::string::npos || page.find(opening, begin) < end) {
            throw std::runtime_error("the block " + name + " lacks its <!-- /bench -->");
        }
        const std::string& text = blocks.at(name);
        page.replace(begin, end - begin, "\n\n" + (text.empty() ? "No results.\n" : text) + "\n");
    }
    return page;
}

void write_report(const ReportOptions& options) {
    require_folder(options.results);
    for (const fs::path& page : options.pages) {
        const std::string before = read_file(page);
        const std::string after = fill_blocks(before, make_blocks(options.results, page));
        if (after != before) {
            write_file(page, after);
            std::cout << "refilled " << page.string() << '\n';
        }
    }
}

} // namespace taut::bench
