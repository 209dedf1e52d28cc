#include "engine/conversation.h"

#include <cmath>

#include "engine/world.h"

namespace taut::lab {
namespace {

/// Only age clears a lost message from the ledger: in class 0, or where memory must stay flat.
constexpr Duration longest_memory = std::chrono::minutes(10);

/// Keeps time moving when a link has no delay.
constexpr Duration least_turnaround = std::chrono::microseconds(1);

JsonWriter& write_tag(JsonWriter& out, Tag tag) {
    return out.field("message", tag.number).field("reply", tag.reply);
}

} // namespace

Conversation::Conversation(const Flow& flow, FlowMeter& meter, Host& sender, Host& receiver,
                           std::uint64_t& budget)
    : flow_(flow), workload_(flow.workload), meter_(meter), sender_(sender), receiver_(receiver),
      trace_(sender.world().trace()), budget_(budget) {
    sender.attach(*this);
    receiver.attach(*this);
}

bool Conversation::pump(const Host& host) {
    if (&host != &sender_) {
        return pump_replies();
    }
    return (taken_ < made_ || next_due_ <= now()) && pump_requests();
}

[[gnu::noinline, gnu::flatten]] bool Conversation::pump_requests() {
    const std::uint32_t before = taken_;
    const bool bulk = workload_.type == WorkloadType::Bulk;
    while (true) {
        while (taken_ < made_ &&
               sender_.stack()->send(receiver_, {flow_.index, taken_, false}, workload_)) {
            ++taken_;
        }
        if (next_due_ > now() || !may_make_more() || (bulk && taken_ < made_)) {
            return taken_ != before;
        }
        const Time due = bulk ? now() : next_due_;
        make(due);
        plan_next(due);
    }
}

bool Conversation::pump_replies() {
    const std::size_t before = replies_.size();
    while (!replies_.empty() &&
           receiver_.stack()->send(sender_, {flow_.index, replies_.front(), true}, workload_)) {
        replies_.pop_front();
    }
    return replies_.size() != before;
}

Time Conversation::next_deadline(const Host& host) const {
    const bool blocked = workload_.type == WorkloadType::Bulk && taken_ < made_;
    return &host == &sender_ && may_make_more() && !blocked ? next_due_ : never;
}

bool Conversation::may_make_more() const {
    return !workload_.messages || made_ < *workload_.messages;
}

bool Conversation::is_reliable() const {
    return flow_.over_tcp() || workload_.cls != Class::Unreliable;
}

void Conversation::make(Time due) {
    if (budget_ == 0) {
        throw InputError("the run has passed the limit of 10 million messages");
    }
    --budget_;
    trim();
    ledger_.push_back({due});
    meter_.count_sent();
    emit_made({flow_.index, made_++, false});
}

void Conversation::plan_next(Time due) {
    if (workload_.type == WorkloadType::Stream) {
        next_due_ = stream_time(++slot_);
    } else if (workload_.type == WorkloadType::RequestReply) {
        next_due_ = workload_.give_up ? std::max(due, now()) + *workload_.give_up : never;
    }
}

Time Conversation::stream_time(std::uint64_t slot) const {
    return workload_.start +
           Duration(std::llround(static_cast<double>(slot) * 1e9 / workload_.per_second));
}

void Conversation::send_live() {
    if (workload_.type == WorkloadType::Live && sender_.stack() && now() >= workload_.start &&
        may_make_more()) {
        make(now());
        sender_.world().wake(sender_);
    }
}

void Conversation::on_held(Tag tag) const {
    trace_.emit(EventType::Held, place_at(tag.reply ? sender_ : receiver_),
                [&](JsonWriter& out) { write_tag(out, tag); });
}

void Conversation::on_delivered(Tag tag) {
    trace_.digest().add(now().count()).add(std::uint64_t{tag.flow} << 32 | tag.number);
    meter_.count_payload(now());
    Entry* entry = find_open(tag.number);
    if (!entry) {
        return;
    }
    const Sample sample{now() - entry->due, entry->due, tag.number, sender_.copy()};
    trace_.emit(EventType::Delivered, place_at(tag.reply ? sender_ : receiver_),
                [&](JsonWriter& out) { write_tag(out, tag).field("latencyMs", sample.latency); });

    // Both ends answer from inside the handler, so that the ack rides on the answer.
    if (workload_.type == WorkloadType::RequestReply && !tag.reply) {
        emit_made({tag.flow, tag.number, true});
        replies_.push_back(tag.number);
        pump_replies();
        return;
    }
    entry->open = false;
    meter_.count_completed(sample);
    if (tag.reply) {
        finish_exchange(tag.number);
    }
}

void Conversation::on_outcome(Tag tag, Outcome outcome) {
    constexpr std::array names = {"delivered", "dropped", "unknown"};
    meter_.count_outcome(outcome);
    trace_.emit(
        EventType::Outcome, place_at(tag.reply ? receiver_ : sender_),
        [&](JsonWriter& out) { write_tag(out, tag).field("outcome", name_in(names, outcome)); });
    Entry* entry = find_open(tag.number);
    if (!entry || outcome == Outcome::Delivered) {
        return;
    }
    // A message that the application chose to let go is not late.
    if (outcome == Outcome::Dropped && (workload_.ttl || workload_.latest)) {
        entry->open = false;
    }
    if (workload_.type == WorkloadType::RequestReply && !tag.reply) {
        finish_exchange(tag.number);
    }
}

void Conversation::finish_exchange(std::uint32_t number) {
    if (number + 1 == made_) {
        next_due_ = std::max(now() + workload_.pause, ledger_.back().due + least_turnaround);
        pump_requests();
    }
}

void Conversation::host_started(const Host& host) {
    if (&host != &sender_ || workload_.type == WorkloadType::Live) {
        return;
    }
    next_due_ = std::max(now(), workload_.start);
    if (workload_.type == WorkloadType::Stream) {
        const double seconds = std::chrono::duration<double>(next_due_ - workload_.start).count();
        slot_ = std::max(slot_, static_cast<std::uint64_t>(seconds * workload_.per_second));
        slot_ += stream_time(slot_) < now() ? 1 : 0;
        next_due_ = stream_time(slot_);
    }
}

void Conversation::host_stopping(const Host& host) {
    past_lives_ += host.stack()->counters(peer_of(host));
    if (&host == &sender_) {
        taken_ = made_;
    } else {
        replies_.clear();
    }
}

void Conversation::collect(std::vector<Sample>& under_way, Counters& counters) const {
    auto number = static_cast<std::uint32_t>(made_ - ledger_.size());
    for (const Entry& entry : ledger_) {
        if (entry.open && is_reliable()) {
            under_way.push_back({now() - entry.due, entry.due, number, sender_.copy()});
        }
        ++number;
    }
    counters += past_lives_;
    for (const Host* host : {&sender_, &receiver_}) {
        if (host->stack()) {
            counters += host->stack()->counters(peer_of(*host));
        }
    }
}

Conversation::Entry* Conversation::find_open(std::uint32_t number) {
    const std::size_t from_end = made_ - number;
    if (from_end > ledger_.size()) {
        return nullptr;
    }
    Entry& entry = ledger_[ledger_.size() - from_end];
    return entry.open ? &entry : nullptr;
}

void Conversation::trim() {
    const bool forgets = !is_reliable() || meter_.keeps_only_recent();
    while (!ledger_.empty() &&
           (!ledger_.front().open || (forgets && now() - ledger_.front().due > longest_memory))) {
        ledger_.pop_front();
    }
}

void Conversation::emit_made(Tag tag) const {
    trace_.emit(EventType::Message, place_at(tag.reply ? receiver_ : sender_),
                [&](JsonWriter& out) { write_tag(out, tag).field("bytes", workload_.bytes); });
}

Place Conversation::place_at(const Host& host) const {
    return {flow_.name, host.place().copy, host.name()};
}

} // namespace taut::lab
