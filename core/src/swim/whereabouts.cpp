#include "swim/whereabouts.h"

#include <tuple>

namespace taut::membership {
namespace {

/// Few NATs forget a mapping within 30 s, and this leaves room for a call to be lost.
constexpr Duration call_interval = std::chrono::seconds(8);

} // namespace

void Whereabouts::on_seen(Life teller, const Endpoint& seen, const Endpoint& local) {
    const Member& self = context_.self();
    if (advertised_ || seen.is_wildcard() || seen.port() == 0) {
        return;
    }
    const Endpoint own = bound_.is_wildcard() && !local.is_wildcard()
                             ? Endpoint::from_address(local.address(), bound_.port())
                             : bound_;
    const bool translated =
        seen.port() != own.port() || (!own.is_wildcard() && seen.address() != own.address());
    // Some NATs show each member another port, and a neighbour behind the same one sees none.
    if (inside_ && teller != self.gateway && is_fit(self.gateway) &&
        (!translated || seen.address() == self.endpoint.address())) {
        return;
    }
    inside_ = translated ? std::optional(own) : std::nullopt;
    if (translated) {
        record_.set_whereabouts(seen, teller);
        next_call_ = context_.now + call_interval;
    } else {
        record_.set_whereabouts(bound_, hard_to_reach_ ? self.gateway : 0);
    }
}

void Whereabouts::set_hard_to_reach(bool hard, Life neighbour) {
    hard_to_reach_ = hard;
    if (hard && !is_fit(context_.self().gateway)) {
        choose_gateway(neighbour);
    }
}

void Whereabouts::on_member_changed(const Member& member) {
    if (member.life == context_.self().gateway && !is_fit(member.life)) {
        next_call_ = context_.now;
    }
}

/// Only a neighbour will do: others send to this node through it.
bool Whereabouts::is_fit(Life gateway) const {
    const Entry* const entry = context_.table.find(gateway);
    return entry && entry->member.state == MemberState::Alive && entry->member.relays &&
           !entry->relayed && entry->heard_directly != Time::min();
}

/// Failing `preferred`, the member heard last, of those that need no gateway themselves.
void Whereabouts::choose_gateway(Life preferred) {
    // An idle route still counts as direct long after its link has gone.
    const auto qualifies = [&](const Entry* entry) {
        return is_fit(entry->member.life) && entry->heard_directly > context_.now - call_interval;
    };
    const auto merit = [&](const Entry* entry) {
        const Member& member = entry->member;
        return std::tuple(qualifies(entry), member.life == preferred, member.gateway == 0,
                          entry->heard_directly);
    };
    const auto best = std::ranges::max_element(context_.table.live(), {}, merit);
    if (best != context_.table.live().end() && qualifies(*best)) {
        record_.set_whereabouts(context_.self().endpoint, (*best)->member.life);
    }
    next_call_ = context_.now + call_interval;
}

void Whereabouts::call_gateway() {
    const Entry* const gateway = context_.table.find(context_.self().gateway);
    if (inside_ && gateway && gateway->member.live() && context_.presence.takes_part()) {
        courier_.send(gateway->member.endpoint,
                      {.kind = GossipKind::Ping, .to = gateway->member.life});
    }
}

void Whereabouts::tick() {
    if (next_call_ > context_.now) {
        return;
    }
    if (!inside_ && !hard_to_reach_) {
        next_call_ = never;
        return record_.set_whereabouts(context_.self().endpoint, 0);
    }
    if (!is_fit(context_.self().gateway)) {
        choose_gateway(0);
    }
    next_call_ = context_.now + call_interval;
    call_gateway();
}

} // namespace taut::membership
