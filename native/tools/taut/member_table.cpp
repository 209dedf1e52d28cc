#include "member_table.h"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "common/text.h"

namespace taut::tools {
namespace {

using Cells = std::vector<std::string>;

std::string with_decimals(double number, int decimals, const char* unit) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(decimals) << number << unit;
    return text.str();
}

std::string route_text(const MemberRoute& route) {
    const auto list = [](const std::vector<std::string>& names) {
        std::string text;
        for (const std::string& name : names) {
            text += (text.empty() ? "" : ", ") + name;
        }
        return text;
    };
    return (route.via.empty() ? "direct" : "via " + list(route.via)) +
           (route.copies_via.empty() ? "" : "; copies via " + list(route.copies_via));
}

Cells cells_of(const MemberRow& row, const MemberReport& report,
               const std::optional<MemberReport>& earlier) {
    const bool measured = row.rtt > Duration::zero();
    const double rtt_ms = std::chrono::duration<double, std::milli>(row.rtt).count();
    Cells cells{row.name,
                row.address,
                name_of(row.state),
                measured ? with_decimals(rtt_ms, 2, " ms") : "-",
                measured ? with_decimals(100 * row.loss, 1, "%") : "-",
                measured && row.rate > 0 ? format_bit_rate(static_cast<double>(row.rate)) : "-"};
    if (earlier) {
        const std::optional<Traffic> traffic = traffic_of(row, report, earlier);
        cells.push_back(traffic ? format_bit_rate(traffic->sent) : "-");
        cells.push_back(traffic ? format_bit_rate(traffic->received) : "-");
    }
    cells.push_back(row.name == report.reporter ? "itself"
                    : row.route                 ? route_text(*row.route)
                                                : "-");
    cells.push_back(row.metadata);
    std::ranges::transform(cells, cells.begin(), printable);
    return cells;
}

/// In characters of UTF-8.
std::size_t width_of(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string in_columns(const std::vector<Cells>& lines) {
    std::vector<std::size_t> widths(lines.front().size() - 1);
    for (const Cells& line : lines) {
        for (std::size_t column = 0; column < widths.size(); ++column) {
            widths[column] = std::max(widths[column], width_of(line[column]) + 2);
        }
    }
    std::string text;
    for (const Cells& line : lines) {
        for (std::size_t column = 0; column < widths.size(); ++column) {
            text.append(line[column]).append(widths[column] - width_of(line[column]), ' ');
        }
        text.append(line.back()).append("\n");
    }
    return text;
}

} // namespace

const char* name_of(MemberState state) {
    constexpr std::array names{"alive", "suspect", "dead", "left"};
    return names.at(static_cast<std::size_t>(state));
}

std::optional<Traffic> traffic_of(const MemberRow& row, const MemberReport& report,
                                  const std::optional<MemberReport>& earlier) {
    if (!earlier || earlier->time >= report.time || !row.route) {
        return std::nullopt;
    }
    const auto before = std::ranges::find(earlier->rows, row.life, &MemberRow::life);
    if (before == earlier->rows.end() || before->bytes_sent > row.bytes_sent ||
        before->bytes_received > row.bytes_received) {
        return std::nullopt;
    }
    const double seconds = std::chrono::duration<double>(report.time - earlier->time).count();
    return Traffic{8 * static_cast<double>(row.bytes_sent - before->bytes_sent) / seconds,
                   8 * static_cast<double>(row.bytes_received - before->bytes_received) / seconds};
}

std::string member_table(const MemberReport& report, const std::optional<MemberReport>& earlier) {
    Cells heading{"NAME", "ADDRESS", "STATE", "RTT", "LOSS", "RATE"};
    if (earlier) {
        heading.insert(heading.end(), {"SENT", "RECEIVED"});
    }
    heading.insert(heading.end(), {"ROUTE", "METADATA"});
    std::vector<Cells> lines{heading};
    for (const MemberRow& row : report.rows) {
        lines.push_back(cells_of(row, report, earlier));
    }
    return in_columns(lines);
}

} // namespace taut::tools
