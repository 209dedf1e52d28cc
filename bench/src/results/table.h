#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "taut/types.h"

namespace taut::bench {

/// One line of results, by column.
using Record = std::map<std::string, std::string>;

/// A column's median over several runs, with its range.
struct Spread {
    double median = 0;
    double low = 0;
    double high = 0;
};

/// Results, as in a CSV file. No field holds a comma or a quote.
struct Table {
    std::vector<std::string> columns;
    std::vector<Record> records{};

    /// Adds the file's records, if there is such a file. Throws if it lacks one of the columns.
    void load(const std::filesystem::path& file);
    void save(const std::filesystem::path& file) const;

    /// The records that agree with `key` in all of its columns.
    Table where(const Record& key) const;

    /// Empty unless most of the records have a figure in `column`.
    std::optional<Spread> spread(const std::string& column) const;
};

inline double in_ms(Duration duration) {
    return std::chrono::duration<double, std::milli>(duration).count();
}

/// Up to `digits` significant digits, as a field.
std::string field(double value, int digits = 6);

std::string read_file(const std::filesystem::path& file);

/// Replaces the file in one step, so that an interrupt leaves the old one or the new.
void write_file(const std::filesystem::path& file, const std::string& text);

} // namespace taut::bench
