#include "lanes/inbox.h"

#include "lanes/credit.h"

namespace taut::detail {

Inbox::Inbox(Context& context, Delivery& delivery)
    : settings_(context.settings), delivery_(delivery),
      user_{context.pool, Credit::most_outstanding(settings_)},
      reserved_{context.pool, reserved_capacity + message_charge} {}

UnreliableInbox& Inbox::unreliable() {
    if (!unreliable_) {
        unreliable_ = std::make_unique<UnreliableInbox>(settings_, user_.pool, delivery_);
    }
    return *unreliable_;
}

void Inbox::add_lane(wire::Lane lane) {
    lanes_.resize(std::max<std::size_t>(lanes_.size(), lane.index() + 1));
    ReceiveAccount& account = lane.reserved() ? reserved_ : user_;
    lanes_[lane.index()] =
        std::make_unique<Tracked>(lane, settings_.first_number, account, delivery_);
}

ReceiveLane& Inbox::touch(wire::Lane lane, std::uint64_t packet) {
    if (lane.index() >= lanes_.size() || !lanes_[lane.index()]) {
        add_lane(lane);
    }
    Tracked* const tracked = lanes_[lane.index()].get();
    tracked->report_until = std::max(tracked->report_until, packet);
    to_report_ |= lane.bit();
    return tracked->lane;
}

bool Inbox::accepts(wire::Lane lane, std::uint64_t message_size) const {
    return lane.reserved() ? lane.reliable() && message_size <= reserved_capacity
                           : message_size <= settings_.max_message;
}

void Inbox::on_frame(const wire::Messages& frame, std::uint64_t packet, const Validity& validity) {
    ReceiveLane* const reliable = frame.lane.reliable() ? &touch(frame.lane, packet) : nullptr;
    std::uint64_t sequence = frame.first;
    for (wire::Reader entries(frame.entries); !entries.empty(); ++sequence) {
        const ByteSpan payload = wire::next_message(entries);
        if (!accepts(frame.lane, payload.size()) || sequence >= wire::max_varint) {
            return;
        }
        if (reliable != nullptr) {
            reliable->on_message(sequence, payload, validity);
        } else {
            unreliable().on_message(frame.lane, sequence, payload, validity);
        }
    }
}

void Inbox::on_frame(const wire::Fragment& frame, std::uint64_t packet, const Validity& validity,
                     Time now) {
    if (!accepts(frame.lane, frame.message_size) || frame.sequence >= wire::max_varint) {
        return;
    }
    if (frame.lane.reliable()) {
        touch(frame.lane, packet).on_fragment(frame, validity);
    } else {
        unreliable().on_fragment(now, frame, validity);
    }
}

void Inbox::on_frame(const wire::Skip& frame, std::uint64_t packet) {
    touch(frame.lane, packet).on_skip(frame.range);
}

void Inbox::on_frame(const wire::Settled& frame, std::uint64_t packet) {
    touch(frame.lane, packet).on_settled(frame.below);
}

void Inbox::on_frame(const wire::Ping& /*frame*/, std::uint64_t packet) {
    for (std::size_t index = 0; index < lanes_.size(); ++index) {
        if (lanes_[index]) {
            touch(wire::Lane(index), packet);
        }
    }
}

bool Inbox::deliver_held(std::uint64_t packet) {
    bool news = false;
    const std::size_t turns = std::max<std::size_t>(lanes_.size(), 1);
    const std::size_t first = std::exchange(first_to_deliver_, 0);
    for (std::size_t turn = 0; turn < turns; ++turn) {
        const std::size_t index = (first + turn) % turns;
        if (index == 0 &&
            unreliable_) { // That lane is class 0, so its turn stands for all of class 0.
            unreliable_->deliver_held();
        } else if (index < lanes_.size() && lanes_[index] && lanes_[index]->lane.deliver_held()) {
            touch(wire::Lane(index), packet);
            news = true;
        }
        if (delivery_.is_interrupted()) {
            first_to_deliver_ = index + 1;
            break;
        }
    }
    return news;
}

bool Inbox::write_reports(wire::Writer& out, std::uint64_t floor) {
    const int start = first_to_report_;
    for (std::uint64_t left = std::rotr(to_report_, start); left != 0; left &= left - 1) {
        const int index = (std::countr_zero(left) + start) & 63;
        const Tracked& tracked = *lanes_[static_cast<std::size_t>(index)];
        const std::size_t size_before = out.size();
        if (tracked.report_until < floor) {
            to_report_ &= ~(std::uint64_t{1} << index);
        } else if (!tracked.lane.write_report(out)) {
            first_to_report_ = out.size() == size_before ? index : (index + 1) % 64;
            return false;
        }
    }
    return true;
}

void Inbox::trim(Time now) {
    if (unreliable_) {
        unreliable_->forget_stalled_since(now - settings_.peer_timeout);
        unreliable_->trim();
        if (unreliable_->charged() == 0) {
            unreliable_.reset();
        }
    }
    for (const auto& tracked : lanes_) {
        if (tracked) {
            tracked->lane.trim();
        }
    }
}

bool Inbox::forget_keys() {
    // What fills a hole may be older than a value that has been handed over.
    const bool any_hole = std::ranges::any_of(
        lanes_, [](const auto& tracked) { return tracked && tracked->lane.has_unfinished(); });
    return charged() == 0 && !any_hole && delivery_.forget_keys();
}

} // namespace taut::detail
