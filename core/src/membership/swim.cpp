#include "membership/swim.h"

namespace taut::membership {
namespace {

/// How many members are asked to acknowledge a farewell, or greeted by a new life.
constexpr std::size_t witnesses = 3;

bool is_alive(const Entry& entry) {
    return entry.member.state == MemberState::Alive;
}

} // namespace

Swim::Swim(Setup setup)
    : context_{setup.config, MemberTable(std::move(setup.self)), sim::Random(setup.seed),
               setup.now},
      courier_(context_, rumours_, setup.checksum, setup.max_datagram) {}

void Swim::join(std::vector<Endpoint> introducers, Time now) {
    context_.now = now;
    if (!leaving() && !finished()) {
        dialer_.join(std::move(introducers));
    }
}

void Swim::set_metadata(std::string metadata, Time now) {
    context_.now = now;
    identity_.set_metadata(std::move(metadata));
}

void Swim::leave(Time now) {
    context_.now = now;
    if (leaving() || finished()) {
        return;
    }
    identity_.leave();
    prober_.cancel_all();
    next_push_ = now;
    const auto anybody = [](const Entry&) { return true; };
    for (const Entry* entry : context_.table.sample(witnesses, context_.random, anybody)) {
        prober_.start(entry->member, ProbeCause::Farewell);
    }
}

bool Swim::finished() const {
    return stopped_ || yielded() || (leaving() && prober_.idle() && push_deadline() == never);
}

std::vector<std::byte> Swim::table_message(bool wants_reply, std::size_t max_size) {
    return encode_table(context_.table, wants_reply, max_size, context_.random);
}

void Swim::on_traffic_acked(Life life, Time now) {
    context_.now = now;
    if (Entry* const entry = context_.table.find(life)) {
        entry->path.last_answer = now;
        prober_.on_traffic_acked(life);
    }
}

void Swim::on_traffic_unanswered(Life life, Time now) {
    // One lost message is no reason to ask after a member that answered a moment ago.
    const Entry* const entry = context_.table.find(life);
    if (entry && now - entry->path.last_answer.value_or(Time{}) >= context_.config.probe_timeout) {
        greet(life, now);
    }
}

void Swim::greet(Life life, Time now) {
    context_.now = now;
    const Entry* const entry = context_.table.find(life);
    if (entry && is_alive(*entry) && !leaving() && !finished()) {
        prober_.start(entry->member, ProbeCause::Traffic);
    }
}

void Swim::tick(Time now) {
    context_.now = now;
    if (finished()) {
        return;
    }
    while (const auto failure = prober_.take_failure()) {
        conclude(*failure, false);
    }
    relay_.tick();
    if (!leaving()) {
        take_turn();
        suspicions_.tick();
        verdicts_.tick();
        greet_after_outbidding();
        dialer_.tick();
    }
    push_news();
}

Time Swim::deadline() const {
    Time earliest = std::min({prober_.deadline(), relay_.deadline(), push_deadline()});
    if (!leaving()) {
        earliest = std::min({earliest, round_.deadline(), suspicions_.deadline(),
                             verdicts_.deadline(), dialer_.deadline()});
    }
    return finished() ? never : earliest;
}

Notice Swim::take_notice() {
    Notice notice = std::move(context_.notices.front());
    context_.notices.pop_front();
    return notice;
}

void Swim::take_turn() {
    if (round_.deadline() > context_.now) {
        return;
    }
    if (context_.now - round_.deadline() > context_.config.probe_interval / 2) {
        health_.worsen(HealthCause::Stalled);
    }
    // A suspect is probed on its suspicion's schedule.
    if (const Entry* const entry = round_.take_turn(); entry && is_alive(*entry)) {
        prober_.start(entry->member, ProbeCause::Round);
    }
}

void Swim::conclude(const Probe& probe, bool answered) {
    const Life life = probe.target.life;
    if (leaving()) {
        return;
    }
    if (probe.cause == ProbeCause::Rival) {
        answered ? identity_.on_rival_answered(life) : identity_.on_rival_silent(life);
    } else if (answered) {
        suspicions_.on_probe_answered(life);
    } else {
        verdicts_.on_probe_failed(probe);
    }
}

Time Swim::push_deadline() const {
    const bool due = rumours_.has_news_to_push() &&
                     std::ranges::any_of(context_.table.live(),
                                         [](const Entry* entry) { return is_alive(*entry); });
    return due ? next_push_ : never;
}

void Swim::push_news() {
    if (push_deadline() > context_.now) {
        return;
    }
    next_push_ = context_.now + context_.config.gossip_interval;
    const std::size_t fanout = context_.config.gossip_fanout;
    for (const Entry* entry : context_.table.sample(fanout, context_.random, is_alive)) {
        courier_.send(entry->member.endpoint, {.kind = GossipKind::News, .to = entry->member.life});
    }
}

void Swim::greet_after_outbidding() {
    if (!identity_.take_outbid()) {
        return;
    }
    dialer_.hurry();
    for (const Entry* entry : context_.table.sample(witnesses, context_.random, is_alive)) {
        greet(entry->member.life, context_.now);
    }
}

} // namespace taut::membership
