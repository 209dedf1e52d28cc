#include "swim/verdicts.h"

#include "swim/proofs.h"

namespace taut::membership {

RumourEffect Verdicts::hear(const Record& record, Source source) {
    assert(record.name != context_.self().name);
    // It may have been revoked while it was being vetted.
    if (context_.notary && !context_.notary->trusts(signer_of(record.name, record.attachment))) {
        return RumourEffect::Known;
    }
    Entry* const entry = context_.table.find(record.life);
    if (!entry) {
        return hear_of_new_life(record, source);
    }
    const Member& held = entry->member;
    if (held.name != record.name) {
        return RumourEffect::Known; // No life has two names, so this is nonsense.
    }
    if (newer(held.incarnation, record.incarnation) || held.state == MemberState::Left) {
        // Old good news is harmless. An old accusation has somebody waiting for an answer.
        const bool accusation =
            record.state == MemberState::Suspect || record.state == MemberState::Dead;
        return accusation ? RumourEffect::Stale : RumourEffect::Known;
    }
    switch (record.state) {
    case MemberState::Alive:
        return hear_alive(*entry, record, source);
    case MemberState::Suspect:
        return hear_suspect(*entry, record, source);
    case MemberState::Dead:
        return hear_dead(*entry, record);
    case MemberState::Left:
        return hear_left(*entry, record, source);
    }
    return RumourEffect::Known;
}

bool Verdicts::is_good_news(const Record& record) const {
    if (record.state != MemberState::Alive) {
        return false;
    }
    const MemberTable& table = context_.table;
    const Entry* const same_life = table.find(record.life);
    if (same_life &&
        (same_life->member.name != record.name || same_life->member.state == MemberState::Left)) {
        return false;
    }
    const Entry* const held = same_life ? same_life : table.find(record.name);
    return held ? newer(record.incarnation, held->member.incarnation)
                : context_.cluster_size() < context_.config.max_members;
}

RumourEffect Verdicts::hear_of_new_life(const Record& record, Source source) {
    Entry* const predecessor = context_.table.find(record.name);
    // A successor that has not heard of its predecessor cannot outbid it. Its own probes would tell
    // it, but not if it is as wrong about this node. Table exchanges are rare enough to dial on.
    if (predecessor && !predecessor->member.live() && record.state == MemberState::Alive &&
        !newer(record.incarnation, predecessor->member.incarnation) &&
        source.reason == VerdictReason::StateExchange) {
        dialer_.dial(record.endpoint);
    }
    if (predecessor && newer(predecessor->member.incarnation, record.incarnation)) {
        return RumourEffect::Stale;
    }
    // A successor has come and gone unseen, so the life that it outbid is probably gone too.
    if (predecessor && predecessor->member.live() &&
        (record.state == MemberState::Dead || record.state == MemberState::Left) &&
        newer(record.incarnation, predecessor->member.incarnation)) {
        return hear_dead(*predecessor, record_of(predecessor->member));
    }
    // Taking in the dead would pass them from table to table, never to be forgotten.
    if (record.state != MemberState::Alive) {
        return RumourEffect::Known;
    }
    if (predecessor) {
        if (predecessor->member.incarnation == record.incarnation) {
            return RumourEffect::Known; // The two lives must settle it: see `OwnRecord`.
        }
        context_.notices.emplace_back(LifeReplaced{predecessor->member.life});
        suspicions_.end(predecessor->member.life);
        prober_.cancel(predecessor->member.life);
        rumours_.withdraw(*predecessor);
        context_.table.erase(*predecessor);
    } else if (!make_room()) {
        ++context_.stats.members_refused;
        return RumourEffect::Known;
    }
    Entry& entry = context_.table.insert(member_of(record));
    assert(context_.table.size() <= context_.config.max_members);
    round_.add(record.life);
    dialer_.on_live(entry.member);
    announce(entry, predecessor ? MemberChange::Restarted : MemberChange::Joined, source);
    return RumourEffect::Adopted;
}

RumourEffect Verdicts::hear_alive(Entry& entry, const Record& record, Source source) {
    Member& member = entry.member;
    if (record.incarnation == member.incarnation) {
        return RumourEffect::Known;
    }
    const MemberState before = member.state;
    const bool new_metadata = member.metadata != record.metadata;
    member.metadata = record.metadata;
    member.gateway = record.gateway;
    member.relays = record.relays;
    member.proof = record.attachment;
    context_.table.update(entry, MemberState::Alive, record.incarnation, context_.now);
    suspicions_.end(member.life);
    if (before == MemberState::Dead) {
        round_.add(member.life);
        dialer_.on_live(member);
    }
    if (before != MemberState::Alive) {
        announce(entry, MemberChange::Recovered, source);
    } else if (new_metadata) {
        announce(entry, MemberChange::Updated, source);
    } else if (source.spread) {
        rumours_.spread(entry); // It refutes an accusation that has not come this way.
    }
    // An address that works is not given up on anybody's word, but the word is passed on.
    if (record.endpoint != member.endpoint) {
        context_.signs.push_back({.kind = Sign::Kind::AddressClaimed,
                                  .member = member.life,
                                  .address = record.endpoint});
        rumours_.quote_address(entry, record.endpoint);
    }
    return RumourEffect::Adopted;
}

RumourEffect Verdicts::hear_suspect(Entry& entry, const Record& record, Source source) {
    const Member& member = entry.member;
    if (member.state == MemberState::Dead) {
        return RumourEffect::Known;
    }
    if (member.state == MemberState::Alive || record.incarnation != member.incarnation) {
        entry.member.proof = record.attachment;
        suspect(entry, record.incarnation, record.accuser, source);
        return RumourEffect::Adopted;
    }
    if (suspicions_.confirm(member, record.accuser)) {
        rumours_.spread(entry, record.accuser);
        return RumourEffect::Confirmed;
    }
    return RumourEffect::Known;
}

RumourEffect Verdicts::hear_dead(Entry& entry, const Record& record) {
    const Member& member = entry.member;
    if (member.state == MemberState::Dead) {
        return RumourEffect::Known;
    }
    if (member.state == MemberState::Suspect) {
        suspicions_.corroborate(member);
        return RumourEffect::Confirmed;
    }
    // After a partition heals, the other side's verdicts are all wrong. The probe finds out, and
    // carries the rumour to the one member that can refute it.
    Member rumoured = member;
    rumoured.state = MemberState::Dead;
    rumoured.incarnation = record.incarnation;
    rumoured.proof = record.attachment;
    prober_.start(rumoured, ProbeCause::DeathRumour);
    return RumourEffect::Checking;
}

RumourEffect Verdicts::hear_left(Entry& entry, const Record& record, Source source) {
    entry.member.proof = record.attachment;
    bury(entry, MemberState::Left, record.incarnation, source); // Only the member can have said so.
    return RumourEffect::Adopted;
}

void Verdicts::expel(Entry& entry) {
    if (entry.member.state != MemberState::Left) {
        bury(entry, MemberState::Left, entry.member.incarnation, {VerdictReason::Rumour, false});
    }
    forget(entry);
}

void Verdicts::relocate(Entry& entry, const Endpoint& address) {
    // A handshake can be relayed from anywhere, so it does not displace an address that works.
    if (entry.path.validated) {
        return;
    }
    entry.path.validated = entry.member.live();
    move(entry, address);
}

void Verdicts::move(Entry& entry, const Endpoint& address) {
    entry.path.route.remote = address;
    if (std::exchange(entry.member.endpoint, address) != address && entry.member.live()) {
        announce(entry, MemberChange::Updated, {VerdictReason::Introduced, false});
    }
}

void Verdicts::on_probe_failed(const Probe& probe) {
    Entry* const entry = context_.table.find(probe.target.life);
    if (!entry || !entry->member.live()) {
        return;
    }
    const Member& member = entry->member;
    const std::uint32_t accuser = accuser_id(context_.self().life);
    if (member.state == MemberState::Suspect) {
        if (suspicions_.on_probe_failed(probe)) {
            const bool first_to_know = !suspicions_.corroborated(member.life);
            bury(*entry, MemberState::Dead, member.incarnation,
                 {VerdictReason::SuspicionExpired, first_to_know});
        } else if (suspicions_.confirm(member, accuser)) {
            rumours_.spread(*entry, accuser);
        }
    } else if (!newer(member.incarnation, probe.target.incarnation) ||
               probe.target.state == MemberState::Alive) {
        suspect(*entry, member.incarnation, accuser, {VerdictReason::ProbeFailed});
        if (probe.cause == ProbeCause::DeathRumour) {
            suspicions_.corroborate(member);
        }
    }
}

void Verdicts::tick() {
    while (deadline() <= context_.now) {
        forget(*context_.table.oldest_departure()->entry);
    }
}

Time Verdicts::deadline() const {
    const auto departure = context_.table.oldest_departure();
    return departure ? departure->time + context_.config.forget_after : never;
}

void Verdicts::suspect(Entry& entry, Incarnation incarnation, std::uint32_t accuser,
                       Source source) {
    assert(entry.member.live() && &entry != &context_.table.self());
    const bool was_alive = entry.member.state == MemberState::Alive;
    context_.table.update(entry, MemberState::Suspect, incarnation, context_.now);
    if (was_alive) {
        announce(entry, MemberChange::Suspected, source, accuser);
    } else {
        rumours_.spread(entry, accuser);
    }
    suspicions_.begin(entry.member, accuser);
}

void Verdicts::bury(Entry& entry, MemberState state, Incarnation incarnation, Source source) {
    assert(state == MemberState::Left || entry.member.state == MemberState::Suspect);
    context_.table.update(entry, state, incarnation, context_.now);
    suspicions_.end(entry.member.life);
    entry.path.validated = false;
    dialer_.on_down(entry.member);
    announce(entry, state == MemberState::Dead ? MemberChange::Died : MemberChange::Left, source);
}

void Verdicts::announce(Entry& entry, MemberChange change, Source source, std::uint32_t accuser) {
    Member& member = entry.member;
    member.change = change;
    if (source.spread) {
        rumours_.spread(entry, accuser);
    }
    context_.notices.emplace_back(member);
    context_.report(
        event::Verdict{member.name, member.state, change, member.incarnation, source.reason});
}

bool Verdicts::make_room() {
    const auto departure = context_.table.oldest_departure();
    if (context_.table.size() >= context_.config.max_members && departure) {
        forget(*departure->entry);
    }
    return context_.table.size() < context_.config.max_members;
}

void Verdicts::forget(Entry& entry) {
    assert(!entry.member.live());
    context_.notices.emplace_back(LifeForgotten{entry.member.life});
    context_.report(event::MemberForgotten{entry.member.name});
    rumours_.withdraw(entry);
    context_.table.erase(entry);
}

} // namespace taut::membership
