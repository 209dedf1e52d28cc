#include "engine/conversation.h"

#include <cmath>

#include "engine/world.h"

namespace taut::lab {
namespace {

/// Only age clears a lost message from the ledger: in class 0, or where memory must stay flat.
constexpr Duration longest_memory = std::chrono::minutes(10);

/// No real link is this quick. With no delay, time would hardly move between requests, so they are
/// spaced as on a short link.
constexpr Duration least_turnaround = std::chrono::microseconds(1);
constexpr Duration instant_spacing = std::chrono::milliseconds(1);

[[noreturn, gnu::noinline]] void refuse_more_messages() {
    throw InputError("the run has passed the limit of 10 million messages");
}

} // namespace

Conversation::Conversation(const Flow& flow, FlowMeter& meter, Host& sender, Host& receiver,
                           std::uint64_t& budget)
    : flow_(flow), workload_(flow.workload), meter_(meter), sender_(sender), receiver_(receiver),
      trace_(sender.world().trace()), budget_(budget) {
    sender.attach(*this);
    receiver.attach(*this);
}

template <typename WriteFields>
void Conversation::emit(EventType type, Tag tag, End end, const WriteFields& write_fields) const {
    if (!trace_.may_want(type)) {
        return;
    }
    const Host& host = tag.reply == (end == End::Origin) ? receiver_ : sender_;
    trace_.emit(type, {flow_.name, host.place().copy, host.name()}, [=](JsonWriter& out) {
        write_fields(out.field("message", tag.number).field("reply", tag.reply));
    });
}

bool Conversation::pump(const Host& host) {
    if (&host != &sender_) {
        return !replies_.empty() && pump_replies();
    }
    return (taken_ < made() || next_due_ <= now()) && pump_requests();
}

bool Conversation::pump_requests() {
    const std::uint32_t before = taken_;
    const bool bulk = workload_.type == WorkloadType::Bulk;
    while (true) {
        while (taken_ < made() &&
               sender_.stack()->send(receiver_, {flow_.index, taken_, false}, workload_)) {
            ++taken_;
        }
        if (next_due_ > now() || !may_make_more() || is_blocked()) {
            return taken_ != before;
        }
        const Time due = bulk ? now() : next_due_;
        make(due);
        plan_next(due);
    }
}

bool Conversation::pump_replies() {
    const std::uint64_t before = replies_.first();
    while (!replies_.empty() &&
           receiver_.stack()->send(sender_, {flow_.index, replies_.oldest(), true}, workload_)) {
        replies_.forget_oldest();
    }
    return replies_.first() != before;
}

Time Conversation::next_deadline(const Host& host) const {
    if (&host != &sender_ || !may_make_more()) {
        return never;
    }
    return next_due_ <= now() && is_blocked() ? never : next_due_;
}

bool Conversation::may_make_more() const {
    return (!workload_.messages || made() < *workload_.messages) && now() < workload_.stop;
}

// Megabytes in the transport's buffer would keep a bulk going long after its `stopMs`.
bool Conversation::is_blocked() const {
    return workload_.type == WorkloadType::Bulk &&
           (taken_ < made() ||
            (workload_.stop != never && sender_.stack()->is_backlogged(receiver_)));
}

void Conversation::make(Time due) {
    if (budget_ == 0) {
        refuse_more_messages();
    }
    --budget_;
    trim();
    ledger_.add({due});
    meter_.count_sent(due);
    emit_made({flow_.index, made() - 1, false});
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

bool Conversation::send_live() {
    if (workload_.type != WorkloadType::Live || !sender_.stack() || now() < workload_.start ||
        !may_make_more()) {
        return false;
    }
    make(now());
    sender_.world().wake(sender_);
    return true;
}

std::uint32_t Conversation::unlimited_requests() const {
    return workload_.type == WorkloadType::RequestReply && !workload_.messages ? made() : 0;
}

void Conversation::on_held(Tag tag) const {
    emit(EventType::Held, tag, End::Destination, [](JsonWriter& /*out*/) {});
}

void Conversation::on_delivered(Tag tag) {
    trace_.digest().add(now().count()).add(std::uint64_t{tag.flow} << 32 | tag.number);
    meter_.count_payload(now());
    Entry* entry = find_open(tag.number);
    if (!entry) {
        return;
    }
    const Sample sample{now() - entry->due, entry->due, tag.number, sender_.copy()};
    emit(EventType::Delivered, tag, End::Destination,
         [latency = sample.latency](JsonWriter& out) { out.field("latencyMs", latency); });

    // Both ends answer from inside the handler, so that the ack rides on the answer.
    if (workload_.type == WorkloadType::RequestReply && !tag.reply) {
        emit_made({tag.flow, tag.number, true});
        replies_.add(tag.number);
        pump_replies();
        return;
    }
    entry->open = false;
    meter_.count_completed(sample);
    note_completion();
    if (tag.reply) {
        finish_exchange(tag.number);
    }
}

void Conversation::note_completion() {
    if (now() >= meter_.warmup()) {
        longest_gap_ = std::max(longest_gap_, now() - last_completion_.value_or(now()));
    }
    last_completion_ = now();
}

void Conversation::on_outcome(Tag tag, Outcome outcome) {
    meter_.count_outcome(outcome);
    emit(EventType::Outcome, tag, End::Origin,
         [outcome](JsonWriter& out) { out.field("outcome", trace_name(outcome)); });
    Entry* entry = outcome == Outcome::Delivered ? nullptr : find_open(tag.number);
    if (!entry) {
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
    if (number + 1 == made()) {
        next_due_ = now() + workload_.pause;
        if (next_due_ - ledger_[number].due < least_turnaround) {
            next_due_ = ledger_[number].due + instant_spacing;
            was_instant_ = true;
        }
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
        taken_ = made();
    } else {
        replies_.forget_all();
    }
}

void Conversation::collect(Standing& standing) const {
    standing.longest_gap = std::max(standing.longest_gap, longest_gap_);
    for (auto number = static_cast<std::uint32_t>(ledger_.first()); number < made(); ++number) {
        const Entry& entry = ledger_[number];
        if (entry.open) {
            standing.under_way.push_back({now() - entry.due, entry.due, number, sender_.copy()});
        }
    }
    // A flow that has stopped for good is in its longest gap.
    if (!ledger_.empty() && ledger_[made() - 1].open && is_reliable(flow_)) {
        const Time since = last_completion_.value_or(ledger_[ledger_.first()].due);
        standing.longest_gap = std::max(standing.longest_gap, now() - since);
    }
    standing.counters += past_lives_;
    for (const Host* host : {&sender_, &receiver_}) {
        if (host->stack()) {
            standing.counters += host->stack()->counters(peer_of(*host));
        }
    }
}

void Conversation::add_pace(Pace& sum) const {
    if (sender_.stack()) {
        const Pace pace = sender_.stack()->pace(receiver_);
        sum.rate += pace.rate;
        sum.window += pace.window;
        sum.srtt += pace.srtt / flow_.copies;
    }
}

Conversation::Entry* Conversation::find_open(std::uint32_t number) {
    Entry* const entry = ledger_.find(number);
    return entry && entry->open ? entry : nullptr;
}

void Conversation::trim() {
    const bool forgets = !is_reliable(flow_) || meter_.keeps_only_recent();
    while (!ledger_.empty() &&
           (!ledger_.oldest().open || (forgets && now() - ledger_.oldest().due > longest_memory))) {
        ledger_.forget_oldest();
    }
}

void Conversation::emit_made(Tag tag) const {
    emit(EventType::Message, tag, End::Origin,
         [this](JsonWriter& out) { out.field("bytes", workload_.bytes); });
}

} // namespace taut::lab
