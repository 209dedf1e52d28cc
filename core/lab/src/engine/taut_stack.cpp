#include "engine/taut_stack.h"

#include <cassert>

#include "engine/conversation.h"
#include "engine/world.h"
#include "taut/session.h"

namespace taut::lab {
namespace {

/// Bounds the tables that only explain events, for entries that nothing else will clear.
constexpr std::size_t max_remembered = 65'536;

/// What a bulk with a `stopMs` keeps waiting, beyond two round trips.
constexpr Duration least_backlog = std::chrono::milliseconds(100);

template <typename Map>
void keep_bounded(Map& map) {
    if (map.size() > max_remembered) {
        map.erase(map.begin());
    }
}

class SessionStack final : public TautStack {
public:
    SessionStack(Host& host, const Host& peer, const Config& config)
        : TautStack(host, config), session_(host.transport(), peer.present_address(), config) {
        session_.on_message([this](const Message& message) { on_message(message); });
        session_.on_outcome([this](MessageId id, Outcome outcome) { on_outcome(id, outcome); });
    }

    void step() override { session_.step(); }
    void flush() override { session_.flush(); }
    std::optional<Time> next_deadline() const override { return session_.next_deadline(); }
    Counters counters(const Host&) const override { return counters_of(session_.stats()); }

    void watch() override {
        session_.observe([this](const Event& event) { on_event(event); });
    }

private:
    SendResult transmit(const Host&, Class cls, ByteSpan payload,
                        const SendOptions& options) override {
        return session_.send(cls, payload, options);
    }

    Stats stats(const Host&) const override { return session_.stats(); }

    Session session_;
};

} // namespace

class TautStack::EventWriter {
public:
    EventWriter(TautStack& stack, Host& peer, Time now)
        : stack_(stack), host_(stack.host_), peer_(peer), now_(now), trace_(host_, peer) {}

    void operator()(const event::PacketSent& e) const {
        if (host_.world().trace().may_want(EventType::Held)) {
            announce(e.messages);
        }
        if (host_.world().wiretap().wants_note(host_)) {
            host_.world().wiretap().note(e.bytes, note_of(e));
        }
    }

    void operator()(const event::PacketLost& e) const {
        const std::string_view cause = trace_name(e.cause);
        stack_.losses_[{e.number, peer_.index()}] = {e.number, cause, term_just_fired()};
        keep_bounded(stack_.losses_);
        trace_.lost(e.number, cause, e.in_flight);
    }

    void operator()(const event::TimerFired& e) const {
        if (e.timer == Timer::Retransmit || e.timer == Timer::Reorder) {
            stack_.last_firing_ = {now_, e};
        }
        trace_.timer_fired(trace_name(e.timer), trace_name(e.term));
    }

    void operator()(const event::MessageHeld& e) const {
        const auto found = host_.expected.find({peer_.index(), e.channel, e.sequence});
        if (e.cls == Class::ReliableOrdered && found != host_.expected.end()) {
            host_.conversation(found->second).on_held(found->second);
        }
    }

    void operator()(const event::MessageDelivered& e) const {
        if (e.cls == Class::ReliableOrdered) {
            host_.expected.erase({peer_.index(), e.channel, e.sequence});
        }
    }

    void operator()(const event::PacketReceived& e) const {
        if (e.number) {
            std::uint64_t& largest = stack_.largest_received_[peer_.index()];
            largest = std::max(largest, *e.number);
        }
        trace_.received(trace_name(e.kind), e.number, e.duplicate);
    }
    void operator()(const event::PacketRejected& e) const { trace_.rejected(trace_name(e.reason)); }
    void operator()(const event::PacketAcked& e) const {
        trace_.acked(e.number, e.declared_lost, e.in_flight);
    }
    void operator()(const event::PacketRebuilt& e) const {
        trace_.numbered(EventType::Rebuilt, e.number);
    }
    void operator()(const event::RepairWasted& e) const {
        trace_.numbered(EventType::RepairWasted, e.number);
    }
    void operator()(const event::RttSampled& e) const { trace_.rtt(e, stack_.config_.rto_floor); }
    void operator()(const event::TimerSet& e) const {
        trace_.timer(trace_name(e.timer), e.deadline, trace_name(e.term));
    }
    void operator()(const event::PeerChanged& e) const {
        if (e.change == PeerEvent::Restarted) {
            stack_.largest_received_.erase(peer_.index());
        }
        trace_.changed(trace_name(e.change));
    }
    void operator()(const event::RateChanged& e) const {
        trace_.rate({static_cast<double>(e.rate), e.window}, e.queue, trace_name(e.reason));
    }
    void operator()(const auto&) const {}

private:
    void announce(std::span<const event::Carried> messages) const {
        for (const event::Carried& carried : messages) {
            const Sent* sent = stack_.find_sent(carried.id);
            if (sent && carried.cls == Class::ReliableOrdered && !carried.resent) {
                peer_.expected[{host_.index(), carried.channel, carried.sequence}] = sent->tag;
                keep_bounded(peer_.expected);
            }
        }
    }

    PacketNote note_of(const event::PacketSent& e) const {
        PacketNote note{.kind = trace_name(e.kind),
                        .number = e.number,
                        .in_flight = e.in_flight,
                        .window = stack_.window_packets(peer_)};
        const auto largest = stack_.largest_received_.find(peer_.index());
        if (e.kind == PacketKind::Ack && largest != stack_.largest_received_.end()) {
            note.ack = largest->second;
        }
        for (const event::Carried& carried : e.messages) {
            if (const Sent* sent = stack_.find_sent(carried.id)) {
                note.messages.push_back({sent->tag, carried.resent});
            }
        }
        if (e.replaces) {
            const auto loss = stack_.losses_.find({*e.replaces, peer_.index()});
            note.resend = loss != stack_.losses_.end()
                              ? loss->second
                              : Resend{*e.replaces, "timeout", term_just_fired()};
        }
        return note;
    }

    std::optional<std::string_view> term_just_fired() const {
        if (stack_.last_firing_ && stack_.last_firing_->time == now_) {
            return trace_name(stack_.last_firing_->fired.term);
        }
        return std::nullopt;
    }

    TautStack& stack_;
    Host& host_;
    Host& peer_;
    Time now_;
    PeerTrace trace_;
};

bool TautStack::send(const Host& peer, Tag tag, const Workload& workload) {
    const std::span<std::byte> payload = host_.world().blank_payload(workload.bytes);
    tag.write(payload);
    const SendOptions options{
        .channel = workload.first_channel + tag.number % workload.channels,
        .ttl = workload.ttl,
        .key = workload.latest ? std::optional<std::uint64_t>(tag.flow) : std::nullopt,
    };
    const SendResult result = transmit(peer, workload.cls, payload, options);
    if (!result) {
        return false;
    }
    while (!sent_.empty() && (sent_.oldest().settled ||
                              (!sent_.oldest().reliable && sent_.size() > max_remembered))) {
        sent_.forget_oldest();
    }
    sent_.add({tag, workload.cls != Class::Unreliable});
    assert(result.id == sent_.end());
    return true;
}

Pace TautStack::pace(const Host& peer) const {
    const Stats now = stats(peer);
    return {static_cast<double>(now.rate), now.window, now.srtt};
}

bool TautStack::is_backlogged(const Host& peer) const {
    const Stats now = stats(peer);
    if (now.rate == 0) {
        return now.send_buffered > 2 * now.window; // The path is yet to be measured.
    }
    return now.send_delay > least_backlog + 2 * now.srtt;
}

std::uint64_t TautStack::window_packets(const Host& peer) const {
    const Stats now = config_.congestion == Congestion::Fixed ? Stats{} : stats(peer);
    if (now.max_datagram == 0) {
        return config_.window_pkts;
    }
    return std::clamp<std::uint64_t>(now.window / now.max_datagram, 1, config_.window_pkts);
}

void TautStack::on_message(const Message& message) const {
    const Tag tag = Tag::read(message.payload);
    host_.conversation(tag).on_delivered(tag);
}

void TautStack::on_outcome(MessageId id, Outcome outcome) {
    if (Sent* sent = find_sent(id)) {
        sent->settled = true;
        host_.conversation(sent->tag).on_outcome(sent->tag, outcome);
    }
}

void TautStack::on_event(const Event& event) {
    std::visit(EventWriter(*this, host_.world().host_at(event.peer), event.time), event.detail);
}

Counters TautStack::counters_of(const Stats& stats) {
    return {stats.retransmits, stats.spurious_losses, stats.timeouts, stats.repair_sent};
}

std::unique_ptr<Stack> make_session_stack(Host& host, const Host& peer, const Config& config) {
    return std::make_unique<SessionStack>(host, peer, config);
}

} // namespace taut::lab
