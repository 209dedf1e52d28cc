#include "engine/wiretap.h"

#include "engine/conversation.h"
#include "engine/world.h"
#include "taut/inspect.h"
#include "tcp/segment.h"
#include "textbook/packet.h"

namespace taut::lab {
namespace {

constexpr std::uint8_t protocol_tcp = 6;
constexpr std::uint8_t protocol_udp = 17;
constexpr std::size_t max_relayed_notes = 4096;

/// The network reports a datagram again when its flight ends badly, and also reports its own
/// copies.
bool is_departure(const DatagramEvent& event) {
    return !event.duplicate && event.fate != Fate::Overflowed && event.fate != Fate::Unreachable;
}

/// A packet's checksum speaks for the rest of it. TCP's is short, so its header goes in too.
void add_contents(Digest& digest, ByteSpan bytes, bool is_tcp) {
    if (is_tcp) {
        digest.add(bytes.first(tcp::fixed_header));
    } else {
        digest.add(Digest::little_endian(bytes.last(4)));
    }
}

std::string_view fate_name(const DatagramEvent& event) {
    switch (event.fate) {
    case Fate::InFlight:
        return event.corrupted ? "corrupted" : "arrives";
    case Fate::QueueFull:
        return "queueFull";
    case Fate::TooBig:
        return "tooBig";
    case Fate::Partitioned:
        return "partitioned";
    case Fate::Dropped:
        return "dropped";
    default:
        return "lost";
    }
}

void write_note(JsonWriter& out, const PacketNote& note, const Host& from) {
    out.field("kind", note.kind).field("number", note.number).key("messages").begin_list();
    for (const auto& [tag, resent] : note.messages) {
        out.begin_object().field("message", tag.number).field("resent", resent);
        if (!from.flow() || from.conversations().size() > 1) {
            out.field("flow", from.conversation(tag).flow().name);
        }
        out.end_object();
    }
    out.end_list().field("inFlight", note.in_flight).field("window", note.window);
    out.field_if("seq", note.seq).field_if("ack", note.ack);
    if (note.answers) {
        out.field("answers", note.answers->number);
    }
    if (note.resend) {
        out.field("replaces", note.resend->replaces)
            .field("cause", note.resend->cause)
            .field_if("term", note.resend->term);
    }
    if (!from.flow()) {
        out.key("rumours").begin_list();
        for (const auto& [about, state] : note.rumours) {
            out.begin_object().field("about", about).field("state", state).end_object();
        }
        out.end_list();
    }
}

std::vector<PacketPart> parts_of(ByteSpan bytes, const Host& from) {
    if (from.flow() && from.flow()->over_textbook()) {
        return textbook::inspect(bytes);
    }
    return from.over_tcp() ? tcp::inspect(bytes) : inspect(bytes);
}

void write_bytes(JsonWriter& out, ByteSpan bytes, const Host& from) {
    out.field("hex", to_hex(bytes)).key("parts").begin_list();
    for (const PacketPart& part : parts_of(bytes, from)) {
        out.begin_object()
            .field("offset", part.offset)
            .field("size", part.size)
            .field("name", part.name)
            .field("summary", part.summary)
            .end_object();
    }
    out.end_list();
}

// All worlds use the same addresses, which is what gives flows the same luck.
Endpoint captured_address(const Host& host, const Endpoint& on_wire) {
    Endpoint::Address address = on_wire.address();
    if (host.flow() && on_wire == host.address()) {
        address[13] = static_cast<std::uint8_t>(host.flow()->index + 1);
    }
    return Endpoint::from_address(address, on_wire.port());
}

std::string id_of(const DatagramId& id, const Host& from, const Host& to) {
    return PacketName{
        std::string(from.network_name()), from.copy(), {from.name(), to.name()}, id.sent, id.index}
        .to_string();
}

} // namespace

Wiretap::Wiretap(World& world, const Scenario& scenario)
    : world_(world), drops_(world, scenario.seed) {}

bool Wiretap::wants_note(const Host& from) const {
    return drops_.needs_notes() || world_.trace().wants(EventType::Packet, from.place());
}

void Wiretap::note(ByteSpan bytes, PacketNote note) {
    notes_.emplace_back(key_of(bytes), std::move(note));
}

Wiretap::Notes::iterator Wiretap::find_note(ByteSpan bytes) {
    return std::ranges::find(notes_, key_of(bytes), &Notes::value_type::first);
}

const PacketNote* Wiretap::note_on(ByteSpan bytes) {
    const auto found = find_note(bytes);
    return found == notes_.end() ? nullptr : &found->second;
}

void Wiretap::on_datagram(const DatagramEvent& event) {
    const Host& from = world_.host_at(event.id.from);
    const Host& to = world_.host_at(event.id.to);
    if (event.fate == Fate::Unreachable) {
        world_.trace().emit(EventType::Unreachable, to.place(), [&](JsonWriter& out) {
            out.field("peer", from.name()).field("id", id_of(event.id, from, to));
        });
    }
    if (!is_departure(event)) {
        return;
    }
    drops_.on_sent(event.id);
    Digest& digest = world_.trace().digest();
    digest.add(event.id.sent.count())
        .add(event.arrival.count())
        .add(std::uint64_t{from.index()} << 48 | std::uint64_t{to.index()} << 32 |
             event.bytes.size() << 8 | static_cast<std::size_t>(event.fate));
    add_contents(digest, event.bytes, from.over_tcp());

    const std::optional<Journey> journey = hops_.journey_of(event.bytes);
    count(event, from, to, journey);
    if (capture_) {
        (*capture_)(event.id.sent, captured_address(from, event.source),
                    captured_address(to, event.target),
                    from.over_tcp() ? protocol_tcp : protocol_udp, event.bytes);
    }
    if (world_.trace().wants(EventType::Packet, from.place())) {
        emit(event, from, to, journey);
    }
}

void Wiretap::count(const DatagramEvent& event, const Host& from, const Host& to,
                    const std::optional<Journey>& journey) {
    const std::size_t size = from.header_bytes() + event.bytes.size();
    ++packets_;
    warm_bytes_ += world_.warm() ? size : 0;
    const Host& origin = journey ? *journey->origin : from;
    const Host& target = journey ? *journey->target : to;
    for (const Conversation* conversation : origin.conversations()) {
        if (&conversation->peer_of(origin) != &target) {
            continue;
        }
        const bool is_forward = &from == &conversation->sender();
        conversation->meter().count_packet(event, size, is_forward);
        if (is_forward && !from.flow() && world_.warm() && hops_.kind_of(event.bytes) == "data") {
            conversation->meter().count_route(journey ? journey->via : Names{});
        }
    }
}

PacketNote Wiretap::take_note(const DatagramEvent& event, const std::optional<Journey>& journey) {
    const bool is_forwarded = journey && !journey->is_first_hop;
    Notes& notes = is_forwarded ? relayed_notes_ : notes_;
    const std::uint64_t key = key_of(event.bytes);
    const auto found = std::ranges::find(notes, key, &Notes::value_type::first);
    if (found == notes.end()) {
        // A reset is the one segment that TCP sends outside any connection.
        const bool is_tcp = world_.host_at(event.id.from).over_tcp();
        return {.kind = is_tcp ? "reset" : hops_.kind_of(event.bytes)};
    }
    PacketNote note = found->second;
    // A node may send the same packet by a second route too.
    if (is_forwarded || world_.host_at(event.id.from).flow()) {
        notes.erase(found);
    }
    if (journey && !journey->is_last_hop && event.fate == Fate::InFlight) {
        relayed_notes_.emplace_back(key, note);
        if (relayed_notes_.size() > max_relayed_notes) {
            relayed_notes_.pop_front();
        }
    }
    return note;
}

void Wiretap::emit(const DatagramEvent& event, const Host& from, const Host& to,
                   const std::optional<Journey>& journey) {
    const PacketNote note = take_note(event, journey);
    world_.trace().emit(EventType::Packet, from.place(), [&](JsonWriter& out) {
        const bool arrives = event.fate == Fate::InFlight;
        out.field("id", id_of(event.id, from, to))
            .field("peer", to.name())
            .field("bytes", from.header_bytes() + event.bytes.size())
            .field("fate", world_.links().is_cut(from, to) ? "partitioned"
                           : drops_.was_unlucky(event.id)  ? "lost"
                                                           : fate_name(event))
            .field("arrivesMs", arrives ? std::optional(event.arrival) : std::nullopt);
        if (event.queued > Duration{}) {
            out.field("queueMs", event.queued);
        }
        if (journey) {
            out.field("origin", journey->origin->name())
                .field("target", journey->target->name())
                .field("via", journey->via);
        }
        write_note(out, note, journey ? *journey->origin : from);
        if (world_.trace().wants_bytes()) {
            write_bytes(out, event.bytes, from);
        }
    });
}

} // namespace taut::lab
