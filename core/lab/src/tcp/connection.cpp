#include "tcp/connection.h"

#include "engine/conversation.h"

namespace taut::lab::tcp {
namespace {

constexpr Duration first_syn_timeout = std::chrono::seconds(1);
constexpr unsigned linear_syn_timeouts = 5;
constexpr unsigned max_syn_doublings = 6;

std::string_view kind_of(const Segment& segment) {
    if (segment.syn) {
        return segment.ack ? "welcome" : "hello";
    }
    return segment.data.end > segment.data.begin ? "data" : "ack";
}

Tag tag_at(const Contents& contents, std::uint64_t position) {
    return contents.tags.at(static_cast<std::size_t>(position - contents.first));
}

} // namespace

Connection::Connection(Host& host, const Host& peer, const TcpConfig& config,
                       const Streams& streams, Counters& counters)
    : host_(host), peer_(peer), config_(config), is_client_(host.name() == sender_name),
      client_port_(streams.client_port), message_size_(host.flow()->workload.bytes),
      outgoing_(is_client_ ? streams.requests : streams.replies),
      incoming_(is_client_ ? streams.replies : streams.requests), trace_(host, peer),
      sender_(config, trace_, counters), receiver_(config, trace_), handshake_timer_(trace_) {}

std::optional<Segment> Connection::decode(ByteSpan bytes) const {
    return tcp::decode(bytes, receiver_.received(), sender_.acknowledged());
}

// With `TCP_NODELAY`, each write is sent as soon as the window allows. A bulk sender is taken to
// put many messages in one write.
bool Connection::write(Tag tag) {
    if (!sender_.write(message_size_)) {
        return false;
    }
    outgoing_->tags.push_back(tag);
    if (host_.flow()->workload.type != WorkloadType::Bulk) {
        flush();
    }
    return true;
}

void Connection::on_segment(const Segment& segment) {
    const bool has_data = segment.data.end > segment.data.begin;
    trace_.received(kind_of(segment), segment.number, has_data && receiver_.has(segment.data));
    receiver_.on_timestamp(segment);
    if (segment.syn && !is_client_) {
        send_syn();
        return;
    }
    if (!established_) {
        establish(segment);
    }
    if (segment.syn) {
        send_ack();
    } else if (segment.ack) {
        sender_.on_ack(segment, echo_rtt(segment), now());
    }
    while ((outgoing_->first + 1) * message_size_ <= sender_.acknowledged()) {
        outgoing_->tags.pop_front();
        ++outgoing_->first;
    }
    if (has_data) {
        if (segment.number && host_.world().watching()) {
            numbers_.emplace(segment.data.end, *segment.number);
            numbers_.erase(numbers_.begin(), numbers_.lower_bound(receiver_.received()));
        }
        on_data(segment.data);
    }
    flush();
}

void Connection::establish(const Segment& segment) {
    established_ = true;
    handshake_timer_.stop();
    trace_.changed("connected");
    if (syns_sent_ == 1) {
        sender_.on_handshake(now() - first_syn_, now());
    } else if (const auto rtt = echo_rtt(segment)) {
        sender_.on_handshake(*rtt, now());
    }
}

void Connection::on_data(Range data) {
    // A merged resend may bring again what has already come.
    const auto has_message = [this](std::uint64_t position) {
        return receiver_.has({position * message_size_, (position + 1) * message_size_});
    };
    const Range touched = messages_in(data);
    missing_.clear();
    for (std::uint64_t i = touched.begin; data.begin > receiver_.received() && i < touched.end;
         ++i) {
        if (!has_message(i)) {
            missing_.push_back(i);
        }
    }
    receiver_.on_data(data, now(), sender_.rto());
    if (receiver_.ack_due()) {
        send_ack(); // The kernel does this before the application wakes.
    }
    for (const std::uint64_t position : missing_) {
        if (has_message(position)) {
            host_.conversations().front()->on_held(tag_at(*incoming_, position));
        }
    }
    while ((messages_read_ + 1) * message_size_ <= receiver_.received()) {
        host_.conversations().front()->on_delivered(tag_at(*incoming_, messages_read_++));
    }
}

void Connection::on_tick() {
    if (handshake_timer_.fire_if_due(now())) {
        send_syn();
    }
    sender_.on_tick(now());
    receiver_.on_tick(now());
}

void Connection::flush() {
    if (!established_) {
        if (is_client_ && syns_sent_ == 0) {
            send_syn();
        }
        return;
    }
    while (const auto next = sender_.poll(now())) {
        send({.data = next->data, .number = next->number}, next->resend);
    }
    if (receiver_.ack_due()) {
        send_ack();
    }
}

std::optional<Time> Connection::deadline() const {
    return earliest(handshake_timer_.deadline(),
                    earliest(sender_.deadline(), receiver_.deadline()));
}

std::optional<Duration> Connection::echo_rtt(const Segment& segment) const {
    if (!segment.timestamps) {
        return std::nullopt;
    }
    return std::chrono::milliseconds(std::max(1U, timestamp_at(now()) - segment.timestamps->echo));
}

void Connection::send_syn() {
    if (syns_sent_++ == 0) {
        first_syn_ = now();
    }
    send({.syn = true}, std::nullopt);
    if (is_client_) {
        const unsigned doublings =
            std::min(syns_sent_ - std::min(syns_sent_, linear_syn_timeouts), max_syn_doublings);
        handshake_timer_.set("handshake", now(), first_syn_timeout * (1 << doublings),
                             doublings > 0 ? "backoff" : "fixed");
    }
}

void Connection::send_ack() {
    send({.data = {sender_.sent(), sender_.sent()}}, std::nullopt);
}

void Connection::send(Segment segment, const std::optional<Resend>& resend) {
    segment.source_port = is_client_ ? client_port_ : server_port;
    segment.destination_port = is_client_ ? server_port : client_port_;
    if (established_ || !is_client_) {
        receiver_.stamp(segment, now());
    }
    if (config_.timestamps) {
        segment.timestamps = Timestamps{timestamp_at(now()), receiver_.timestamp_to_echo()};
    }
    encode(segment, bytes_);

    if (host_.world().wiretap().wants_note(host_)) {
        PacketNote note{.kind = kind_of(segment),
                        .number = segment.number,
                        .resend = resend,
                        .in_flight = sender_.in_flight(),
                        .window = sender_.window()};
        if (const auto last = numbers_.find(receiver_.received());
            last != numbers_.end() && note.kind == "ack") {
            note.ack = last->second;
        }
        const Range carried = messages_in(segment.data);
        for (std::uint64_t i = carried.begin; i < carried.end; ++i) {
            note.messages.push_back({tag_at(*outgoing_, i), resend.has_value()});
        }
        host_.world().wiretap().note(bytes_, std::move(note));
    }
    const Datagram datagram{peer_.address(), bytes_};
    host_.transport().send({&datagram, 1});
}

Range Connection::messages_in(Range data) const {
    if (data.begin == data.end) {
        return {};
    }
    return {data.begin / message_size_, (data.end - 1) / message_size_ + 1};
}

} // namespace taut::lab::tcp
