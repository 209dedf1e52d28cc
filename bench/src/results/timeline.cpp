#include "results/timeline.h"

#include <algorithm>

#include "results/markdown.h"

namespace taut::bench {
namespace {

Series line_of(const std::string& label, const Table& moments, const std::string& column) {
    Series line{label};
    for (const Record& moment : moments.records) {
        if (!moment.at(column).empty()) {
            line.points.push_back({std::stod(moment.at("at_s")), std::stod(moment.at(column))});
        }
    }
    return line;
}

} // namespace

Plot plot_timeline(const Study& study, const Table& series) {
    const StudyRow& row = *std::ranges::find_if(study.rows, &StudyRow::plotted);
    const Table first_run = series.where({{"run", "1"}});
    Plot plot{.title = "A link that changes: " + row.label,
              .x_label = "seconds",
              .style = PlotStyle::Timeline};
    Panel rate{.title = "Sending rate, in IP bytes", .y_label = "Mbit/s"};
    Panel queue{.title = "Queueing delay, median", .y_label = "ms"};
    // In this order taut has the colour that it has in the other plots.
    for (const char* name : {"cubic", "bbr", "ngtcp2", "taut", "taut-fixed"}) {
        const std::string& label = plot.legend.emplace_back(contender_named(name).label);
        const Table moments = records_of(first_run, row, name);
        rate.series.push_back(line_of(label, moments, "sent_mbit_per_s"));
        queue.series.push_back(line_of(label, moments, "queue_ms"));
    }
    const Table own = records_of(first_run, row, "taut");
    if (!own.records.empty()) {
        rate.series.push_back(
            line_of(plot.legend.emplace_back("the link's rate"), own, "capacity_mbit_per_s"));
        for (Panel panel : {rate, queue}) {
            // taut is drawn last, over the others.
            const auto own_line =
                std::ranges::find(panel.series, std::string("taut"), &Series::label);
            std::rotate(own_line, own_line + 1, panel.series.end());
            plot.panels.push_back(std::move(panel));
        }
    }
    return plot;
}

} // namespace taut::bench
