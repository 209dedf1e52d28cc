#include "node/node_engine.h"

namespace taut::detail {

bool NodeEngine::has_room_for_notifications() const {
    return swim_.notices() < 2 * swim_.config().max_members + 64;
}

std::optional<Notification> NodeEngine::poll_notification(Time now) {
    assert(recipient_.may_call());
    while (swim_.has_notices()) {
        if (std::optional<Notification> next = take_notice(now)) {
            return next;
        }
    }
    for (Link* link = nullptr; (link = links_.giving_news()) != nullptr; links_.pass_turn()) {
        std::optional<Notification> next = poll_link(now, *link);
        if (next || !recipient_.may_call()) {
            return next;
        }
    }
    return std::nullopt;
}

std::optional<Notification> NodeEngine::poll_link(Time now, Link& link) {
    if (link.expiry <= now) {
        link.expiry = now + settings().peer_timeout;
        if (link.peer.stats().send_buffered == 0) {
            link.peer.abort();
        }
    }
    if (const std::optional<News> news = link.peer.poll_news(now)) {
        link.awaits_room = link.awaits_room && !std::holds_alternative<Room>(*news);
        const auto* const event = std::get_if<PeerEvent>(&*news);
        if (event && (std::exchange(link.has_had_event, true) || *event != PeerEvent::Connected) &&
            messaging_) {
            messaging_->on_disrupted(link, *event);
        }
        const bool names_member = !std::holds_alternative<Outcomes>(*news);
        return notification_of(*news, names_member ? &member(link.member.life) : nullptr);
    }
    if (owes_last_writable(link) && recipient_.may_call()) {
        link.awaits_room = false;
        const membership::Entry* const successor = swim_.table().find(link.member.name);
        return Writable{successor ? &successor->member : &link.member};
    }
    return std::nullopt;
}

/// Whoever waits for room must try again, to reach the member's new life or to be refused.
bool NodeEngine::owes_last_writable(const Link& link) const {
    return link.awaits_room && running() && link.peer.state() == SessionState::Closed;
}

/// Acts on the next notice, and gives what the application should hear of it.
std::optional<Notification> NodeEngine::take_notice(Time now) {
    membership::Notice notice = swim_.take_notice();
    for (const auto& service : services_) {
        service->on_notice(now, notice);
    }
    if (messaging_) {
        messaging_->on_notice(now, notice);
    }
    if (auto* const member = std::get_if<Member>(&notice)) {
        changed_ = std::move(*member);
        on_member_changed();
        router_.on_member_changed(now, changed_);
        return MemberChanged{&changed_};
    }
    if (const auto* result = std::get_if<JoinResult>(&notice)) {
        return *result;
    }
    if (const auto* conflict = std::get_if<NameConflict>(&notice)) {
        if (conflict->yielded) {
            abort();
        }
        return *conflict;
    }
    if (const auto* replaced = std::get_if<membership::LifeReplaced>(&notice)) {
        end_link(replaced->life);
        router_.on_forgotten(now, replaced->life);
    } else if (const auto* forgotten = std::get_if<membership::LifeForgotten>(&notice)) {
        on_forgotten(now, forgotten->life);
        router_.on_forgotten(now, forgotten->life);
    }
    return std::nullopt;
}

void NodeEngine::on_member_changed() {
    Link* const link = links_.find(changed_.life);
    if (link == nullptr) {
        return;
    }
    link->member = changed_;
    link->path->route.remote = changed_.endpoint; // One that was forgotten may be back elsewhere.
    if (std::exchange(link->expiry, never) != never) {
        std::erase(lingering_, changed_.life);
    }
    // A member leaves only after its goodbyes, and a leaving node waits for no dead one.
    if (changed_.state == MemberState::Left || (draining() && !changed_.live())) {
        end_link(changed_.life);
    }
}

void NodeEngine::on_forgotten(Time now, wire::Life life) {
    // Messages accepted on either side still get their `peer_timeout`.
    if (Link* const link = links_.find(life)) {
        link->expiry = now + settings().peer_timeout;
        links_.touch(*link);
        lingering_.push_back(life);
    }
    if (lingering_.size() > swim_.config().max_members) {
        end_link(lingering_.front());
        lingering_.pop_front();
    }
}

} // namespace taut::detail
