#include "common/quantity.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <stdexcept>

namespace taut::tools {

double Quantity::read(const std::string& text) const {
    double number = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, number);
    std::string suffix(stop, end);
    std::ranges::transform(suffix, suffix.begin(), [](unsigned char letter) {
        return static_cast<char>(std::tolower(letter));
    });
    const auto unit = units.find(suffix);
    const bool is_read = error == std::errc{} && unit != units.end();
    const double value = is_read ? number * unit->second : 0;
    if (!(is_read && value >= least && value <= most)) {
        throw std::invalid_argument("expected " + expected + ", not '" + text + "'");
    }
    return value;
}

Quantity bit_rate() {
    return {
        "bits a second from 1k to 1000G, such as 50M",
        1e3,
        1e12,
        {{"", 1}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}, {"kbit", 1e3}, {"mbit", 1e6}, {"gbit", 1e9}}};
}

} // namespace taut::tools
