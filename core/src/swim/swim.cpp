#include "swim/swim.h"

#include <stdexcept>

namespace taut::membership {
namespace {

/// How many members are asked to acknowledge a farewell, or greeted by a new life.
constexpr std::size_t witnesses = 3;

/// Behind a backlog. Only a prompt answer to a ping shows that it has gone.
constexpr Duration longest_turn = std::chrono::seconds(2);

bool is_alive(const Entry& entry) {
    return entry.member.state == MemberState::Alive;
}

bool is_neighbour(const Entry& entry) {
    return is_alive(entry) && !entry.relayed && entry.heard_directly != Time::min();
}

bool any_alive(const MemberTable& table) {
    return std::ranges::any_of(table.live(), [](const Entry* entry) { return is_alive(*entry); });
}

} // namespace

Swim::Swim(Setup setup)
    : context_{setup.config,
               MemberTable(std::move(setup.self)),
               detail::Random(setup.seed),
               setup.now,
               setup.guard,
               setup.guard != nullptr ? setup.guard->notary() : nullptr},
      courier_(context_, rumours_, setup.checksum, setup.max_datagram, setup.overhead),
      cookies_(context_, setup.cookie_key),
      whereabouts_(context_, courier_, own_record_, setup.advertised) {
    if (context_.notary != nullptr && context_.notary->name() != context_.self().name) {
        throw std::invalid_argument("taut: a node must have the name that is in its identity");
    }
    own_record_.sign();
}

void Swim::join(std::vector<Endpoint> introducers, Time now) {
    context_.now = now;
    if (presence().takes_part()) {
        dialer_.join(std::move(introducers));
    }
}

void Swim::set_metadata(std::string metadata, Time now) {
    context_.now = now;
    own_record_.set_metadata(std::move(metadata));
}

void Swim::depart(Time now) {
    context_.now = now;
    context_.presence.enter(Stage::Departing);
    own_record_.leave();
    prober_.cancel_all();
    next_push_ = now;
    const auto anybody = [](const Entry&) { return true; };
    for (const Entry* entry : context_.table.sample(witnesses, context_.random, anybody)) {
        prober_.start(entry->member, ProbeCause::Farewell);
    }
    conclude_departure();
}

void Swim::conclude_departure() {
    assert(!departing() || context_.self().state == MemberState::Left);
    if (departing() && prober_.idle() && push_deadline() == never) {
        context_.presence.enter(Stage::Gone);
    }
}

void Swim::stop() {
    if (!presence().ended()) {
        context_.presence.enter(Stage::Gone);
    }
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
    if (!entry || !entry->member.live() || !presence().takes_part()) {
        return;
    }
    // A suspect is probed on its suspicion's schedule.
    if (!is_alive(*entry) || !prober_.start(entry->member, ProbeCause::Traffic)) {
        prober_.repeat_ping(life);
    }
}

void Swim::move(Life life, const Endpoint& address) {
    if (Entry* const entry = context_.table.find(life)) {
        verdicts_.move(*entry, address);
    }
}

/// The member may not know that its datagrams come from somewhere new.
void Swim::tell_address(Life life) {
    if (const Entry* const entry = context_.table.find(life); entry && presence().takes_part()) {
        const Endpoint& address = entry->member.endpoint;
        courier_.send(address, {.kind = GossipKind::News, .to = life, .seen = address});
    }
}

void Swim::on_route_found(Life life, Duration rtt) {
    Entry* const entry = context_.table.find(life);
    if (!entry || presence().ended()) {
        return;
    }
    entry->path.restart_probe_rtt(rtt);
    entry->quickest_ping = rtt;
    on_traffic_acked(life, context_.now);
    // It answers any probe that is left, and brings an accusation to the one who can refute it.
    courier_.send(entry->member.endpoint, {.kind = GossipKind::Ping, .to = life});
}

void Swim::tick(Time now) {
    context_.now = now;
    if (presence().ended()) {
        return;
    }
    notice_stall();
    act_on_bulletins();
    if (prober_.deadline() <= now) {
        conclude_failures();
    }
    helper_.tick();
    if (!departing()) {
        take_turn();
        suspicions_.tick();
        verdicts_.tick();
        vetting_.tick();
        conclude_join();
        greet_after_outbidding();
        dialer_.tick();
        whereabouts_.tick();
    }
    if (push_deadline() <= now) {
        push_news();
    }
    conclude_departure();
    context_.events.deliver();
}

Time Swim::deadline() const {
    Time earliest = earlier(earlier(prober_.deadline(), helper_.deadline()), push_deadline());
    if (!departing()) {
        earliest = earlier(earliest, earlier(round_.deadline(), suspicions_.deadline()));
        earliest = earlier(earliest, earlier(verdicts_.deadline(), dialer_.deadline()));
        earliest = earlier(earliest, earlier(vetting_.deadline(), whereabouts_.deadline()));
    }
    return presence().ended() ? never : earliest;
}

Notice Swim::take_notice() {
    assert(has_notices());
    Notice notice = std::move(context_.notices.front());
    context_.notices.pop_front();
    return notice;
}

/// So long past that this node cannot have been running.
bool Swim::is_overslept(Time deadline) const {
    return deadline < context_.now - context_.config.probe_interval / 2;
}

/// Comes before anything that moves these deadlines, whether timers or datagrams are first.
void Swim::notice_stall() {
    const Time missed = earlier(earlier(prober_.deadline(), round_.deadline()), dialer_.deadline());
    if (is_overslept(missed)) {
        round_trips_.on_stall();
        staleness_.on_overslept(context_.now - missed);
    }
}

void Swim::conclude_join() {
    if (dialer_.vetting_view() && !vetting_.holds_table()) {
        dialer_.on_view_complete();
    }
}

void Swim::take_turn() {
    if (round_.deadline() > context_.now) {
        return;
    }
    if (is_overslept(round_.deadline())) {
        health_.worsen(HealthCause::Stalled);
    }
    // A suspect is probed on its suspicion's schedule.
    const Entry* const entry = round_.take_turn(earlier(backlog(), longest_turn));
    if (entry && is_alive(*entry)) {
        prober_.start(entry->member, ProbeCause::Round);
    }
}

void Swim::on_probe_answered(Life life, Stamp echo, ProbeResult how) {
    // A helper's word must not cost this node its name.
    if (context_.notary && how == ProbeResult::AckedIndirectly && !context_.table.find(life)) {
        return;
    }
    const std::optional<ProbeCause> cause = prober_.on_answer(life, echo, how);
    if (!cause || departing()) {
        return;
    }
    if (cause == ProbeCause::Round) {
        staleness_.on_round_probe_answered();
        const Life helper = how == ProbeResult::AckedIndirectly ? packet_.header.from : 0;
        context_.signs.push_back(
            {.kind = Sign::Kind::ProbeAnswered, .member = life, .helper = helper});
    }
    if (cause == ProbeCause::Rival) {
        own_record_.on_rival_answered(life);
    } else {
        suspicions_.on_probe_answered(life);
    }
}

void Swim::conclude_failures() {
    while (const std::optional<Probe> probe = prober_.take_failure()) {
        if (departing()) {
            continue;
        }
        if (probe->cause == ProbeCause::Round) {
            staleness_.on_round_probe_failed();
        }
        if (probe->cause == ProbeCause::Rival) {
            own_record_.on_rival_silent(probe->target.life);
        } else {
            verdicts_.on_probe_failed(*probe);
        }
    }
}

Time Swim::push_deadline() const {
    if (rumours_.has_news_to_push() && any_alive(context_.table)) {
        return next_push_;
    }
    return never;
}

void Swim::push_news() {
    const Duration pause = departing() ? Duration{} : backlog();
    next_push_ = context_.now + detail::later(context_.config.gossip_interval, pause);
    const std::size_t fanout = pause > Duration{} ? 1 : context_.config.gossip_fanout;
    for (const Entry* entry : context_.table.sample(fanout, context_.random, is_alive)) {
        // Every member's pushes meet in the relay, and if they fill it, suspicions make more news.
        if (entry->relayed && context_.random.below(3) != 0) {
            const auto near = context_.table.sample(1, context_.random, is_neighbour);
            entry = near.empty() ? entry : near.front();
        }
        courier_.send(entry->member.endpoint, {.kind = GossipKind::News, .to = entry->member.life});
    }
}

void Swim::greet_after_outbidding() {
    if (own_record_.take_outbid()) {
        greet_witnesses();
    }
}

void Swim::greet_witnesses() {
    dialer_.hurry();
    for (const Entry* entry : context_.table.sample(witnesses, context_.random, is_alive)) {
        greet(entry->member.life, context_.now);
    }
}

} // namespace taut::membership
