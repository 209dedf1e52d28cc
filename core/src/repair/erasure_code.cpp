#include "repair/erasure_code.h"

#include <algorithm>
#include <array>

#include "wire/bytes.h"

namespace taut::repair {
namespace {

/// x^8 + x^4 + x^3 + x^2 + 1, in which x generates every other element.
constexpr unsigned polynomial = 0x11d;

struct Logarithms {
    std::array<std::uint8_t, 256> log{};
    std::array<std::uint8_t, 510> power{}; ///< Twice round, so that two logs add without a modulus.
};

constexpr Logarithms field = [] {
    Logarithms made;
    unsigned value = 1;
    for (std::size_t exponent = 0; exponent < made.power.size(); ++exponent) {
        made.power[exponent] = static_cast<std::uint8_t>(value);
        made.log[value] = static_cast<std::uint8_t>(exponent % 255);
        value = (value << 1) ^ (value >= 0x80 ? polynomial : 0);
    }
    return made;
}();

/// Multiplies by one factor with two small look-ups, one for each half of the byte.
class Multiplier {
public:
    explicit Multiplier(std::uint8_t factor) {
        for (std::uint8_t half = 0; half < 16; ++half) {
            low_[half] = std::byte{multiply(factor, half)};
            high_[half] = std::byte{multiply(factor, static_cast<std::uint8_t>(half << 4))};
        }
    }

    std::byte operator()(std::byte value) const {
        const auto bits = std::to_integer<std::size_t>(value);
        return low_[bits & 15] ^ high_[bits >> 4];
    }

private:
    std::array<std::byte, 16> low_{};
    std::array<std::byte, 16> high_{};
};

} // namespace

std::uint8_t multiply(std::uint8_t a, std::uint8_t b) {
    return a == 0 || b == 0 ? 0 : field.power[field.log[a] + field.log[b]];
}

std::uint8_t inverse(std::uint8_t value) {
    assert(value != 0);
    return field.power[255 - field.log[value]];
}

void add_multiple(Symbol& sum, ByteSpan term, std::uint8_t factor) {
    sum.resize(std::max(sum.size(), term.size()));
    if (factor == 1) {
        std::transform(term.begin(), term.end(), sum.begin(), sum.begin(),
                       [](std::byte added, std::byte so_far) { return added ^ so_far; });
        return;
    }
    const Multiplier times(factor);
    std::transform(term.begin(), term.end(), sum.begin(), sum.begin(),
                   [&](std::byte added, std::byte so_far) { return times(added) ^ so_far; });
}

void scale(std::span<std::byte> symbol, std::uint8_t factor) {
    if (factor != 1) {
        std::transform(symbol.begin(), symbol.end(), symbol.begin(), Multiplier(factor));
    }
}

std::uint8_t coefficient(std::uint64_t repair_number, std::uint64_t source_number,
                         bool only_source) {
    const std::uint64_t difference = 0x80 | ((repair_number ^ source_number) & 0x7f);
    return only_source ? 1 : inverse(static_cast<std::uint8_t>(difference));
}

void make_source_symbol(Symbol& symbol, ByteSpan frames) {
    symbol.resize(2 + frames.size());
    wire::Writer out(symbol);
    out.u16(static_cast<std::uint16_t>(frames.size()));
    out.bytes(frames);
}

ByteSpan frames_of(ByteSpan symbol) {
    wire::Reader in(symbol);
    return in.bytes(in.u16());
}

} // namespace taut::repair
