#pragma once

#include <vector>

#include "taut/topics.h"
#include "wire/bytes.h"
#include "wire/control.h"

// What topics and requests send. docs/wire-format-topics.md has the layouts. The views of whatever
// is read point into its bytes.

namespace taut::wire {

/// Stands for a topic's name. Its publisher never gives it to another.
using Alias = std::uint64_t;

struct Publication {
    Alias alias = 0;
    std::uint8_t channel = 0;
    bool ordered = false;
    bool replayed = false;   ///< It is sent because it is retained, and may be no news.
    std::string_view name{}; ///< Empty once the receiver knows the alias.

    std::uint64_t sequence = 0; ///< If it is ordered.
    std::uint64_t floor = 0;    ///< No earlier message of the topic is to be waited for.
    std::uint64_t revision = 0; ///< Of a retained value. Else zero.

    ByteSpan payload{};
};

enum class CallKind : std::uint8_t { Request, Reply, Failure, NoService, Cancel, Declined };

struct Call {
    CallKind kind = CallKind::Request;
    std::uint8_t channel = 0;
    std::uint64_t id = 0;
    std::string_view name{}; ///< Of a request.
    ByteSpan payload{};
};

inline bool is_call(ByteSpan letter) {
    return !letter.empty() && letter[0] >= std::byte{0x80};
}

/// These need room for `messaging_overhead` and the payload.
void write_letter(Writer& out, const Publication& publication);
void write_letter(Writer& out, const Call& call);

/// In place, since a copy would cost as much as reading does. False if it is malformed.
bool read_publication(ByteSpan letter, Publication& publication);
std::optional<Call> read_call(ByteSpan letter);

struct Control {
    struct Entry {
        std::uint64_t id = 0;       ///< A subscription, an alias, or in Unserved a request.
        std::string_view pattern{}; ///< Interest and Changes. In Changes, none ends it.
        std::uint64_t floor = 0;    ///< Floors.
    };

    ControlKind kind = ControlKind::Ask;
    std::vector<Entry> entries{}; ///< The first of a Keep is the lowest alias that it leaves alone.
};

std::vector<std::byte> encode_control(const Control& control);

/// An Unserved has an entry only if it quotes a request.
std::optional<Control> decode_control(ByteSpan bytes);

inline std::string_view as_text(ByteSpan bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline ByteSpan as_bytes(std::string_view text) {
    return std::as_bytes(std::span(text));
}

} // namespace taut::wire
