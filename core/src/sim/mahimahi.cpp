#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <string>

#include "taut/capacity.h"

namespace taut {
namespace {

[[noreturn]] void refuse_trace(const std::string& problem) {
    throw std::invalid_argument("The Mahimahi trace " + problem);
}

[[noreturn]] void refuse_line(std::size_t number, const std::string& problem) {
    throw std::invalid_argument("Line " + std::to_string(number) + " of the Mahimahi trace " +
                                problem);
}

/// Lines end with LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    return line;
}

std::string_view without_comment_and_spaces(std::string_view line) {
    line = line.substr(0, line.find('#'));
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    return line.substr(0, line.find_last_not_of(" \t") + 1);
}

Duration read_moment(std::string_view line, std::size_t number) {
    constexpr std::uint64_t milliseconds_per_day = 86'400'000;
    const char* const begin = std::to_address(line.begin());
    const char* const end = std::to_address(line.end());
    std::uint64_t milliseconds = 0;
    const auto [stop, error] = std::from_chars(begin, end, milliseconds);
    if (stop != end) {
        refuse_line(number, "must be one whole number of milliseconds, such as 12");
    }
    if (error != std::errc{} || milliseconds > milliseconds_per_day) {
        refuse_line(number, "is past 24 hours: times count milliseconds from the trace's start");
    }
    return std::chrono::milliseconds(milliseconds);
}

} // namespace

Capacity Capacity::from_mahimahi(std::string_view text) {
    if (text.size() > max_text) {
        refuse_trace("is larger than 64 MiB");
    }
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        refuse_trace("is in UTF-16: save it as UTF-8");
    }
    if (text.starts_with("\xef\xbb\xbf")) {
        text.remove_prefix(3);
    }
    Capacity capacity;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = without_comment_and_spaces(take_line(text));
        if (line.empty()) {
            continue;
        }
        const Duration moment = read_moment(line, number);
        if (!capacity.trace.empty() && moment < capacity.trace.back()) {
            refuse_line(number, "is earlier than the line before it");
        }
        if (capacity.trace.size() == max_entries) {
            refuse_line(number, "is past the limit of 4,000,000 times");
        }
        capacity.trace.push_back(moment);
    }
    if (capacity.trace.empty() || capacity.trace.back() == Duration::zero()) {
        refuse_trace("must have a time after 0 ms");
    }
    return capacity;
}

} // namespace taut
