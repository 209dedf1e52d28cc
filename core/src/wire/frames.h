#pragma once

#include <optional>
#include <variant>

#include "wire/bytes.h"
#include "wire/lane.h"

namespace taut::wire {

/// The numbers from `begin` up to, and not including, `end`.
struct Range {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;

    friend bool operator==(const Range&, const Range&) = default;
};

enum class FrameType : std::uint8_t {
    Padding = 0x00,
    Ping = 0x01,
    Ack = 0x02,
    Delivered = 0x03,
    Dropped = 0x04,
    Settled = 0x05,
    Messages = 0x06,
    Fragment = 0x07,
    Skip = 0x08,
    Close = 0x09,
    LossReport = 0x0a,
    Repair = 0x0b,
    Patience = 0x0c,
    Clock = 0x40,
    Deadline = 0x41,
    Key = 0x42,
};

/// From this type on a frame carries its length, so a release that lacks it can pass over it.
inline constexpr std::uint8_t first_extension = 0x40;

/// No time in a frame exceeds this, 142 years, so the sum of two fits a `Duration`.
inline constexpr std::uint64_t max_microseconds = (std::uint64_t{1} << 52) - 1;

/// Fragments start at multiples of this, so that a bitmap can track them.
inline constexpr std::size_t fragment_unit = 16;
inline constexpr std::size_t max_ack_ranges = 128;
/// The most that a frame adds to one whole message.
inline constexpr std::size_t max_message_overhead = 2 + max_varint_size + 3;
/// The most that a Repair frame adds to the frames that it protects.
inline constexpr std::size_t max_repair_overhead = 1 + 2 * max_varint_size + 3 + 2;

inline constexpr std::size_t clock_frame_size = 2 + 8;
/// The most that a Deadline and a Key frame take together.
inline constexpr std::size_t max_preamble_size = (2 + 8 + 8) + (2 + 5 + 5 + max_varint_size);

/// Fills the rest of the packet.
struct Padding {
    std::size_t size = 1;
};

/// Asks for an ack, and for every lane's Delivered mark.
struct Ping {};

/// The sender has no more messages, and knows the outcome of all that it sent.
struct Close {};

/// Packets received. The ranges stay encoded, and descend; `AckRanges` walks them.
struct Ack {
    std::uint64_t largest = 0;
    std::uint64_t delay_us = 0;
    std::uint8_t range_count = 0;
    ByteSpan ranges;

    /// When `largest` came, in ticks of the receiver's clock. Its changes show the queue on the way
    /// out apart from the one on the way back.
    std::uint16_t arrived = 0;
};

inline constexpr Duration arrival_tick = std::chrono::microseconds(64);

/// The way back is thin: acks may be this far apart, whatever arrives.
struct Patience {
    std::uint8_t milliseconds = 0;
};

/// Every message of the lane below a sequence number.
template <FrameType Type>
struct Mark {
    Lane lane;
    std::uint64_t below = 0;
};
/// They reached the handler, except those in this packet's Dropped frames.
using Delivered = Mark<FrameType::Delivered>;
/// Their sender knows their outcomes, so Dropped frames need not repeat them.
using Settled = Mark<FrameType::Settled>;

template <FrameType Type>
struct Sequences {
    Lane lane;
    Range range;
};
/// The sender has given up on these messages.
using Skip = Sequences<FrameType::Skip>;
/// The receiver has not delivered these messages, and never will.
using Dropped = Sequences<FrameType::Dropped>;

/// Whole messages with consecutive sequence numbers. They stay encoded; `next_message` walks them.
struct Messages {
    Lane lane;
    std::uint64_t first = 0;
    ByteSpan entries;
};

struct Fragment {
    Lane lane;
    std::uint64_t sequence = 0;
    std::uint64_t message_size = 0;
    std::uint64_t offset = 0;
    ByteSpan bytes;
};

/// Totals for the connection, before repair.
struct LossReport {
    std::uint64_t packets = 0;
    std::uint64_t lost = 0;
    std::uint64_t runs = 0; ///< Runs of consecutive losses.
};

/// Bit `i` of `mask` stands for the packet `distance + i` before the one that holds this frame.
struct Repair {
    std::uint64_t distance = 0;
    std::uint64_t mask = 0;
    ByteSpan symbol;
};

/// The age of the sender's life as it wrote this packet.
struct Clock {
    std::uint64_t age_us = 0;
};

/// The messages of the next Messages or Fragment frame go stale `remaining_us` after it was sent.
struct Deadline {
    std::uint64_t sent_us = 0; ///< The receiver's `Clock` then read at most this.
    std::uint64_t remaining_us = 0;
};

/// The messages of the next Messages or Fragment frame replace those of their channel that have
/// this key and a lower order.
struct Key {
    std::uint64_t key = 0;
    std::uint64_t order = 0;
};

/// A frame of a later release.
struct Extension {
    std::uint8_t type = 0;
    ByteSpan bytes;
};

using Frame = std::variant<Padding, Ping, Close, Ack, Delivered, Settled, Skip, Dropped, Messages,
                           Fragment, LossReport, Repair, Patience, Clock, Deadline, Key, Extension>;

/// Decodes and checks the next frame. It is meaningless unless `in.ok()` afterwards.
void read_frame(Reader& in, Frame& frame);

inline Frame read_frame(Reader& in) {
    Frame frame;
    read_frame(in, frame);
    return frame;
}

/// Writes the frame if it fits, and says whether it did.
bool write_frame(Writer& out, const Frame& frame);

/// Encodes an Ack of as many of the descending `ranges` as fit, and gives their count.
std::size_t write_ack(Writer& out, std::span<const Range> ranges, std::uint64_t delay_us,
                      std::uint16_t arrived = 0);

/// How many of a message's bytes from `offset` a Fragment frame can carry in `room`.
std::size_t fragment_capacity(std::size_t room, std::uint64_t sequence, std::size_t message_size,
                              std::size_t offset);

class AckRanges {
public:
    explicit AckRanges(const Ack& ack)
        : in_(ack.ranges), left_(ack.range_count), end_(ack.largest + 1) {}

    std::optional<Range> next();
    const Reader& reader() const { return in_; }

private:
    Reader in_;
    std::size_t left_;
    std::uint64_t end_;
};

/// Takes one message from the `entries` of a decoded Messages frame.
inline ByteSpan next_message(Reader& entries) {
    return entries.bytes(entries.varint() >> 1);
}

/// Builds a Messages frame in place, one message at a time.
class MessagesWriter {
public:
    MessagesWriter(Writer& out, Lane lane, std::uint64_t first)
        : out_(out), lane_(lane), first_(first) {}

    /// Appends the next message if it fits, and says whether it did.
    bool add(ByteSpan payload) {
        const std::uint64_t prefix = std::uint64_t{payload.size()} << 1;
        if (2 + 2 * max_varint_size + payload.size() > out_.room()) {
            const std::size_t header = count_ == 0 ? 2 + varint_size(first_) : 0;
            if (header + varint_size(prefix) + payload.size() > out_.room()) {
                return false;
            }
        }
        if (count_++ == 0) {
            out_.u8(static_cast<std::uint8_t>(FrameType::Messages));
            out_.u8(lane_.index());
            out_.varint(first_);
        } else {
            *last_prefix_ |= std::byte{1}; // "Another follows."
        }
        last_prefix_ = out_.take(0).data();
        out_.varint(prefix);
        out_.bytes(payload);
        return true;
    }

    std::uint32_t count() const { return count_; }

private:
    Writer& out_;
    Lane lane_;
    std::uint64_t first_;
    std::uint32_t count_ = 0;
    std::byte* last_prefix_ = nullptr;
};

} // namespace taut::wire
