#include "wire/messaging/letters.h"

namespace taut::wire {
namespace {

constexpr unsigned channel_bits = 0x0f;
constexpr unsigned named_bit = 0x10;
constexpr unsigned ordered_bit = 0x20;
constexpr unsigned retained_bit = 0x40;
constexpr unsigned call_bit = 0x80;

static_assert(2 + max_topic_size + 4 * max_varint_size <= messaging_overhead);

void write_topic_name(Writer& out, std::string_view name) {
    assert(name.size() <= max_topic_size);
    out.u8(static_cast<std::uint8_t>(name.size()));
    out.bytes(as_bytes(name));
}

std::string_view read_topic_name(Reader& in) {
    return as_text(in.bytes(in.u8()));
}

bool has_patterns(ControlKind kind) {
    return kind == ControlKind::Interest || kind == ControlKind::Changes;
}

Control::Entry read_control_entry(Reader& in, ControlKind kind) {
    Control::Entry entry{.id = in.varint()};
    if (has_patterns(kind)) {
        entry.pattern = read_topic_name(in);
        in.require(entry.pattern.empty() ? kind == ControlKind::Changes
                                         : is_pattern(entry.pattern));
    } else if (kind == ControlKind::Floors) {
        entry.floor = in.varint();
    }
    return entry;
}

Control read_unserved(Reader& quote) {
    const bool is_request = (quote.u8() & ~channel_bits) == call_bit;
    const std::uint64_t id = quote.varint();
    Control control{ControlKind::Unserved};
    if (is_request && quote.ok()) {
        control.entries.push_back({id});
    }
    return control;
}

} // namespace

void write_letter(Writer& out, const Publication& publication) {
    out.u8(static_cast<std::uint8_t>(
        publication.channel | (publication.name.empty() ? 0 : named_bit) |
        (publication.ordered ? ordered_bit : 0) | (publication.revision != 0 ? retained_bit : 0)));
    out.varint(publication.alias);
    if (!publication.name.empty()) {
        write_topic_name(out, publication.name);
    }
    if (publication.ordered) {
        out.varint(publication.sequence);
        out.varint(publication.sequence - publication.floor);
    }
    if (publication.revision != 0) {
        out.varint(2 * publication.revision + (publication.replayed ? 1 : 0));
    }
    out.bytes(publication.payload);
}

bool read_publication(ByteSpan letter, Publication& publication) {
    Reader in(letter);
    const unsigned first = in.u8();
    in.require((first & call_bit) == 0);
    publication = {};
    publication.alias = in.varint();
    publication.channel = static_cast<std::uint8_t>(first & channel_bits);
    if ((first & named_bit) != 0) {
        publication.name = read_topic_name(in);
        in.require(is_topic(publication.name));
    }
    if ((first & ordered_bit) != 0) {
        publication.ordered = true;
        publication.sequence = in.varint();
        const std::uint64_t depth = in.varint();
        in.require(depth <= publication.sequence);
        publication.floor = publication.sequence - depth;
    }
    if ((first & retained_bit) != 0) {
        const std::uint64_t field = in.varint();
        publication.revision = field / 2;
        publication.replayed = field % 2 == 1;
        in.require(publication.revision != 0);
    }
    publication.payload = in.rest();
    return in.ok();
}

void write_letter(Writer& out, const Call& call) {
    out.u8(
        static_cast<std::uint8_t>(call_bit | static_cast<unsigned>(call.kind) << 4 | call.channel));
    out.varint(call.id);
    if (call.kind == CallKind::Request) {
        write_topic_name(out, call.name);
    }
    out.bytes(call.payload);
}

std::optional<Call> read_call(ByteSpan letter) {
    Reader in(letter);
    const unsigned first = in.u8();
    Call call{.kind = static_cast<CallKind>((first & ~call_bit) >> 4),
              .channel = static_cast<std::uint8_t>(first & channel_bits),
              .id = in.varint()};
    in.require((first & call_bit) != 0 && call.kind <= CallKind::Declined);
    if (call.kind == CallKind::Request) {
        call.name = read_topic_name(in);
        in.require(is_topic(call.name));
    }
    call.payload = in.rest();
    return in.ok() ? std::optional(call) : std::nullopt;
}

std::vector<std::byte> encode_control(const Control& control) {
    assert(control.kind != ControlKind::Unserved);
    std::size_t most = 1;
    for (const Control::Entry& entry : control.entries) {
        most += 2 * max_varint_size + entry.pattern.size();
    }
    std::vector<std::byte> bytes(most);
    Writer out(bytes);
    out.u8(static_cast<std::uint8_t>(control.kind));
    for (const Control::Entry& entry : control.entries) {
        out.varint(entry.id);
        if (has_patterns(control.kind)) {
            write_topic_name(out, entry.pattern);
        } else if (control.kind == ControlKind::Floors) {
            out.varint(entry.floor);
        }
    }
    bytes.resize(out.size());
    return bytes;
}

std::optional<Control> decode_control(ByteSpan bytes) {
    Reader in(bytes);
    Control control{static_cast<ControlKind>(in.u8())};
    if (control.kind == ControlKind::Unserved) {
        return read_unserved(in);
    }
    in.require(control.kind < ControlKind::Unserved);
    in.require(control.kind != ControlKind::Ask || in.empty());
    in.require(control.kind != ControlKind::Keep || !in.empty());
    while (!in.empty()) {
        control.entries.push_back(read_control_entry(in, control.kind));
    }
    return in.ok() ? std::optional(std::move(control)) : std::nullopt;
}

} // namespace taut::wire
