#include "connection/connection.h"

namespace taut::detail {
namespace {

/// Segmentation offload needs a burst's datagrams equal in size, which is worth a few bytes.
constexpr std::size_t most_padding_share = 25;

PacketKind kind_of(const wire::Header& header, const Contents& contents) {
    if (!header.has_number()) {
        return PacketKind::Ack;
    }
    return contents.has_repair ? PacketKind::Repair : PacketKind::Data;
}

} // namespace

Connection::Connection(Context& context, const Greeting& greeting, Path& path, Lifecycle& lifecycle,
                       Outbox& outbox, Delivery& delivery, Reporter& reporter)
    : context_(context), terms_(greeting.terms), path_(path),
      recovery_(path.begin_recovery(context.settings, greeting.rtt, terms_.peer.max_datagram)),
      lifecycle_(lifecycle), outbox_(outbox), reporter_(reporter),
      sender_(context.settings, lifecycle, outbox, reporter, recovery_, greeting.peer_clock),
      receiver_(context, delivery, reporter) {
    outbox.connect(terms_.peer);
    if (terms_.welcomed_at) {
        sender_.probe();
    }
}

void Connection::receive(Time now, const wire::Packet& packet, const Contents& contents,
                         const Datagram& datagram, std::vector<wire::Frame>& storage) {
    const wire::Header& header = packet.header;
    const auto number = header.has_number() ? std::optional(header.number) : std::nullopt;
    const bool duplicate = number && receiver_.is_duplicate(*number);
    reporter_.stats.packets_duplicate += duplicate ? 1 : 0;
    if (reporter_.observed()) {
        reporter_.emit(
            event::PacketReceived{kind_of(header, contents), number, datagram.bytes, duplicate});
    }
    if (number ? *number > 0 && !receiver_.is_duplicate(*number - 1)
               : header.has_frames() && header.number > next_peer_ack_) {
        recovery_.controller->on_acks_missed();
    }
    if (number) {
        receiver_.on_packet(now, datagram.waited, header, contents);
    } else {
        note_unnumbered(header);
    }
    if (duplicate) {
        return;
    }
    terms_.welcomed_at.reset();
    sender_.on_heard();
    if (contents.clock) {
        read_peer_clock(now, contents);
    }
    for (const wire::Frame& frame : contents.frames) {
        on_frame(now, header, frame);
    }
    receiver_.handle_rebuilt(now, storage); // Last, because it overwrites `contents.frames`.
}

bool Connection::is_newest(const wire::Header& header) const {
    if (header.has_number()) {
        return !receiver_.is_duplicate(header.number);
    }
    return header.has_frames() ? header.number >= next_peer_ack_
                               : header.clock.age_us > last_hello_;
}

void Connection::note_unnumbered(const wire::Header& header) {
    if (header.has_frames()) {
        next_peer_ack_ = std::max(next_peer_ack_, header.number + 1);
    } else {
        last_hello_ = std::max(last_hello_, header.clock.age_us);
    }
}

/// The ack beside a clock says which packet the peer had seen when it read it.
void Connection::read_peer_clock(Time now, const Contents& contents) {
    for (const wire::Frame& frame : contents.frames) {
        if (const auto* ack = std::get_if<wire::Ack>(&frame)) {
            sender_.on_clock(now, *ack, *contents.clock);
        }
    }
}

void Connection::on_frame(Time now, const wire::Header& header, const wire::Frame& frame) {
    if (const auto* ack = std::get_if<wire::Ack>(&frame)) {
        sender_.on_ack(now, *ack);
    } else if (const auto* delivered = std::get_if<wire::Delivered>(&frame)) {
        sender_.on_delivered(now, *delivered);
    } else if (std::holds_alternative<wire::Messages>(frame) && header.has_number()) {
        receiver_.on_frame(now, header, frame);
    } else {
        on_other_frame(now, header, frame);
    }
}

[[gnu::noinline]] void Connection::on_other_frame(Time now, const wire::Header& header,
                                                  const wire::Frame& frame) {
    if (const auto* dropped = std::get_if<wire::Dropped>(&frame)) {
        outbox_.on_dropped(*dropped);
    } else if (const auto* report = std::get_if<wire::LossReport>(&frame)) {
        sender_.on_loss_report(now, *report);
    } else if (!header.has_number()) {
        return; // The other frames must not take effect twice, so they need a number.
    } else if (std::holds_alternative<wire::Close>(frame)) {
        lifecycle_.on_peer_goodbye();
    } else {
        receiver_.on_frame(now, header, frame);
    }
}

wire::Header Connection::next_header(Time now) const {
    wire::Header header{.type = wire::PacketType::Numbered, .token = terms_.peer.token};
    header.number = sender_.window().next_number();
    header.floor = sender_.window().floor();
    if (terms_.welcomed_at) {
        header.type = wire::PacketType::Opening;
        header.introduction = terms_.own;
        header.introduction.echo += timestamp_of(now - *terms_.welcomed_at);
        header.clock = clock_reading(context_.born, now);
        header.attachment = terms_.ticket != nullptr ? *terms_.ticket : ByteSpan{};
    }
    return header;
}

wire::Writer Connection::begin(std::span<std::byte> buffer, const wire::Header& header,
                               std::size_t most) {
    wire::Writer out(buffer.first(most - wire::checksum_size));
    wire::write_header(out, header);
    return out;
}

std::optional<Written> Connection::write_packet(Time now, std::span<std::byte> buffer,
                                                bool acks_only) {
    const bool ack_due = ack_deadline() <= now;
    // A long batch being read asks for its ack first, since a full data packet has no room for it.
    if (!acks_only && !(receiver_.ack_policy().urgent() && ack_due)) {
        if (const auto size = sender_.size_probe_due(now, false)) {
            return write_size_probe(now, buffer, *size);
        }
        if (const auto data = write_data(now, buffer)) {
            return data;
        }
        if (const auto repair =
                sender_.has_repair(now) ? write_repair(now, buffer) : std::nullopt) {
            return repair;
        }
        if (const auto size = sender_.size_probe_due(now, true)) {
            return write_size_probe(now, buffer, *size);
        }
    }
    return ack_due ? std::optional(write_ack(now, buffer)) : std::nullopt;
}

std::optional<Written> Connection::write_data(Time now, std::span<std::byte> buffer) {
    if (!sender_.has_data(now)) {
        return std::nullopt;
    }
    wire::Header header = next_header(now);
    wire::Writer out = begin(buffer, header, recovery_.max_datagram());
    if (!sender_.write_data(now, out, header)) {
        return std::nullopt;
    }
    buffer[0] = std::byte{wire::first_byte(header.type, header.flags)};
    receiver_.attach_ack(now, out);
    receiver_.ack_policy().on_data_sent(now);
    if (out.room() <= recovery_.max_datagram() / most_padding_share && out.room() > 0 &&
        sender_.has_backlog()) {
        wire::write_frame(out, wire::Padding{out.room()});
    }
    const Written written{PacketKind::Data, out.size()};
    sender_.finish_data(now, written.datagram_size());
    return written;
}

[[gnu::noinline]] std::optional<Written> Connection::write_repair(Time now,
                                                                  std::span<std::byte> buffer) {
    wire::Writer out = begin(buffer, next_header(now), recovery_.max_datagram());
    if (!sender_.write_repair(now, out)) {
        return std::nullopt;
    }
    receiver_.attach_ack(now, out);
    const Written written{PacketKind::Repair, out.size()};
    sender_.finish_repair(now, written.datagram_size());
    return written;
}

[[gnu::noinline]] Written Connection::write_size_probe(Time now, std::span<std::byte> buffer,
                                                       std::size_t size) {
    wire::Writer out =
        begin(buffer, next_header(now), size > 0 ? size : recovery_.sizes.safe_size());
    wire::write_frame(out, wire::Ping{});
    if (size > 0) {
        wire::write_frame(out, wire::Padding{out.room()});
    }
    const Written written{PacketKind::Data, out.size()};
    sender_.finish_size_probe(now, written.datagram_size(), size > 0);
    return written;
}

Written Connection::write_ack(Time now, std::span<std::byte> buffer) {
    // Nothing would show that long acks vanish.
    wire::Writer out =
        begin(buffer,
              {.type = wire::PacketType::Ack, .token = terms_.peer.token, .number = ack_packets_++},
              recovery_.sizes.safe_size());
    receiver_.write_ack(now, out);
    const Written written{PacketKind::Ack, out.size()};
    recovery_.on_ack_sent(now, written.datagram_size());
    return written;
}

event::PacketSent Connection::describe(PacketKind kind, ByteSpan datagram) const {
    const SendWindow& window = sender_.window();
    event::PacketSent sent{.kind = kind, .bytes = datagram, .in_flight = window.in_flight()};
    if (kind != PacketKind::Ack) {
        sent.number = window.next_number() - 1;
    }
    if (kind == PacketKind::Data) {
        sent.messages = sender_.manifest().carried;
        sent.replaces = sender_.manifest().replaces;
    }
    return sent;
}

bool Connection::finished() const {
    return lifecycle_.peer_is_leaving() && lifecycle_.goodbye_acked() &&
           receiver_.ack_policy().deadline() == never;
}

} // namespace taut::detail
