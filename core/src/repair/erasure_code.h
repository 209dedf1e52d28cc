#pragma once

#include <vector>

#include "taut/types.h"

/// A sliding-window linear code over GF(2^8), in the manner of RFC 8681. A source symbol is one
/// packet's message frames behind their 16-bit length; a repair symbol is a weighted sum of some.
namespace taut::repair {

using Symbol = std::vector<std::byte>;

std::uint8_t multiply(std::uint8_t a, std::uint8_t b);

/// `value` must not be zero.
std::uint8_t inverse(std::uint8_t value);

/// `sum += factor × term`, lengthening `sum` with zeros if `term` is longer.
void add_multiple(Symbol& sum, ByteSpan term, std::uint8_t factor);

void scale(std::span<std::byte> symbol, std::uint8_t factor);

/// The weight of a source packet in a repair packet. They form a Cauchy matrix, so any n repairs
/// that cover the same n losses solve them. A repair of one packet is a plain copy.
std::uint8_t coefficient(std::uint64_t repair_number, std::uint64_t source_number,
                         bool only_source);

void make_source_symbol(Symbol& symbol, ByteSpan frames);

/// The frames in a source symbol; empty if its length is impossible.
ByteSpan frames_of(ByteSpan symbol);

} // namespace taut::repair
