#include "sim_link.h"

#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "common/base64.h"

namespace taut::tools {
namespace {

constexpr std::size_t max_linked_bytes = std::size_t{1} << 20;
constexpr std::size_t max_block = 65'535;

std::uint32_t adler32(std::string_view text) {
    constexpr std::uint32_t modulus = 65'521;
    std::uint32_t sum = 1;
    std::uint32_t sum_of_sums = 0;
    for (const char c : text) {
        sum = (sum + static_cast<unsigned char>(c)) % modulus;
        sum_of_sums = (sum_of_sums + sum) % modulus;
    }
    return sum_of_sums << 16 | sum;
}

/// RFC 1950 around RFC 1951's stored blocks. A scenario is short, so compressing it is not worth a
/// library that the program needs for nothing else.
std::string in_zlib_format(std::string_view text) {
    std::string packed = "\x78\x01";
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view block = rest.substr(0, max_block);
        rest.remove_prefix(block.size());
        packed += static_cast<char>(rest.empty());
        for (const std::size_t length : {block.size(), ~block.size()}) {
            packed += {static_cast<char>(length), static_cast<char>(length >> 8)};
        }
        packed += block;
    }
    const std::uint32_t checksum = adler32(text);
    for (const int shift : {24, 16, 8, 0}) {
        packed += static_cast<char>(checksum >> shift);
    }
    return packed;
}

} // namespace

std::string link_to(std::string_view scenario) {
    if (scenario.size() > max_linked_bytes) {
        throw std::invalid_argument("--link: a link holds a scenario of at most 1 MiB");
    }
    std::string text = to_base64(in_zlib_format(scenario));
    std::ranges::replace(text, '+', '-');
    std::ranges::replace(text, '/', '_');
    std::erase(text, '=');
    return "#/open?v=1&s=" + text;
}

} // namespace taut::tools
