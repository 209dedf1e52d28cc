#pragma once

#include <algorithm>
#include <initializer_list>

#include "support/target.h"

namespace taut::fuzz {

/// Reads an input as a series of choices. Any bytes are a valid script: past its end, every choice
/// is the first.
class Script {
public:
    explicit Script(ByteSpan input) : rest_(input) {}

    bool ended() const { return rest_.empty(); }

    std::uint8_t byte() { return ended() ? 0 : std::to_integer<std::uint8_t>(take(1).front()); }

    /// `count` is at most 256.
    std::size_t below(std::size_t count) { return byte() % count; }

    /// False for a byte of zero, so that what is rare takes a mutation to happen.
    bool one_in(std::size_t count) { return below(count) == count - 1; }

    template <typename Value>
    Value pick(std::initializer_list<Value> values) {
        return values.begin()[below(values.size())];
    }

    std::uint64_t wide(std::size_t width) {
        std::uint64_t value = 0;
        for (const std::byte part : take(width)) {
            value = value << 8 | std::to_integer<std::uint64_t>(part);
        }
        return value;
    }

    /// Usually `live` or a neighbour, and sometimes a far or an extreme value. At most `most`.
    std::uint64_t near(std::uint64_t live, std::uint64_t most) {
        const std::uint8_t choice = byte();
        const std::uint64_t step = choice % 16;
        switch (choice / 16) {
        case 10:
        case 11:
            return std::min(live + step, most);
        case 12:
        case 13:
            return std::min(live - std::min(live, step), most);
        case 14:
            return std::min(live + (std::uint64_t{byte()} << step), most);
        case 15:
            return step < 8 ? most - std::min(most, step) : std::min(wide(step - 7), most);
        default:
            return std::min(live, most);
        }
    }

    /// The choice for which `near` gives `live + step`.
    static constexpr int ahead_by(int step) { return 11 * 16 + step; }

    /// The choice for which `near` gives the next two bytes, as a big-endian number.
    static constexpr int two_bytes_follow = 15 * 16 + 9;

    /// Bytes behind their length, as `append_chunk` writes them.
    ByteSpan chunk() {
        const std::uint8_t size = byte();
        return take(size < 255 ? size : wide(2));
    }

    ByteSpan take(std::size_t count) {
        const ByteSpan taken = rest_.first(std::min(count, rest_.size()));
        rest_ = rest_.subspan(taken.size());
        return taken;
    }

private:
    ByteSpan rest_;
};

/// For writing seeds.
template <typename... Choices>
void append(Bytes& script, Choices... choices) {
    (script.push_back(static_cast<std::byte>(choices)), ...);
}

inline void append_chunk(Bytes& script, ByteSpan chunk) {
    if (chunk.size() < 255) {
        append(script, chunk.size());
    } else {
        append(script, 255, chunk.size() >> 8, chunk.size());
    }
    script.insert(script.end(), chunk.begin(), chunk.end());
}

} // namespace taut::fuzz
