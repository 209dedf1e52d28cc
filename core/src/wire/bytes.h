#pragma once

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

/// Writes little-endian fields into a buffer. The caller checks `room` first.
class Writer {
public:
    explicit Writer(std::span<std::byte> buffer)
        : begin_(buffer.data()), next_(begin_), end_(begin_ + buffer.size()) {}

    std::size_t size() const { return static_cast<std::size_t>(next_ - begin_); }
    std::size_t room() const { return static_cast<std::size_t>(end_ - next_); }
    ByteSpan written() const { return {begin_, size()}; }

    void u8(std::uint8_t value) { *take(1).data() = std::byte{value}; }
    void u16(std::uint16_t value) { fixed(value, 2); }
    void u32(std::uint32_t value) { fixed(value, 4); }
    void u64(std::uint64_t value) { fixed(value, 8); }

    void varint(std::uint64_t value) {
        assert(value <= max_varint);
        for (; value >= 0x80; value >>= 7) {
            u8(static_cast<std::uint8_t>(value | 0x80));
        }
        u8(static_cast<std::uint8_t>(value));
    }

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
    void fixed(std::uint64_t value, std::size_t width) {
        for (std::byte& out : take(width)) {
            out = static_cast<std::byte>(value);
            value >>= 8;
        }
    }

    std::byte* begin_;
    std::byte* next_;
    std::byte* end_;
};

/// Reads untrusted bytes. After a bad read every field is zero and `ok` is false, so a decoder
/// checks once, at its end.
class Reader {
public:
    explicit Reader(ByteSpan data) : rest_(data) {}

    bool ok() const { return ok_; }
    bool empty() const { return rest_.empty(); }
    ByteSpan rest() const { return rest_; }

    void require(bool condition) {
        if (!condition) {
            ok_ = false;
            rest_ = rest_.last(0);
        }
    }

    std::uint8_t u8() { return static_cast<std::uint8_t>(fixed(1)); }
    std::uint16_t u16() { return static_cast<std::uint16_t>(fixed(2)); }
    std::uint32_t u32() { return static_cast<std::uint32_t>(fixed(4)); }
    std::uint64_t u64() { return fixed(8); }

    /// Only the shortest encoding is valid, so whatever decodes encodes to the same bytes.
    std::uint64_t varint() {
        if (rest_.empty() || rest_.front() >= std::byte{0x80}) {
            return long_varint();
        }
        const auto value = std::to_integer<std::uint64_t>(rest_.front());
        rest_ = rest_.subspan(1);
        return value;
    }

    ByteSpan bytes(std::uint64_t count) {
        require(count <= rest_.size());
        const ByteSpan taken = rest_.first(ok_ ? static_cast<std::size_t>(count) : 0);
        rest_ = rest_.subspan(taken.size());
        return taken;
    }

private:
    std::uint64_t long_varint() {
        std::uint64_t value = 0;
        for (std::size_t i = 0; i < max_varint_size && i < rest_.size(); ++i) {
            const auto byte = std::to_integer<std::uint64_t>(rest_[i]);
            value |= (byte & 0x7f) << (7 * i);
            if (byte < 0x80) {
                rest_ = rest_.subspan(i + 1);
                require(byte != 0 && value <= max_varint);
                return ok_ ? value : 0;
            }
        }
        require(false);
        return 0;
    }

    std::uint64_t fixed(std::size_t width) {
        std::uint64_t value = 0;
        const ByteSpan field = bytes(width);
        for (std::size_t i = 0; i < field.size(); ++i) {
            value |= std::to_integer<std::uint64_t>(field[i]) << (8 * i);
        }
        return value;
    }

    ByteSpan rest_;
    bool ok_ = true;
};

} // namespace taut::wire
