#include "connection/receiver.h"

#include "path/congestion/controller.h"

namespace taut::detail {
namespace {

/// How often a peer that sends deadlines is told the time. Its bound loosens by 0.1 ms meanwhile.
constexpr Duration clock_interval = std::chrono::milliseconds(200);

template <typename... Kinds>
bool is_one_of(const wire::Frame& frame) {
    return (std::holds_alternative<Kinds>(frame) || ...);
}

bool carries_messages(const wire::Frame& frame) {
    return is_one_of<wire::Messages, wire::Fragment, wire::Skip, wire::Deadline, wire::Key>(frame);
}

std::uint64_t microseconds(Duration duration) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(duration.count(), 0) / 1000);
}

} // namespace

std::optional<Contents> survey(ByteSpan frames, std::vector<wire::Frame>& storage) {
    storage.clear();
    Contents contents;
    wire::Reader in(frames);
    while (!in.empty()) {
        const std::byte* const start = in.rest().data();
        // In place, because copying what was just written field by field stalls the processor.
        wire::Frame& frame = storage.emplace_back();
        wire::read_frame(in, frame);
        if (carries_messages(frame)) {
            const ByteSpan so_far = contents.message_frames;
            contents.message_frames = {so_far.empty() ? start : so_far.data(), in.rest().data()};
        }
        if (const auto* clock = std::get_if<wire::Clock>(&frame)) {
            contents.clock = *clock;
        } else if (const auto* patience = std::get_if<wire::Patience>(&frame)) {
            contents.ack_spacing = std::chrono::milliseconds(patience->milliseconds);
        }
        contents.elicits_ack |= is_one_of<wire::Messages, wire::Fragment, wire::Skip, wire::Ping,
                                          wire::Settled, wire::Close>(frame);
        contents.has_repair |= is_one_of<wire::Repair>(frame);
    }
    contents.frames = storage;
    return in.ok() ? std::optional(contents) : std::nullopt;
}

Receiver::Receiver(Context& context, Delivery& delivery, Reporter& reporter)
    : context_(context), reporter_(reporter), window_(context.settings.first_number),
      loss_meter_(context.settings.first_number), inbox_(context, delivery) {}

repair::Decoder& Receiver::decoder() {
    if (!decoder_) {
        decoder_ = std::make_unique<repair::Decoder>();
    }
    return *decoder_;
}

void Receiver::on_packet(Time now, Duration waited, const wire::Header& header,
                         const Contents& contents) {
    // An original that arrives after repair rebuilt it is a duplicate, but was not lost.
    if (!header.is_copy) {
        loss_meter_.on_arrival(header.number, header.floor);
    }
    if (is_duplicate(header.number)) {
        return;
    }
    arrived_ = now - waited;
    // A wait in the socket is no queue, unless the application cannot keep up.
    if (header.number >= window_.end()) {
        largest_arrived_ =
            static_cast<std::uint16_t>((now - earlier(waited, longest_loop)) / wire::arrival_tick);
    }
    window_.raise_floor(header.floor);
    if (contents.elicits_ack) {
        ack_policy_.set_spacing(contents.ack_spacing);
    }
    record(now, header.number, {contents.elicits_ack, (header.flags & wire::flag_patient) != 0});
    if ((header.flags & wire::flag_protected) != 0) {
        decoder().add_source(header.number, contents.message_frames);
    }
}

void Receiver::record(Time now, std::uint64_t number, AckPolicy::Arrival arrival) {
    arrival.largest = number >= window_.end();
    arrival.disorder = number != std::max(window_.end(), window_.floor());
    window_.add(number);
    validity_ = {};
    ack_policy_.on_arrival(now, arrival);
}

void Receiver::on_frame(Time now, const wire::Header& header, const wire::Frame& frame) {
    const std::uint64_t largest = window_.end() - 1;
    if (const auto* messages = std::get_if<wire::Messages>(&frame)) {
        inbox_.on_frame(*messages, largest, validity_);
        validity_ = {};
    } else if (const auto* fragment = std::get_if<wire::Fragment>(&frame)) {
        inbox_.on_frame(*fragment, largest, validity_, now);
        validity_ = {};
    } else if (const auto* deadline = std::get_if<wire::Deadline>(&frame)) {
        on_deadline(now, *deadline);
    } else if (const auto* key = std::get_if<wire::Key>(&frame)) {
        validity_.key = *key;
    } else if (const auto* skip = std::get_if<wire::Skip>(&frame)) {
        inbox_.on_frame(*skip, largest);
    } else if (const auto* settled = std::get_if<wire::Settled>(&frame)) {
        inbox_.on_frame(*settled, largest);
    } else if (const auto* ping = std::get_if<wire::Ping>(&frame)) {
        inbox_.on_frame(*ping, largest);
    } else if (const auto* repair = std::get_if<wire::Repair>(&frame)) {
        on_repair(header.number, *repair);
    }
}

void Receiver::on_deadline(Time now, const wire::Deadline& frame) {
    // Neither is before the packet was sent, so a message that is in time is never dropped.
    const Time sent = earlier(arrived_, context_.born + std::chrono::microseconds(frame.sent_us));
    validity_.deadline = sent + std::chrono::microseconds(frame.remaining_us);
    // A message that is stale on arrival may show that the peer has this clock wrong.
    owes_clock_ |= now >= clock_stale_at_ || now > validity_.deadline;
}

void Receiver::write_clock_if_due(Time now, wire::Writer& out) {
    if (owes_clock_ && wire::write_frame(out, clock_reading(context_.born, now))) {
        owes_clock_ = false;
        clock_stale_at_ = now + clock_interval;
    }
}

void Receiver::on_repair(std::uint64_t number, const wire::Repair& frame) {
    if (!decoder().add_repair(number, frame)) {
        ++reporter_.stats.repair_wasted;
        reporter_.emit(event::RepairWasted{number});
    }
}

void Receiver::handle_rebuilt(Time now, std::vector<wire::Frame>& storage) {
    if (decoder_) {
        take_rebuilt(now, storage);
    }
}

[[gnu::noinline]] void Receiver::take_rebuilt(Time now, std::vector<wire::Frame>& storage) {
    reporter_.stats.repair_wasted += decoder_->take_abandoned();
    while (const auto rebuilt = decoder_->take_rebuilt()) {
        const auto contents = survey(rebuilt->frames, storage);
        if (is_duplicate(rebuilt->number) || !contents || contents->frames.empty()) {
            ++reporter_.stats.repair_wasted;
            continue;
        }
        ++reporter_.stats.repair_used;
        reporter_.emit(event::PacketRebuilt{rebuilt->number});
        record(now, rebuilt->number, {.elicits = true});
        for (const wire::Frame& frame : contents->frames) {
            if (carries_messages(frame)) {
                on_frame(now, {}, frame);
            }
        }
    }
}

void Receiver::deliver_held(Time now) {
    if (inbox_.deliver_held(window_.end())) {
        ack_policy_.send_now(now);
    }
}

bool Receiver::write_feedback(Time now, wire::Writer& out, std::size_t ack_room) {
    bool complete = true;
    if (const auto ranges = window_.ranges_to_ack(); !ranges.empty()) {
        wire::Writer part({out.take(0).data(), ack_room});

        complete = wire::write_ack(part, ranges, microseconds(ack_policy_.delay(now)),
                                   largest_arrived_) == ranges.size();
        out.take(part.size());
    }
    return inbox_.write_reports(out, window_.floor()) && complete;
}

void Receiver::attach_ack(Time now, wire::Writer& out) {
    constexpr std::size_t smallest_ack = 7;
    if (!ack_policy_.worth_attaching() || out.room() < smallest_ack) {
        return;
    }
    wire::Writer attempt = out;
    const auto loss = loss_meter_.news();
    if (write_feedback(now, attempt, attempt.room())) {
        out = attempt;
        ack_policy_.on_ack_sent();
        if (loss.has_value() && wire::write_frame(out, *loss)) {
            loss_meter_.on_reported();
        }
        write_clock_if_due(now, out);
    }
}

void Receiver::write_ack(Time now, wire::Writer& out) {
    if (const auto loss = loss_meter_.news(); loss.has_value() && wire::write_frame(out, *loss)) {
        loss_meter_.on_reported();
    }
    // Half is kept for the Delivered marks, which return the sender's credit.
    write_feedback(now, out, out.room() / 2);
    write_clock_if_due(now, out);
    ack_policy_.on_ack_sent();
}

void Receiver::trim(Time now) {
    window_.trim();
    loss_meter_.trim();
    inbox_.trim(now);
    // With no keys to judge it by, a packet that is still on its way could bring a stale value.
    if (inbox_.forget_keys()) {
        window_.refuse_late_packets();
    }
    decoder_.reset();
}

} // namespace taut::detail
