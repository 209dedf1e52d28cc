#include "results/table.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <iomanip>
#include <sstream>

namespace taut::bench {
namespace {

std::vector<std::string> split_fields(const std::string& line) {
    std::vector<std::string> fields(1);
    for (const char character : line) {
        if (character == ',') {
            fields.emplace_back();
        } else if (character != '\r' && character != '"') { // A spreadsheet may have added these.
            fields.back() += character;
        }
    }
    return fields;
}

double parse_figure(const std::string& text, const std::string& column) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || std::isnan(value)) {
        throw std::runtime_error("'" + text + "' in column " + column + " is not a number");
    }
    return value;
}

} // namespace

void Table::load(const std::filesystem::path& file) {
    if (!std::filesystem::exists(file)) {
        return;
    }
    const std::string text = read_file(file);
    std::istringstream lines(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text);
    std::string line;
    std::getline(lines, line);
    const std::vector<std::string> header = split_fields(line);
    for (const std::string& column : columns) {
        if (std::find(header.begin(), header.end(), column) == header.end()) {
            throw std::runtime_error(file.string() + " has no column " + column);
        }
    }
    for (int number = 2; std::getline(lines, line); ++number) {
        const std::vector<std::string> fields = split_fields(line);
        if (fields.size() == header.size()) {
            Record& record = records.emplace_back();
            for (std::size_t i = 0; i < header.size(); ++i) {
                record[header[i]] = fields[i];
            }
        } else if (fields != std::vector<std::string>{""}) {
            throw std::runtime_error(file.string() + ", line " + std::to_string(number) +
                                     ": expected " + std::to_string(header.size()) + " fields");
        }
    }
}

void Table::save(const std::filesystem::path& file) const {
    std::string text;
    for (const std::string& column : columns) {
        text += column + (&column == &columns.back() ? '\n' : ',');
    }
    for (const Record& record : records) {
        for (const std::string& column : columns) {
            text += record.at(column) + (&column == &columns.back() ? '\n' : ',');
        }
    }
    write_file(file, text);
}

Table Table::where(const Record& key) const {
    Table found{columns};
    for (const Record& record : records) {
        if (std::includes(record.begin(), record.end(), key.begin(), key.end())) {
            found.records.push_back(record);
        }
    }
    return found;
}

std::optional<Spread> Table::spread(const std::string& column) const {
    std::vector<double> values;
    for (const Record& record : records) {
        if (const std::string& text = record.at(column); !text.empty()) {
            values.push_back(parse_figure(text, column));
        }
    }
    if (values.size() * 2 <= records.size()) {
        return std::nullopt;
    }
    std::sort(values.begin(), values.end());
    const double median = (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
    return Spread{median, values.front(), values.back()};
}

std::string field(double value, int digits) {
    std::ostringstream text;
    text << std::setprecision(digits) << value;
    return text.str();
}

std::string read_file(const std::filesystem::path& file) {
    std::ifstream input(file, std::ios::binary);
    if (!input) {
        throw std::system_error(errno, std::generic_category(), "cannot read " + file.string());
    }
    std::ostringstream text;
    text << input.rdbuf();
    return text.str();
}

void write_file(const std::filesystem::path& file, const std::string& text) {
    const std::string partial = file.string() + ".part";
    if (!(std::ofstream(partial, std::ios::binary) << text << std::flush)) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
    }
    std::filesystem::rename(partial, file);
}

} // namespace taut::bench
