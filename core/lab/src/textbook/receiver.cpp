#include "textbook/receiver.h"

#include "engine/conversation.h"

namespace taut::lab::textbook {

void Receiver::on_data(const Packet& packet) {
    const std::uint64_t ahead = distance(base_, packet.sequence, config_.sequence_space);
    if (ahead < buffer_.size()) {
        take(packet, base_ + ahead);
    } else {
        refuse(packet);
    }
}

void Receiver::on_damage() {
    // Damage may hide an ack. If both ends answered it, they could do so for ever.
    if (!config_.selective && wire_.host().name() == receiver_name) {
        repeat_ack(std::nullopt);
    }
}

void Receiver::take(const Packet& packet, std::uint64_t place) {
    const bool is_new = !slot(place);
    wire_.report_arrival(packet, !is_new ? "duplicate" : place == base_ ? "delivered" : "buffered");
    send_ack(packet.sequence, packet.tag);
    if (!is_new) {
        return;
    }
    slot(place) = packet.tag;
    if (place != base_) {
        wire_.host().conversation(packet.tag).on_held(packet.tag);
    }
    while (const std::optional<Tag> tag = std::exchange(slot(base_), std::nullopt)) {
        ++base_;
        application_.deliver(wire_.host(), *tag);
    }
    report_window();
}

void Receiver::refuse(const Packet& packet) {
    const std::uint64_t space = config_.sequence_space;
    const std::uint64_t behind = space - distance(base_, packet.sequence, space);
    // Only the trace can tell the two apart: the protocol sees no further than the number.
    wire_.report_arrival(packet, application_.has(packet.tag) ? "duplicate" : "discarded");
    if (!config_.selective) {
        repeat_ack(packet.tag);
    } else if (behind <= config_.window) {
        send_ack(packet.sequence, packet.tag); // Its first ack may have been lost.
    }
}

void Receiver::send_ack(std::uint32_t sequence, std::optional<Tag> answers) {
    wire_.send({.is_ack = true, .sequence = sequence}, {.answers = answers});
}

void Receiver::repeat_ack(std::optional<Tag> answers) {
    send_ack(wire_.wrapped(base_ + config_.sequence_space - 1), answers);
}

void Receiver::report_window() {
    if (!wire_.shows_windows()) {
        return;
    }
    WindowView view{.base = base_, .size = buffer_.size()};
    for (std::uint64_t place = base_; place < base_ + buffer_.size(); ++place) {
        if (slot(place)) {
            view.marked.push_back(place);
        }
    }
    wire_.report_window(view);
}

} // namespace taut::lab::textbook
