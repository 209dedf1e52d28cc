#include "swim/own_record.h"

#include "swim/proofs.h"

namespace taut::membership {
namespace {

/// A rival that never answers, yet keeps outbidding us, is alive where we cannot reach it.
constexpr unsigned max_silent_contests = 5;

} // namespace

void OwnRecord::sign() {
    if (context_.notary != nullptr) {
        context_.table.self().member.proof = prove(*context_.notary, context_.self());
    }
}

void OwnRecord::set_metadata(std::string metadata) {
    Member& self = context_.table.self().member;
    if (self.state == MemberState::Alive && metadata != self.metadata) {
        self.metadata = std::move(metadata);
        self.change = MemberChange::Updated;
        if (claim_ == Claim::Unmade) {
            return sign();
        }
        // A higher incarnation would let a newcomer displace a live namesake unchecked.
        raise_above(self.incarnation, MemberState::Alive);
    }
}

void OwnRecord::set_whereabouts(const Endpoint& address, Life gateway) {
    Member& self = context_.table.self().member;
    // While its claim is pending, a higher incarnation could displace a live namesake unchecked.
    if (self.state != MemberState::Alive || claim_ == Claim::Pending ||
        (address == self.endpoint && gateway == self.gateway)) {
        return;
    }
    self.endpoint = address;
    self.gateway = gateway;
    if (claim_ == Claim::Established) {
        raise_above(self.incarnation, MemberState::Alive);
    } else {
        sign();
    }
}

void OwnRecord::leave() {
    rival_.reset();
    context_.table.self().member.change = MemberChange::Left;
    raise_above(context_.self().incarnation, MemberState::Left);
}

void OwnRecord::on_introduced() {
    if (claim_ == Claim::Unmade) {
        claim_ = Claim::Pending;
    }
}

void OwnRecord::on_accepted() {
    if (!contested()) {
        establish();
    }
}

void OwnRecord::establish() {
    assert(claim_ != Claim::Unmade);
    claim_ = Claim::Established;
}

RumourEffect OwnRecord::hear(const Record& record) {
    assert(record.name == context_.self().name);
    return record.life == context_.self().life ? hear_of_self(record) : hear_of_rival(record);
}

RumourEffect OwnRecord::hear_of_self(const Record& record) {
    const Member& self = context_.self();
    const bool accusation =
        record.state == MemberState::Suspect || record.state == MemberState::Dead;
    if (newer(self.incarnation, record.incarnation)) {
        return accusation ? RumourEffect::Stale : RumourEffect::Known;
    }
    if (record.state == self.state && record.incarnation == self.incarnation) {
        return RumourEffect::Known;
    }
    ++context_.stats.refutations;
    health_.worsen(HealthCause::Accused);
    raise_above(record.incarnation, self.state);
    return RumourEffect::Refuted;
}

RumourEffect OwnRecord::hear_of_rival(const Record& record) {
    const Member& self = context_.self();
    if (context_.presence.is(Stage::Departing)) {
        return RumourEffect::Known;
    }
    if (newer(self.incarnation, record.incarnation)) {
        return RumourEffect::Stale;
    }
    if (record.state == MemberState::Dead || record.state == MemberState::Left) {
        outbid(record.incarnation);
        return RumourEffect::Refuted;
    }
    const Member rival{.name = self.name,
                       .endpoint = record.endpoint,
                       .life = record.life,
                       .incarnation = record.incarnation};
    if (rival.endpoint == self.endpoint) {
        presume_dead(rival);
        return RumourEffect::Refuted;
    }
    if (!rival_) {
        rival_ = rival;
        prober_.start(*rival_, ProbeCause::Rival);
    }
    return RumourEffect::Checking;
}

void OwnRecord::on_rival_introduced(const Record& record) {
    establish();
    report_conflict(record.life, record.endpoint);
    // Otherwise the decision is the rival's, when our answer reaches it.
    if (newer(record.incarnation, context_.self().incarnation)) {
        hear_of_rival(record);
    }
}

void OwnRecord::on_rival_answered(Life life) {
    if (!rival_ || rival_->life != life) {
        return;
    }
    const Member rival = *std::exchange(rival_, std::nullopt);
    const Member& self = context_.self();
    const bool outranked = rival.incarnation == self.incarnation
                               ? rival.life > self.life
                               : newer(rival.incarnation, self.incarnation);
    if (claim_ != Claim::Established || outranked) {
        yield(rival);
    } else {
        report_conflict(rival.life, rival.endpoint);
        outbid(rival.incarnation);
    }
}

void OwnRecord::on_rival_silent(Life life) {
    if (rival_ && rival_->life == life) {
        presume_dead(*std::exchange(rival_, std::nullopt));
    }
}

void OwnRecord::presume_dead(const Member& rival) {
    times_silent_ = std::exchange(last_silent_, rival.life) == rival.life ? times_silent_ + 1 : 1;
    // Under identities, the silent one may be an earlier life whose records a liar has kept.
    if (times_silent_ == max_silent_contests && context_.notary == nullptr) {
        yield(rival);
    } else {
        outbid(rival.incarnation);
    }
}

void OwnRecord::raise_above(Incarnation incarnation, MemberState state) {
    Entry& self = context_.table.self();
    context_.table.update(self, state, incarnation + 1, context_.now);
    sign();
    rumours_.spread(self);
    context_.report(event::IncarnationRaised{self.member.incarnation});
}

void OwnRecord::outbid(Incarnation incarnation) {
    assert(context_.self().state == MemberState::Alive);
    if (!newer(context_.self().incarnation, incarnation)) {
        raise_above(incarnation, MemberState::Alive);
    }
    establish();
    outbid_ = true;
}

void OwnRecord::report_conflict(Life life, const Endpoint& address) {
    if (std::exchange(last_reported_, life) != life) {
        context_.notices.emplace_back(NameConflict{address, false});
    }
}

void OwnRecord::yield(const Member& rival) {
    if (context_.presence.is(Stage::Yielded)) {
        return; // One packet can lose two contests.
    }
    context_.presence.enter(Stage::Yielded);
    context_.notices.emplace_back(NameConflict{rival.endpoint, true});
}

} // namespace taut::membership
