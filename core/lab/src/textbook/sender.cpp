#include "textbook/sender.h"

namespace taut::lab::textbook {

bool Sender::send(Tag tag, std::size_t bytes) {
    if (window_.size() == config_.window) {
        return false;
    }
    const std::uint64_t place = next();
    window_.add({{.sequence = wire_.wrapped(place), .tag = tag, .bytes = bytes}});
    ++unacked_;
    transmit(place, std::nullopt);
    if (config_.selective || place == base()) {
        set_timer(place, true);
    }
    report_window();
    return true;
}

void Sender::on_ack(const Packet& ack) {
    const std::uint64_t place = base() + distance(base(), ack.sequence, config_.sequence_space);
    if (place >= next() || window_[place].acked) {
        wire_.report_arrival(ack, "ignored");
        return;
    }
    wire_.report_arrival(ack, "accepted");
    for (std::uint64_t each = config_.selective ? place : base(); each <= place; ++each) {
        acknowledge(each);
    }
    if (config_.selective || unacked_ == 0) {
        set_timer(place, false);
    }
    while (!window_.empty() && window_.oldest().acked) {
        window_.forget_oldest();
    }
    if (!config_.selective && !window_.empty()) {
        set_timer(base(), true);
    }
    report_window();
}

void Sender::on_tick() {
    for (std::uint64_t place = base(); place < next(); ++place) {
        if (window_[place].deadline > wire_.now()) {
            continue;
        }
        ++counters_.timeouts;
        report_timer(EventType::TimerFired, place);
        set_timer(place, true);
        const std::uint64_t end = config_.selective ? place + 1 : next();
        for (std::uint64_t each = place; each < end; ++each) {
            resend(each);
        }
    }
}

Time Sender::deadline() const {
    Time earliest = never;
    for (std::uint64_t place = base(); place < next(); ++place) {
        earliest = sooner(earliest, window_[place].deadline);
    }
    return earliest;
}

void Sender::transmit(std::uint64_t place, std::optional<Resend> resend) {
    Packet& packet = window_[place].packet;
    packet.number = transmissions_++;
    wire_.send(packet, {.number = packet.number,
                        .messages = {{packet.tag, resend.has_value()}},
                        .resend = resend,
                        .in_flight = unacked_});
}

void Sender::resend(std::uint64_t place) {
    const std::uint32_t number = window_[place].packet.number;
    ++counters_.retransmits;
    wire_.trace().lost(number, "timeout", unacked_);
    transmit(place, Resend{number, "timeout", "fixed"});
}

void Sender::acknowledge(std::uint64_t place) {
    window_[place].acked = true;
    wire_.trace().acked(window_[place].packet.number, false, --unacked_);
}

void Sender::set_timer(std::uint64_t place, bool runs) {
    window_[place].deadline = runs ? wire_.now() + config_.timeout : never;
    report_timer(EventType::Timer, place);
}

void Sender::report_timer(EventType type, std::uint64_t place) const {
    wire_.trace().emit(type, [&](JsonWriter& out) {
        const Slot& slot = window_[place];
        out.field("timer", "retransmit").field("term", "fixed");
        if (type == EventType::Timer) {
            out.field("deadlineMs",
                      slot.deadline == never ? std::nullopt : std::optional(slot.deadline));
        }
        if (config_.selective) {
            out.field("slot", place).field("message", slot.packet.tag.number);
        }
    });
}

void Sender::report_window() const {
    if (!wire_.shows_windows()) {
        return;
    }
    WindowView view{base(), next(), config_.window};
    for (std::uint64_t place = base(); place < next(); ++place) {
        if (window_[place].acked) {
            view.marked.push_back(place);
        }
    }
    wire_.report_window(view);
}

} // namespace taut::lab::textbook
