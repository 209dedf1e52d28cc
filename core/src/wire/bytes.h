#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstring>

#include "taut/types.h"

namespace taut::wire {

/// No counter on the wire exceeds this, so sums of two cannot wrap.
inline constexpr std::uint64_t max_varint = (std::uint64_t{1} << 62) - 1;
inline constexpr std::size_t max_varint_size = 9;

constexpr std::size_t varint_size(std::uint64_t value) {
    return (static_cast<std::size_t>(std::bit_width(value | 1)) + 6) / 7;
}

/// The unsigned number that `sizeof(Word)` little-endian bytes stand for.
template <typename Word>
Word load_little_endian(const std::byte* bytes) {
    std::array<std::byte, sizeof(Word)> copy{};
    std::memcpy(copy.data(), bytes, copy.size());
    if constexpr (std::endian::native == std::endian::big) {
        std::ranges::reverse(copy);
    }
    return std::bit_cast<Word>(copy);
}

/// Writes little-endian fields into a buffer. The caller checks `room` first.
class Writer {
public:
    explicit Writer(std::span<std::byte> buffer)
        : begin_(buffer.data()), next_(begin_), end_(begin_ + buffer.size()) {}

    std::size_t size() const { return static_cast<std::size_t>(next_ - begin_); }
    std::size_t room() const { return static_cast<std::size_t>(end_ - next_); }
    ByteSpan written() const { return {begin_, size()}; }

    void u8(std::uint8_t value) { *take(1).data() = std::byte{value}; }
    void u16(std::uint16_t value) { fixed(value); }
    void u32(std::uint32_t value) { fixed(value); }
    void u64(std::uint64_t value) { fixed(value); }

    void varint(std::uint64_t value) {
        assert(value <= max_varint);
        assert(varint_size(value) <= room());
        std::byte* next = next_; // A byte may alias a member, which would be read again each time.
        for (; value >= 0x80; value >>= 7) {
            *next++ = static_cast<std::byte>(value | 0x80);
        }
        *next = static_cast<std::byte>(value);
        next_ = next + 1;
    }

    /// Not `std::ranges::copy`, which GCC 12 does a byte at a time.
    void bytes(ByteSpan data) {
        if (!data.empty()) {
            std::memcpy(take(data.size()).data(), data.data(), data.size());
        }
    }

    /// Claims the next bytes, for the caller to fill.
    std::span<std::byte> take(std::size_t count) {
        assert(count <= room());
        next_ += count;
        return {next_ - count, count};
    }

private:
    template <typename Word>
    void fixed(Word value) {
        auto field = std::bit_cast<std::array<std::byte, sizeof(Word)>>(value);
        if constexpr (std::endian::native == std::endian::big) {
            std::ranges::reverse(field);
        }
        bytes(field);
    }

    std::byte* begin_;
    std::byte* next_;
    std::byte* end_;
};

/// Reads untrusted bytes. After a bad read every field is zero and `ok` is false, so a decoder
/// checks once, at its end.
class Reader {
public:
    explicit Reader(ByteSpan data) : next_(data.data()), end_(next_ + data.size()) {}

    bool ok() const { return ok_; }
    bool empty() const { return next_ == end_; }
    ByteSpan rest() const { return {next_, end_}; }

    void require(bool condition) {
        if (!condition) {
            ok_ = false;
            next_ = end_;
        }
    }

    std::uint8_t u8() { return fixed<std::uint8_t>(); }
    std::uint16_t u16() { return fixed<std::uint16_t>(); }
    std::uint32_t u32() { return fixed<std::uint32_t>(); }
    std::uint64_t u64() { return fixed<std::uint64_t>(); }

    /// Only the shortest encoding is valid, so whatever decodes encodes to the same bytes.
    std::uint64_t varint() {
        if (empty()) {
            require(false);
            return 0;
        }
        if (*next_ < std::byte{0x80}) {
            return std::to_integer<std::uint64_t>(*next_++);
        }
        if (end_ - next_ > 1 && std::to_integer<std::uint8_t>(next_[1]) - 1U < 0x7f) {
            next_ += 2;
            return std::to_integer<std::uint64_t>(next_[-2]) +
                   ((std::to_integer<std::uint64_t>(next_[-1]) - 1) << 7);
        }
        const Decoded decoded = long_varint(next_, end_);
        next_ = decoded.next;
        require(decoded.value != 0);
        return decoded.value;
    }

    ByteSpan bytes(std::uint64_t count) {
        if (count > rest().size()) {
            require(false);
            return rest();
        }
        const ByteSpan taken = rest().first(static_cast<std::size_t>(count));
        next_ += taken.size();
        return taken;
    }

private:
    struct Decoded {
        std::uint64_t value;
        const std::byte* next;
    };

    /// Of two bytes or more, so a value of zero stands for a bad one. One shared copy keeps the
    /// decoders short, and being static leaves their readers in registers.
    static Decoded long_varint(const std::byte* start, const std::byte* end) {
        const std::ptrdiff_t available = end - start;
        auto value = std::to_integer<std::uint64_t>(*start);
#pragma GCC unroll 8
        for (std::ptrdiff_t i = 1; i < std::ptrdiff_t{max_varint_size}; ++i) {
            if (i == available || start[i] == std::byte{0}) {
                break;
            }
            // Taking 1 off clears the last byte's top bit, which said that this one follows.
            const auto byte = std::to_integer<std::uint64_t>(start[i]);
            value += (byte - 1) << (7 * i);
            if (byte < (i + 1 < std::ptrdiff_t{max_varint_size} ? 0x80 : 0x40)) {
                return {value, start + i + 1};
            }
        }
        return {0, end};
    }

    template <typename Word>
    Word fixed() {
        const ByteSpan field = bytes(sizeof(Word));
        return field.empty() ? 0 : load_little_endian<Word>(field.data());
    }

    const std::byte* next_;
    const std::byte* end_;
    bool ok_ = true;
};

} // namespace taut::wire
