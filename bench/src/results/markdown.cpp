#include "results/markdown.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace taut::bench {
namespace {

std::size_t width_of(const std::string& utf8) {
    return std::count_if(utf8.begin(), utf8.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

} // namespace

std::string figure(double value) {
    if (std::isinf(value)) {
        return "stalled";
    }
    if (value == 0) {
        return "0";
    }
    const int decimals = value >= 0.0095 && value < 0.09995 ? 3 : 2;
    std::ostringstream digits;
    digits << std::fixed << std::setprecision(value >= 99.95 ? 0 : (value >= 9.995 ? 1 : decimals))
           << value;
    std::string text = digits.str();
    for (auto comma = std::ssize(text) - 3; value >= 999.5 && comma > 0; comma -= 3) {
        text.insert(static_cast<std::size_t>(comma), ",");
    }
    return text;
}

std::string markdown(std::vector<Cells> lines) {
    if (lines.size() < 2) {
        return "";
    }
    Cells rule(lines[0].size(), "---");
    for (const Cells& line : lines) {
        for (std::size_t i = 0; i < line.size(); ++i) {
            rule[i].resize(std::max(rule[i].size(), width_of(line[i])), '-');
        }
    }
    lines.insert(lines.begin() + 1, rule);
    std::string text;
    for (const Cells& line : lines) {
        for (std::size_t i = 0; i < line.size(); ++i) {
            text += "| " + line[i] + std::string(rule[i].size() - width_of(line[i]) + 1, ' ');
        }
        text += "|\n";
    }
    return text;
}

std::string median_cell(const Table& records, const std::string& column, double scale) {
    const std::optional<Spread> spread = records.spread(column);
    return spread ? figure(spread->median * scale) : "-";
}

std::string range_cell(const Table& records, const std::string& column) {
    const std::optional<Spread> spread = records.spread(column);
    if (!spread || records.records.size() == 1) {
        return median_cell(records, column);
    }
    return figure(spread->median) + " (" + figure(spread->low) + " to " + figure(spread->high) +
           ")";
}

std::string misses(std::vector<Cells> lines, const std::string& kind) {
    const std::size_t targets = lines.size() - 1;
    if (targets == 0) {
        return "";
    }
    const std::size_t met = std::erase_if(lines, [](auto& line) { return line.back() == "met"; });
    const std::string count = std::to_string(met) + " of the " + std::to_string(targets) + " " +
                              kind + " targets are met.";
    return count + (met == targets ? "\n" : " Not met:\n\n" + markdown(lines));
}

} // namespace taut::bench
