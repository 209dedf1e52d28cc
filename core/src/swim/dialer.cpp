#include "swim/dialer.h"

#include <algorithm>

#include "base/heap_sort.h"

namespace taut::membership {
namespace {

constexpr std::size_t max_lost = 256;
constexpr std::size_t max_dials_at_once = 16;

/// The courier has to hold every ping of a round, and remember it until the answer.
constexpr std::size_t max_introducers_at_once = 512;

} // namespace

void Dialer::join(std::vector<Endpoint> introducers) {
    detail::heap_sort(introducers);
    introducers.erase(std::unique(introducers.begin(), introducers.end()), introducers.end());
    introducers_.clear();
    for (const Endpoint& address : introducers) {
        introducers_.push_back({address});
    }
    phase_ = Phase::Dialling;
    began_alone_ = context_.table.size() == 1;
    give_notice_ = context_.now + context_.config.join_timeout;
    hurry();
    on_own_address(context_.self().endpoint);
}

bool Dialer::takes_view_from(Life life) const {
    return awaiting_view() &&
           (std::ranges::count(introducers_, life, &Introducer::life) > 0 || !live_introducer());
}

std::optional<Life> Dialer::live_introducer() const {
    const auto found = std::ranges::find_if(
        introducers_, [this](const Introducer& introducer) { return is_present(introducer); });
    return found == introducers_.end() ? std::nullopt : std::optional(found->life);
}

bool Dialer::is_present(const Introducer& introducer) const {
    const Entry* const known = context_.table.find(introducer.life);
    return known && known->member.live();
}

void Dialer::on_view_received() {
    assert(phase_ == Phase::Admitted);
    phase_ = Phase::Vetting;
}

void Dialer::on_view_complete() {
    assert(phase_ != Phase::Settled);
    phase_ = Phase::Settled;
    give_notice_ = never;
    context_.notices.emplace_back(JoinResult::Joined);
}

void Dialer::on_admitted(const Endpoint& address, Life life) {
    const auto introducer = std::ranges::find(introducers_, address, &Introducer::address);
    if (introducer == introducers_.end()) {
        return;
    }
    introducer->life = life;
    if (phase_ == Phase::Dialling) {
        phase_ = Phase::Admitted;
    }
}

void Dialer::on_own_address(const Endpoint& address) {
    const auto introducer = std::ranges::find(introducers_, address, &Introducer::address);
    if (introducer != introducers_.end()) {
        introducer->echoed = true;
    }
    // Anybody can send a ping back, so only an address that is certainly ours goes undialled.
    if (address == context_.self().endpoint) {
        std::erase_if(introducers_, [&](const auto& other) { return other.address == address; });
        std::erase_if(lost_, [&](const Lost& lost) { return lost.address == address; });
    }
    if (phase_ == Phase::Dialling && std::ranges::all_of(introducers_, &Introducer::echoed)) {
        on_view_complete(); // The first member of a cluster is its own introducer.
    }
}

void Dialer::on_live(const Member& member) {
    std::erase_if(lost_, [&](const Lost& lost) {
        return lost.address == member.endpoint || lost.name == member.name;
    });
}

void Dialer::on_down(const Member& member) {
    const auto has_address = [&](const Entry* other) {
        return other->member.endpoint == member.endpoint;
    };
    on_live(member);
    if (member.state == MemberState::Dead &&
        std::ranges::none_of(context_.table.live(), has_address)) {
        lost_.push_back({member.endpoint, member.name});
    }
    if (lost_.size() > max_lost) {
        lost_.pop_front();
    }
    if (next_dial_ == never) {
        next_dial_ = context_.now + context_.random_delay(context_.config.redial_interval);
        next_lost_ = static_cast<std::size_t>(context_.random.below(max_lost));
    }
}

void Dialer::hurry() {
    if (phase_ == Phase::Dialling) {
        retry_ = context_.config.probe_timeout;
        next_dial_ = context_.now;
    }
}

void Dialer::on_deadline() {
    if (give_notice_ <= context_.now) {
        give_notice_ = never;
        context_.notices.emplace_back(JoinResult::NoAnswer);
    }
    if (next_dial_ > context_.now) {
        return;
    }
    const bool some_absent = dial_introducers();
    if (phase_ == Phase::Dialling && retry_ < context_.config.redial_interval) {
        retry_ += retry_ / 4 + Duration(1);
        next_dial_ = context_.now + retry_;
        return;
    }
    dial_lost();
    const bool more = some_absent || !lost_.empty();
    next_dial_ = more ? context_.now + context_.config.redial_interval : never;
}

bool Dialer::dial_introducers() {
    std::size_t dialled = 0;
    for (std::size_t left = introducers_.size(); left > 0 && dialled < max_introducers_at_once;
         --left) {
        next_introducer_ %= introducers_.size();
        const Introducer& introducer = introducers_[next_introducer_++];
        if (!is_present(introducer)) {
            dial(introducer.address);
            ++dialled;
        }
    }
    return dialled > 0;
}

void Dialer::dial_lost() {
    // The live members share the work: between them they try each address every other interval.
    const std::size_t sharers = 2 * context_.cluster_size();
    const std::size_t share = std::min((lost_.size() + sharers - 1) / sharers, max_dials_at_once);
    for (std::size_t i = 0; i < share; ++i) {
        next_lost_ = (next_lost_ + 1) % lost_.size();
        dial(lost_[next_lost_].address);
    }
}

void Dialer::dial(const Endpoint& address) {
    courier_.send(address, {.kind = GossipKind::Ping});
}

} // namespace taut::membership
