#pragma once

#include <array>
#include <optional>
#include <utility>

#include "repair/erasure_code.h"
#include "wire/frames.h"

namespace taut::repair {

/// Rebuilds lost packets by Gauss-Jordan elimination. It looks back `horizon` packet numbers and
/// keeps at most `most_equations`, which bounds its memory and its time for any input.
class Decoder {
public:
    static constexpr std::size_t horizon = 128;
    static constexpr std::size_t most_equations = 32;

    struct Rebuilt {
        std::uint64_t number = 0;
        ByteSpan frames; ///< Lasts until the next call.
    };

    /// A protected packet arrived.
    void add_source(std::uint64_t number, ByteSpan frames);

    /// Says whether the repair told it anything new.
    bool add_repair(std::uint64_t number, const wire::Repair& frame);

    std::optional<Rebuilt> take_rebuilt();

    /// How many equations were discarded unsolved since the last call.
    std::size_t take_abandoned() { return std::exchange(abandoned_, 0); }

private:
    struct Known {
        std::optional<std::uint64_t> number;
        Symbol symbol;
    };

    /// Its pivot is its oldest unknown, has weight 1, and appears in no other equation.
    struct Equation {
        std::array<std::uint8_t, horizon> weights{}; ///< By packet number, modulo the horizon.
        std::uint64_t pivot = 0;
        Symbol sum;

        std::uint8_t& weight(std::uint64_t number) { return weights[number % horizon]; }
        void add_multiple_of(const Equation& other, std::uint8_t factor);
    };

    std::uint64_t oldest() const { return newest_ < horizon ? 0 : newest_ - horizon + 1; }
    bool is_known(std::uint64_t number) const { return known_[number % horizon].number == number; }
    void advance_to(std::uint64_t number);
    Equation& blank();
    bool insert_blank();
    void remove(std::size_t index);
    std::span<Equation> live() { return std::span(equations_).first(live_count_); }

    std::array<Known, horizon> known_;
    std::vector<Equation> equations_; ///< Those past `live_count_` are kept for their storage.
    std::size_t live_count_ = 0;
    std::size_t abandoned_ = 0;
    std::uint64_t newest_ = 0;
};

} // namespace taut::repair
