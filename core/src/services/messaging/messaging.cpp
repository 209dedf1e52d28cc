#include "services/messaging/messaging.h"

namespace taut::detail::messaging {
namespace {

constexpr Duration control_retry = std::chrono::milliseconds(100);

/// Handlers that keep this node busy with itself must leave the rest of a step its turn, even
/// where the clock stands still.
constexpr std::size_t most_calls_at_once = 4096;

} // namespace

Messaging& Messaging::of(NodeDriver& driver) {
    if (driver.engine.messaging() == nullptr) {
        driver.engine.attach(std::make_unique<Messaging>(driver));
        static_cast<Messaging*>(driver.engine.messaging())->read_unread();
    }
    return *static_cast<Messaging*>(driver.engine.messaging());
}

Messaging::Messaging(NodeDriver& driver) : post_(driver, *this) {}

Messaging::~Messaging() {
    subscriber.shut();
    server.shut();
}

void Messaging::read_unread() {
    post_.engine.links().for_each([this](Link& link) {
        for (const std::vector<std::byte>& control : std::exchange(link.unread, {}).controls) {
            on_message(post_.depot.now, link.member.life, control);
        }
    });
}

void Messaging::on_notice(Time /*now*/, const membership::Notice& notice) {
    if (const auto* const member = std::get_if<Member>(&notice)) {
        if (!post_.is_live(member->life) || member->life == post_.own_life()) {
            return;
        }
        subscriber.on_member(member->life);
        publisher.on_member(member->life);
    } else if (const auto* const replaced = std::get_if<membership::LifeReplaced>(&notice)) {
        forget_if_unlinked(replaced->life);
    } else if (const auto* const forgotten = std::get_if<membership::LifeForgotten>(&notice)) {
        forget_if_unlinked(forgotten->life);
    }
}

void Messaging::forget_if_unlinked(wire::Life member) {
    if (post_.engine.links().find(member) == nullptr) {
        forget(member);
    }
}

void Messaging::on_link_ended(Link& link) {
    const wire::Life life = link.member.life;
    forget(life);
    // It was forgotten, and has come back while its link was ending.
    if (post_.is_live(life) && post_.engine.running()) {
        subscriber.on_member(life);
        publisher.on_member(life);
    }
}

void Messaging::forget(wire::Life member) {
    if (Outlet* const outlet = post_.find(member)) {
        outlet->drop_queued();
    }
    caller.forget(member);
    server.forget(member);
    subscriber.forget(member);
    publisher.forget(member);
    post_.outlets.erase(member);
}

void Messaging::on_disrupted(Link& link, PeerEvent event) {
    const wire::Life life = link.member.life;
    if (Outlet* const outlet = post_.find(life)) {
        if (event == PeerEvent::TimedOut || event == PeerEvent::Closed) {
            outlet->drop_queued(); // As the connection has dropped its own.
        }
        outlet->doubt_floors();
    }
    if (event != PeerEvent::Closed) {
        subscriber.on_doubt(life);
        publisher.on_doubt(life);
    }
}

void Messaging::on_message(Time /*now*/, wire::Life from, ByteSpan payload) {
    const std::optional<wire::Control> control = wire::decode_control(payload);
    if (!control) {
        return post_.engine.swim().count_malformed_table();
    }
    switch (control->kind) {
    case wire::ControlKind::Interest:
    case wire::ControlKind::Changes:
    case wire::ControlKind::Known:
        return publisher.on_control(from, *control);
    case wire::ControlKind::Ask:
    case wire::ControlKind::Floors:
    case wire::ControlKind::Keep:
        return subscriber.on_control(from, *control);
    case wire::ControlKind::Unserved:
        for (const wire::Control::Entry& entry : control->entries) {
            caller.on_unserved(from, entry.id);
        }
    }
}

/// A connection that is closing drops what it is told to hold.
bool Messaging::is_resting(wire::Life from, FlowId flow) {
    return !rests_.empty() && post_.engine.running() && rests_.passes_over(from, flow);
}

void Messaging::note_call(wire::Life from, FlowId flow) {
    if (post_.driver.may_call()) {
        rests_.on_call_in_time();
    } else if (from != post_.own_life()) {
        rests_.on_time_used_up(from, flow, post_.driver.now());
    }
}

void Messaging::on_caught_up() {
    if (!rests_.empty()) {
        for (const auto& [member, flow] : rests_.end(post_.driver.now())) {
            post_.offer_held_again(member);
        }
    }
}

[[gnu::flatten]] Turn Messaging::turn_of(wire::Life from, ByteSpan payload) {
    if (wire::is_call(payload)) {
        return turn_of_call(from, payload);
    }
    has_in_hand_ = wire::read_publication(payload, in_hand_);
    if (!has_in_hand_) {
        return Turn::Never;
    }
    return is_resting(from, in_hand_.alias) ? Turn::Later : subscriber.turn_of(from, in_hand_);
}

[[gnu::noinline]] Turn Messaging::turn_of_call(wire::Life from, ByteSpan letter) {
    const std::optional<wire::Call> call = wire::read_call(letter);
    if (!call || call->kind != wire::CallKind::Request) {
        return call ? Turn::Now : Turn::Never;
    }
    // One that could not be answered is dropped, so that its caller knows that nothing ran.
    if (!post_.engine.running() || !server.has_room_for(from, *call)) {
        return Turn::Never;
    }
    return is_resting(from, flow_of_service(call->name)) ? Turn::Later : Turn::Now;
}

/// One with a higher floor is news, which might bring the earlier one its turn.
bool Messaging::waits_behind(ByteSpan later, ByteSpan earlier) const {
    wire::Publication first;
    wire::Publication second;
    return wire::read_publication(earlier, first) && wire::read_publication(later, second) &&
           first.ordered && second.ordered && first.alias == second.alias &&
           first.sequence < second.sequence && first.floor == second.floor;
}

[[gnu::flatten]] void Messaging::deliver(wire::Life from, const Message& message) {
    const bool reliable = message.cls != Class::Unreliable;
    if (wire::is_call(message.payload)) {
        if (reliable) {
            deliver_call(from, message.payload);
        }
    } else if ((reliable && std::exchange(has_in_hand_, false)) ||
               wire::read_publication(message.payload, in_hand_)) {
        subscriber.deliver(from, in_hand_, reliable);
        note_call(from, in_hand_.alias);
    }
}

[[gnu::noinline]] void Messaging::deliver_call(wire::Life from, ByteSpan letter) {
    const std::optional<wire::Call> call = wire::read_call(letter);
    if (!call) {
        return;
    }
    if (call->kind == wire::CallKind::Request) {
        server.on_request(from, *call);
        note_call(from, flow_of_service(call->name));
    } else if (call->kind == wire::CallKind::Cancel) {
        server.on_cancel(from, call->id);
    } else {
        caller.on_answer(from, *call);
    }
}

[[gnu::flatten]] bool Messaging::take_outcome(wire::Life member, MessageId id, Outcome outcome) {
    Outlet* const outlet = post_.find(member);
    const std::optional<Receipt> receipt =
        outlet != nullptr ? outlet->take_outcome(id, outcome) : std::nullopt;
    if (receipt) {
        settle(member, *receipt, outcome);
    }
    return receipt.has_value();
}

void Messaging::settle(wire::Life member, Receipt receipt, Outcome outcome) {
    if (receipt.kind == Receipt::Kind::Request && outcome == Outcome::Dropped) {
        caller.on_dropped(receipt.id);
    } else if (receipt.kind == Receipt::Kind::Publication && on_published.is_set()) {
        if (post_.driver.may_call()) {
            post_.driver.run(on_published, receipt.id, post_.member(member), outcome);
        } else {
            tell_later(post_.member(member), receipt.id, outcome);
        }
    }
}

void Messaging::on_dropped(const Member& member, Receipt receipt) {
    if (receipt.kind == Receipt::Kind::Request) {
        caller.on_dropped(receipt.id);
    } else if (on_published.is_set()) {
        tell_later(member, receipt.id, Outcome::Dropped);
    }
}

[[gnu::noinline]] void Messaging::tell_later(const Member& member, MessageId id, Outcome outcome) {
    post_.news.emplace_back([this, id, member, outcome] { on_published(id, member, outcome); });
}

void Messaging::on_room(const Member& member) {
    post_.news.emplace_back([this, member] {
        if (post_.engine.running()) {
            post_.driver.on_writable(member);
        }
    });
}

Time Messaging::deadline() const {
    const auto& alarms = post_.depot.alarms;
    return earlier(earlier(earlier(caller.deadline(), server.deadline()), retry_at_),
                   alarms.empty() ? never : std::get<Time>(*alarms.begin()));
}

void Messaging::on_timeout(Time now) {
    post_.depot.now = now;
    auto& alarms = post_.depot.alarms;
    while (!alarms.empty() && std::get<Time>(*alarms.begin()) <= now) {
        const auto [time, member, flow] = *alarms.begin();
        post_.find(member)->on_alarm(flow);
    }
    caller.on_timeout(now);
    server.on_timeout(now);
    if (retry_at_ <= now) {
        retry_at_ = never;
        owed_.insert(refused_.begin(), refused_.end());
        refused_.clear();
    }
}

bool Messaging::catch_up(wire::Life member) {
    const bool told_interest = subscriber.catch_up(member);
    const bool told_topics = publisher.catch_up(member);
    Outlet* const outlet = post_.find(member);
    return (outlet == nullptr || outlet->send_floors()) && told_interest && told_topics;
}

void Messaging::before_transmit(Time now) {
    post_.depot.now = now;
    if (subscriber.has_changes()) {
        subscriber.announce_changes();
    }
    while (!owed_.empty()) {
        const wire::Life member = owed_.extract(owed_.begin()).value();
        if (!catch_up(member)) {
            refused_.insert(member);
            retry_at_ = earlier(retry_at_, now + control_retry);
        }
    }
}

bool Messaging::feed(Time now, Link& link) {
    post_.depot.now = now;
    return post_.find(link.member.life)->feed();
}

bool Messaging::has_local_work() const {
    const auto own = post_.outlets.find(post_.own_life());
    return own != post_.outlets.end() && (post_.engine.swim().presence().ended() ||
                                          (own->second.has_local() && !post_.driver.is_paused()));
}

void Messaging::deliver_local() {
    const wire::Life own = post_.own_life();
    Outlet& outlet = *post_.find(own);
    if (!outlet.has_local() || post_.driver.is_paused()) {
        return forget(own); // The node has ended.
    }
    if (const std::optional<Outlet::Local> local = outlet.take_local()) {
        const bool taken = turn_of(own, local->letter) == Turn::Now;
        if (taken) {
            post_.driver.note_expiry(local->expires);
            deliver(own, {local->cls, wire::first_service_channel, local->letter});
            post_.driver.note_expiry(never);
        }
        settle(own, local->receipt, taken ? Outcome::Delivered : Outcome::Dropped);
    }
}

void Messaging::notify(Time now) {
    if (rests_.is_over(now)) {
        on_caught_up();
    }
    caller.end_overdue();
    for (std::size_t calls = 0; calls < most_calls_at_once && post_.driver.may_call(); ++calls) {
        if (!post_.news.empty()) {
            const std::function<void()> call = std::move(post_.news.front());
            post_.news.pop_front();
            post_.driver.run_call(call);
        } else if (has_local_work()) {
            deliver_local();
        } else {
            return;
        }
    }
}

bool Messaging::has_work() const {
    return !post_.news.empty() || !owed_.empty() || caller.has_overdue() ||
           subscriber.has_changes() || !rests_.empty() || has_local_work();
}

void Messaging::describe(wire::Life member, Stats& stats) const {
    if (const auto found = post_.outlets.find(member); found != post_.outlets.end()) {
        found->second.describe(stats);
    }
}

} // namespace taut::detail::messaging
