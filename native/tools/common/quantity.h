#pragma once

#include <map>
#include <string>

namespace taut::tools {

/// What a numeric flag takes.
struct Quantity {
    std::string expected;
    double least = 0;
    double most = 0;
    std::map<std::string, double> units{{"", 1}}; ///< In lower case.

    /// Reads a number and its unit. Throws `std::invalid_argument`, saying what was expected.
    double read(const std::string& text) const;
};

/// Bits a second, such as `9600`, `800k` or `50M`.
Quantity bit_rate();

} // namespace taut::tools
