#pragma once

#include "results/table.h"

namespace taut::bench {

using Cells = std::vector<std::string>;

/// Three significant digits or a whole number, with commas.
std::string figure(double value);

/// A table, aligned so that it also reads well in a terminal. `lines` begins with the heading, and
/// with no more than that the text is empty.
std::string markdown(std::vector<Cells> lines);

std::string median_cell(const Table& records, const std::string& column, double scale = 1);

/// The median, and the range of several runs.
std::string range_cell(const Table& records, const std::string& column);

/// A sentence on the judged `lines`, whose last cell is the verdict, and a table of those missed.
std::string misses(std::vector<Cells> lines, const std::string& kind);

/// The records of one transport on one row.
template <typename Row>
Table records_of(const Table& table, const Row& row, const std::string& transport) {
    return table.where(row.key()).where({{"transport", transport}});
}

} // namespace taut::bench
