#include "textbook/wire.h"

namespace taut::lab::textbook {

void Wire::send(const Packet& packet, PacketNote note) {
    encode(packet, bytes_);
    if (host_.world().wiretap().wants_note(host_)) {
        note.kind = packet.is_ack ? "ack" : "data";
        note.window = config_.window;
        (packet.is_ack ? note.ack : note.seq) = packet.sequence;
        host_.world().wiretap().note(bytes_, std::move(note));
    }
    const Datagram datagram{peer_.address(), bytes_};
    host_.transport().send({&datagram, 1});
    host_.world().wiretap().forget_notes(); // The next ack may have the same bytes.
}

void Wire::report_arrival(const Packet& packet, std::string_view verdict) const {
    trace_.emit(EventType::Received, [&](JsonWriter& out) {
        out.field("kind", packet.is_ack ? "ack" : "data")
            .field("number", packet.is_ack ? std::nullopt : std::optional(packet.number))
            .field("duplicate", verdict == "duplicate")
            .field(packet.is_ack ? "ack" : "seq", packet.sequence)
            .field("verdict", verdict);
    });
}

void Wire::report_window(const WindowView& window) const {
    trace_.emit(EventType::Window, [&](JsonWriter& out) {
        out.field("side", window.next ? "send" : "receive")
            .field("base", window.base)
            .field_if("next", window.next)
            .field("size", window.size)
            .field("space", config_.sequence_space)
            .field("marked", window.marked);
    });
}

} // namespace taut::lab::textbook
