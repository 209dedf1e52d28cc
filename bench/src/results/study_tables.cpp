#include "results/study_tables.h"

#include <algorithm>

#include "results/markdown.h"

namespace taut::bench {
namespace {

/// The transports that have a column. Each row's own taut, whatever its settings, has the first.
Cells rivals_in(const Study& study, const Table& results) {
    Cells rivals;
    for (const StudyRow& row : study.rows) {
        for (const std::string& name : std::span(row.transports).subspan(1)) {
            if (std::ranges::count(rivals, name) == 0 &&
                !records_of(results, row, name).records.empty()) {
                rivals.push_back(name);
            }
        }
    }
    return rivals;
}

Cells heading(Cells cells, const Cells& rivals) {
    for (const std::string& name : rivals) {
        cells.push_back(contender_named(name).label);
    }
    return cells;
}

std::string figures_cell(const Table& records, const Cells& columns) {
    if (records.records.empty()) {
        return "-";
    }
    std::string text;
    for (const std::string& column : columns) {
        text += (text.empty() ? "" : " / ") + median_cell(records, column);
    }
    return text;
}

std::string bound_cell(const Target& target) {
    return (target.side == Target::Side::AtMost ? "≤ " : "≥ ") + field(target.bound) +
           (target.times.empty() ? "" : " × " + contender_named(target.times).label);
}

const std::string& judged_by(const StudyRow& row, const Target& target) {
    return target.of.empty() ? row.transports[0] : target.of;
}

std::string figure_cell(const Study& study, const StudyRow& row, const Target& target) {
    const Figure& shown = *std::ranges::find(study.figures, target.column, &Figure::column);
    const std::string& judged = judged_by(row, target);
    return shown.label +
           (judged == row.transports[0] ? "" : " of " + contender_named(judged).label);
}

std::string verdict(const Table& results, const StudyRow& row, const Target& target) {
    const auto own = records_of(results, row, judged_by(row, target)).spread(target.column);
    const auto unit = target.times.empty()
                          ? Spread{.median = 1}
                          : records_of(results, row, target.times).spread(target.column);
    if (!own || !unit) {
        return "not measured";
    }
    const double bound = target.bound * unit->median;
    const bool met =
        target.side == Target::Side::AtMost ? own->median <= bound : own->median >= bound;
    return met ? "met" : "MISSED";
}

} // namespace

std::string study_overview(const Study& study, const Table& results) {
    const Cells& columns = study.overview;
    const Cells rivals = rivals_in(study, results);
    std::vector<Cells> lines{heading({"row", "case", "taut"}, rivals)};
    for (const StudyRow& row : study.rows) {
        if (!results.where(row.key()).records.empty()) {
            Cells& line = lines.emplace_back(Cells{row.name, row.label});
            line.push_back(figures_cell(records_of(results, row, row.transports[0]), columns));
            for (const std::string& name : rivals) {
                line.push_back(figures_cell(records_of(results, row, name), columns));
            }
        }
    }
    return markdown(lines);
}

std::string study_targets(const Study& study, const Table& results, TargetLines shown) {
    const Cells rivals = rivals_in(study, results);
    std::vector<Cells> lines{heading({"row", "figure", "target", "result", "taut"}, rivals)};
    int targets = 0;
    int met = 0;
    for (const StudyRow& row : study.rows) {
        for (const Target& target : row.targets) {
            const Table own = records_of(results, row, judged_by(row, target));
            if (own.records.empty()) {
                continue;
            }
            const std::string result = verdict(results, row, target);
            ++targets;
            met += result == "met" ? 1 : 0;
            if (result == "met" &&
                (shown == TargetLines::Missed || target.column == study.common_target)) {
                continue;
            }
            Cells& line = lines.emplace_back(Cells{row.name, figure_cell(study, row, target),
                                                   bound_cell(target), result,
                                                   range_cell(own, target.column)});
            for (const std::string& name : rivals) {
                line.push_back(median_cell(records_of(results, row, name), target.column));
            }
        }
    }
    const std::string table = lines.size() > 1 ? "\n" + markdown(lines) : "";
    return targets == 0 ? ""
                        : std::to_string(met) + " of the " + std::to_string(targets) +
                              " targets are met.\n" + table;
}

} // namespace taut::bench
