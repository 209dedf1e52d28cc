#include "ledger.h"

#include <cstring>

namespace taut::mesh {
namespace {

constexpr std::size_t serial_size = sizeof(std::uint32_t);

/// What follows a payload's serial: noise, from an offset that differs between messages.
ByteSpan filler(std::uint32_t serial, std::size_t payload_size) {
    constexpr std::size_t offsets = 4093;
    static const std::vector<std::byte> noise = [] {
        detail::Random random(0);
        std::vector<std::byte> bytes(longest_payload + offsets);
        std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random.next()); });
        return bytes;
    }();
    return ByteSpan(noise).subspan(serial % offsets, payload_size - serial_size);
}

const char* name_of(Outcome outcome) {
    return std::array{"Delivered", "Dropped", "Unknown"}[static_cast<std::size_t>(outcome)];
}

} // namespace

void print(std::ostream& out, const Record& record) {
    out << "message " << record.serial << " (";
    print(out, *record.flow->from);
    out << " to ";
    print(out, *record.flow->to);
    out << ", class " << static_cast<int>(record.cls) << ", channel " << int{record.channel} << ", "
        << record.size << " bytes" << (record.owed ? ", owed)" : ")");
}

Flow& Ledger::flow(Life& from, Life& to) {
    Flow& found = flows_[{from.number, to.number}];
    if (!found.from) {
        Flow& reverse = flows_[{to.number, from.number}];
        found.from = reverse.to = &from;
        found.to = reverse.from = &to;
        found.reverse = &reverse;
        reverse.reverse = &found;
    }
    return found;
}

ByteSpan Ledger::payload(std::uint32_t serial, std::size_t size) {
    payload_.resize(size);
    if (size > 0) {
        std::memcpy(payload_.data(), &serial, serial_size);
        std::ranges::copy(filler(serial, size), payload_.begin() + serial_size);
    }
    return payload_;
}

bool Ledger::may_send_empty(Flow& flow, Class cls, unsigned channel) {
    const Record* const last = flow.channels[channel].last_empty[static_cast<std::size_t>(cls)];
    return !last || last->delivered;
}

Record& Ledger::on_accepted(Flow& flow, MessageId id, std::uint32_t serial, Class cls,
                            std::size_t size, const SendOptions& options) {
    const Time now = world_.now();
    Record& record =
        records_.emplace_back(Record{&flow, serial, cls, static_cast<std::uint8_t>(options.channel),
                                     size, now, options.ttl ? now + *options.ttl : never});
    record.owed = record.reliable() && !options.ttl && !options.key &&
                  size <= flow.to->config.session.max_message;
    world_.log("send ", record);
    auto& sent = sent_by_life_[flow.from->number];
    world_.require(id > (sent.empty() ? 0 : sent.back().first), "8 message ids", record);
    sent.emplace_back(id, &record);
    check_room(record, options.key.has_value());

    if (options.key) {
        record.key = options.key;
        if (Record* stale = std::exchange(flow.by_key[{options.channel, *options.key}], &record)) {
            stale->replaced = true;
        }
    }
    Flow::Channel& channel = flow.channels[options.channel];
    if (cls == Class::ReliableOrdered) {
        channel.ordered.push_back(&record);
    }
    Time& first_expiry = channel.first_expiry[static_cast<std::size_t>(cls)];
    first_expiry = std::min(first_expiry, record.expires_at);
    if (!record.reliable()) {
        channel.unreliable_since = std::min(channel.unreliable_since, now);
    }
    if (size == 0) {
        channel.last_empty[static_cast<std::size_t>(cls)] = &record;
    }
    (record.reliable() ? channel.most_buffered : channel.unreliable_buffered) += record.charge();
    channel.least_buffered += record.owed ? record.charge() : 0;
    flow.progress_at = flow.owed == 0 ? now : flow.progress_at;
    flow.owed += record.owed ? 1 : 0;
    flow.unsettled += record.reliable() ? 1 : 0;
    flow.backlog += record.charge();
    ++flow.counted.messages_sent;
    return record;
}

void Ledger::check_room(const Record& record, bool keyed) {
    Flow& flow = *record.flow;
    const std::optional<std::size_t> limit = flow.from->config.session.send_buffer;
    const std::size_t held = flow.channels[record.channel].least_buffered;
    if (!limit || held == 0 || held + record.charge() <= *limit * (keyed ? 2 : 1)) {
        return;
    }
    // A timeout empties the buffer a moment before the application hears of it: the audit decides.
    const std::uint64_t buffered = flow.from->node->stats(flow.to->config.name)->send_buffered;
    if (buffered >= held + record.charge() && flow.to->running() && !flow.beyond_limit) {
        flow.beyond_limit = &record;
    }
}

void Ledger::on_would_block(Flow& flow, Class cls, unsigned channel, std::size_t size) {
    world_.log("WouldBlock from ", *flow.from, " to ", *flow.to, " on channel ", channel);
    flow.awaits_writable = true;
    const Flow::Channel& state = flow.channels[channel];
    const std::size_t held = state.most_buffered + state.unreliable_buffered;
    const std::size_t limit = flow.from->config.session.send_buffer.value_or(1 << 20);
    const bool overloaded = cls == Class::Unreliable && state.unreliable_since <= world_.now() - 2s;
    world_.require(overloaded || (held > 0 && held + size + message_charge > limit) ||
                       flow.to->left_at != never,
                   "4 needless refusal", *flow.from, " holds at most ", held, " bytes for ",
                   *flow.to, " on channel ", channel);
}

Record* Ledger::identify(Flow& flow, const Message& message) {
    const ByteSpan payload = message.payload;
    if (payload.empty()) {
        return flow.channels[message.channel].last_empty[static_cast<std::size_t>(message.cls)];
    }
    if (payload.size() < serial_size) {
        return nullptr;
    }
    std::uint32_t serial = 0;
    std::memcpy(&serial, payload.data(), serial_size);
    for (std::size_t i = serial; i < records_.size() && records_[i].serial == serial; ++i) {
        if (Record& record = records_[i]; record.flow == &flow && record.size == payload.size()) {
            const ByteSpan rest = filler(serial, record.size);
            const bool intact =
                std::memcmp(rest.data(), payload.data() + serial_size, rest.size()) == 0;
            return intact ? &record : nullptr;
        }
    }
    return nullptr;
}

void Ledger::on_message(Life& to, const Member& from, const Message& message) {
    Life* const sender = world_.find(from.life);
    Record* const record = sender ? identify(flow(*sender, to), message) : nullptr;
    if (!world_.require(record && record->cls == message.cls && record->channel == message.channel,
                        "2 integrity", to, " got a message that ", from.name, " never sent it")) {
        return;
    }
    world_.log("deliver ", *record);
    Flow& flow = *record->flow;
    world_.require(!std::exchange(record->delivered, true), "2 duplicate", *record);
    world_.require(record->outcome != Outcome::Dropped, "2 false Dropped", *record);
    world_.require(flow.reverse->known_since != never, "3 earlier life", *record,
                   " came from a life that its receiver does not hold");
    world_.require(to.deaf_until != never && to.aborted_at == never, "7 delivery while stopped",
                   *record);
    if (record->cls == Class::ReliableOrdered) {
        check_order(*record);
    }
    check_ttl(*record);
    if (record->key && record->size > 0) { // An empty one may be mistaken for a later one.
        std::uint32_t& newest = flow.newest_delivered[{record->channel, *record->key}];
        world_.require(std::exchange(newest, record->serial) <= record->serial, "2 stale value",
                       *record, " came after a newer one with its key");
    }
    if (record->owed && !record->outcome) {
        flow.channels[record->channel].least_buffered -= record->charge();
    }
    flow.progress_at = world_.now();
    ++flow.reverse->counted.messages_received;
}

/// The slack is one trip, which is known unless datagrams have been held up meanwhile.
void Ledger::check_ttl(const Record& record) {
    // An empty message may be mistaken for a later one.
    if (record.expires_at == never || record.size == 0 ||
        world_.held_up_until() >= record.sent_at) {
        return;
    }
    world_.count("outcome: handed over within its ttl");
    world_.require(world_.now() <= record.expires_at + world_.trip() + 1ms, "10 ttl", record,
                   " was handed over ", world_.now() - record.expires_at, " after its end");
}

/// A message that it passes over is then out of the queue, so that one's delivery fails here. If
/// that one is owed, its outcome must find a cause.
void Ledger::check_order(Record& record) {
    std::deque<Record*>& queue = record.flow->channels[record.channel].ordered;
    const auto place = std::ranges::find(queue, &record);
    if (world_.require(place != queue.end(), "1 order", record, " came after a later one")) {
        queue.erase(queue.begin(), place + 1);
    }
}

Record* Ledger::find(const Life& from, MessageId id) {
    const auto& sent = sent_by_life_[from.number];
    const auto found = std::ranges::lower_bound(sent, id, {}, [](auto& one) { return one.first; });
    return found != sent.end() && found->first == id ? found->second : nullptr;
}

const Record* Ledger::first_unsettled(const Life& from) {
    for (const auto& [id, record] : sent_by_life_[from.number]) {
        if (record->reliable() && !record->outcome) {
            return record;
        }
    }
    return nullptr;
}

void Ledger::on_outcome(Life& from, MessageId id, Outcome outcome) {
    Record* const record = find(from, id);
    if (!world_.require(record && record->reliable() && !record->outcome, "2 one outcome", from,
                        " got a needless outcome for id ", id)) {
        return;
    }
    world_.log(name_of(outcome), " ", *record);
    record->outcome = outcome;
    Flow& flow = *record->flow;
    Flow::Channel& channel = flow.channels[record->channel];
    channel.most_buffered -= record->charge();
    channel.least_buffered -= record->owed && !record->delivered ? record->charge() : 0;
    flow.owed -= record->owed ? 1 : 0;
    --flow.unsettled;
    if (record->owed || outcome == Outcome::Delivered) {
        flow.progress_at = world_.now();
    }

    if (outcome == Outcome::Delivered) {
        ++flow.counted.messages_delivered;
        world_.count("outcome: Delivered");
        world_.require(record->delivered, "2 false Delivered", *record);
    } else if (outcome == Outcome::Dropped) {
        ++flow.counted.messages_dropped;
        world_.require(!record->delivered, "2 false Dropped", *record);
        explain_dropped(*record);
    } else {
        ++flow.counted.messages_unknown;
        const std::optional<Met> cause = broken_by(*record);
        if (world_.require(cause.has_value(), "2 Unknown without cause", *record)) {
            world_.count(*cause);
        }
        world_.require(record->transmitted || !world_.plan.features.observers,
                       "2 Unknown without cause", *record, " was never transmitted");
    }
}

void Ledger::explain_dropped(const Record& record) {
    const Life& to = *record.flow->to;
    const Flow::Channel& channel = record.flow->channels[record.channel];
    if (record.expires_at <= world_.now()) {
        world_.count("outcome: Dropped by ttl");
    } else if (record.expires_at != never && !record.transmitted &&
               channel.first_expiry[static_cast<std::size_t>(record.cls)] <= world_.now()) {
        world_.count("outcome: Dropped as too late to begin");
    } else if (record.replaced) {
        world_.count("outcome: Dropped by key");
    } else if (record.size > to.config.session.max_message) {
        world_.count("outcome: Dropped by the peer's limit");
    } else {
        world_.count("outcome: Dropped with its connection");
        world_.require(broken_by(record) || to.left_at != never, "2 Dropped without cause", record);
    }
}

/// What ended the message's connection, if anything was entitled to.
std::optional<Met> Ledger::broken_by(const Record& record) const {
    const Flow& flow = *record.flow;
    const Life& from = *flow.from;
    const Life& to = *flow.to;
    // A node that leaves does not wait for a member that it holds dead.
    if (from.aborted_at != never || (from.left_at != never && flow.down_since != never)) {
        return Met("outcome: Unknown by abort");
    }
    // The connection to a forgotten member ends after that long too, but with no event.
    if (flow.timed_out_at >= record.sent_at ||
        flow.forgotten(world_.now(), from.config.session.peer_timeout)) {
        return Met("outcome: Unknown by timeout");
    }
    if (flow.superseded_at >= record.sent_at) {
        return Met("outcome: Unknown by restart");
    }
    // Nor does it wait long for an answer to its goodbye.
    const bool unheard =
        world_.troubled_until(from, to) + world_.plan.agreement_bound() >= to.left_at;
    if (to.left_at != never && (unheard || to.aborted_at != never)) {
        return Met("outcome: Unknown by the peer's leaving");
    }
    if (flow.reverse->severed(world_.now()) &&
        (flow.connected_at >= record.sent_at || to.left_at != never)) {
        return Met("outcome: Unknown as the peer forgot");
    }
    return std::nullopt;
}

} // namespace taut::mesh
