#include "beliefs.h"

namespace taut::mesh {
namespace {

/// In the order of `MemberChange`.
constexpr std::array<Met, 7> member_changes{
    "outcome: member joined",    "outcome: member updated",   "outcome: member suspected",
    "outcome: member recovered", "outcome: member restarted", "outcome: member died",
    "outcome: member left"};

std::string_view name_of(MemberChange change) {
    const std::string_view name = tally_names[member_changes[static_cast<int>(change)].index];
    return name.substr(name.rfind(' ') + 1);
}

bool is_current(const World& world, const Member& held, const Life& life) {
    const Member truth = life.node->self();
    const bool has_one_address =
        !world.plan.terrain.nat_of(life.place) && !world.obstacles.has_moved(life.place);
    return held.life == truth.life && held.state == MemberState::Alive &&
           held.incarnation == truth.incarnation && held.metadata == truth.metadata &&
           (!has_one_address || held.endpoint == truth.endpoint);
}

bool has_introducer(const World& world, const Life& life) {
    return std::ranges::any_of(world.lives, [&](const Life& other) {
        return other.running() && &other != &life && !world.obstacles.has_moved(other.place) &&
               !world.plan.terrain.nat_of(other.place) &&
               world.plan.terrain.joins(life.place, other.place) &&
               std::ranges::count(life.introducers, World::address(other.place)) > 0;
    });
}

} // namespace

void Beliefs::on_member(const Member& member) {
    Life* const other = world_.find(member.life);
    if (!world_.require(other && other->config.name == member.name && other != &life_,
                        "member invented", life_, " was told of ", member.name)) {
        return;
    }
    world_.log(life_, " sees ", *other, " ", name_of(member.change), ", incarnation ",
               member.incarnation);
    world_.count(member_changes[static_cast<int>(member.change)]);
    changed_at_ = world_.now();

    const auto found = by_name_.find(member.name);
    const Belief* const before = found == by_name_.end() ? nullptr : &found->second;
    if (!world_.require(may_follow(before, member), "member sequence", life_, " saw ", *other, " ",
                        name_of(member.change))) {
        return;
    }
    check_truth(member, *other);
    if (member.change == MemberChange::Suspected || member.change == MemberChange::Died) {
        check_accusation(*before, member);
    }
    Flow& flow = ledger_.flow(life_, *other);
    note_in_flows(before, member, flow);
    Belief& belief = by_name_[member.name];
    belief.member = member;
    belief.flow = &flow;
    if (member.change == MemberChange::Suspected) {
        belief.suspected_at = world_.now();
    }
}

bool Beliefs::may_follow(const Belief* before, const Member& member) const {
    if (member.change == MemberChange::Joined) {
        return member.state == MemberState::Alive &&
               (!before || before->flow->forgotten(world_.now()));
    }
    if (!before) {
        return false;
    }
    const Member& held = before->member;
    if (member.change == MemberChange::Restarted) {
        return member.state == MemberState::Alive && member.life != held.life;
    }
    if (member.life != held.life || member.incarnation < held.incarnation) {
        return false;
    }
    switch (member.change) {
    case MemberChange::Suspected:
        return held.state == MemberState::Alive && member.state == MemberState::Suspect;
    case MemberChange::Died:
        return held.state == MemberState::Suspect && member.state == MemberState::Dead;
    case MemberChange::Recovered:
        return (held.state == MemberState::Suspect || held.state == MemberState::Dead) &&
               member.state == MemberState::Alive && member.incarnation > held.incarnation;
    case MemberChange::Left:
        return held.state != MemberState::Left && member.state == MemberState::Left;
    default:
        return member.state == held.state;
    }
}

void Beliefs::check_truth(const Member& member, const Life& other) {
    const bool truthful = world_.obstacles.was_at(other.place, member.endpoint) &&
                          std::ranges::count(other.metadata, member.metadata) > 0 &&
                          (member.state != MemberState::Left || other.left_at != never) &&
                          (!other.exists() || member.incarnation <= other.node->self().incarnation);
    world_.require(truthful, "member invented", life_, " holds what ", other, " never said");
}

void Beliefs::check_accusation(const Belief& belief, const Member& member) {
    const Life& other = *belief.flow->to;
    const Time now = world_.now();
    if (member.change == MemberChange::Suspected) {
        const bool excused = world_.troubled_until() + world_.plan.agreement_bound() >= now ||
                             (!world_.plan.terrain.is_open() &&
                              world_.routes_upset_until() + world_.plan.agreement_bound() >= now);
        world_.require(excused || !other.running(), "false suspicion", life_, " of ", other);
        return;
    }
    world_.require(now - belief.suspected_at >= world_.plan.swim.suspicion_timeout, "hasty death",
                   life_, " of ", other);
    // The last probe alone is enough to save a member, so trouble must reach into the suspicion.
    const bool excused = world_.troubled_until(life_, other) >= belief.suspected_at;
    world_.require(excused || !other.running(), "false death", life_, " of ", other);
}

void Beliefs::note_in_flows(const Belief* before, const Member& member, Flow& flow) {
    const Time now = world_.now();
    if (member.change == MemberChange::Restarted) {
        before->flow->superseded_at = now;
        before->flow->was_severed = true;
        before->flow->known_since = never;
    }
    if (!flow.knows(now)) {
        flow.known_since = now;
    }
    flow.was_severed = flow.severed(now) || member.state == MemberState::Left;
    flow.down_since = member.live() ? never : std::min(flow.down_since, now);
}

void Beliefs::compare_with_table() {
    for (const auto& [name, belief] : by_name_) {
        const std::optional<Member> held = life_.node->member(name);
        if (belief.flow->forgotten(world_.now())) {
            world_.count("outcome: member forgotten", held ? 0 : 1);
            world_.require(!held || !life_.running(), "member table", life_, " keeps ", name);
        } else {
            const Member& told = belief.member;
            world_.require(held && held->life == told.life && held->state == told.state &&
                               held->metadata == told.metadata,
                           "member table", life_, " was not told of a change to the ",
                           held ? "entry of " : "presence of ", *belief.flow->to);
        }
    }
}

std::string disagreement(World& world) {
    std::map<std::string, const Life*> running;
    for (const Life& life : world.lives) {
        if (life.running() && !running.emplace(life.config.name, &life).second) {
            return "two nodes are named " + life.config.name;
        }
    }
    for (const auto& [name, life] : running) {
        std::size_t current = 0;
        for (const Member& held : life->node->members()) {
            const auto truth = running.find(held.name);
            const bool exists = truth != running.end();
            if (exists ? !is_current(world, held, *truth->second) : held.live()) {
                return name + " is wrong about " + held.name;
            }
            current += exists ? 1 : 0;
        }
        if (current != running.size()) {
            return name + " lacks a member";
        }
        if (life->awaits_join && has_introducer(world, *life)) {
            return name + " has not been told that it joined";
        }
    }
    return {};
}

} // namespace taut::mesh
