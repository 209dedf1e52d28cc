#include "node/session_engine.h"

namespace taut::detail {

Stats SessionEngine::stats(Time now) const {
    Stats stats = peer_.stats();
    path_.describe(now, stats);
    return stats;
}

SessionEngine::Roaming& SessionEngine::roaming() {
    if (!roaming_) {
        roaming_ = std::make_unique<Roaming>();
    }
    return *roaming_;
}

void SessionEngine::on_settings_changed(const CapChange& cap) {
    path_.on_cap_changed(cap);
    peer_.on_settings_changed();
}

Engine::Next SessionEngine::on_datagram(Time now, Incoming& incoming) {
    const Datagram& datagram = incoming.datagram;
    const bool strays = datagram.peer != path_.route.remote;
    const auto packet = read_packet(incoming);
    if (packet && (!strays || peer_.is_fresh(packet->header))) {
        if (!unseal(peer_, *packet, incoming)) {
            return Next::Nothing;
        }
        if (strays) {
            roaming().migration.on_stray(now, Route::back_from(datagram), path_.route,
                                         context_.dice);
        }
        if (packet->header.has_number() && peer_.own_token() != 0) {
            roaming().lull.on_packet(now);
        }
        return route(now, &peer_, *packet, incoming);
    }
    if (const auto check = wire::read_check(incoming.body)) {
        on_check(now, *check, datagram);
    } else {
        reject(datagram, strays ? RejectReason::Stranger : RejectReason::Malformed);
    }
    return Next::Nothing;
}

void SessionEngine::on_check(Time now, const wire::Check& check, const Datagram& datagram) {
    if (check.token == 0 || check.token != peer_.own_token()) {
        return reject(datagram, RejectReason::Stale);
    }
    roaming().migration.on_check(now, check, Route::back_from(datagram));
}

void SessionEngine::handle_timeout(Time now) {
    if (roaming_) {
        if (const std::optional<Route> route = roaming_->migration.take_move(now)) {
            path_.route = *route;
            peer_.on_route_changed(now, stats(now).srtt, true);
            path_.set_route_overhead(settings(), 0);
        }
        if (roaming_->lull.fire(now)) {
            peer_.speak_up(now);
        }
    }
    peer_.fire_timers(now);
    if (context_.wants_trim && roaming_ && roaming_->migration.deadline() == never &&
        roaming_->lull.deadline() == never && !roaming_->migration.has_parcels()) {
        roaming_.reset();
    }
}

Time SessionEngine::deadline() const {
    if (!roaming_) {
        return peer_.next_deadline();
    }
    const Time lull = peer_.own_token() != 0 ? roaming_->lull.deadline() : never;
    return earlier(peer_.next_deadline(), earlier(lull, roaming_->migration.deadline()));
}

std::optional<Notification> SessionEngine::poll_notification(Time now) {
    if (const std::optional<News> news = peer_.poll_news(now)) {
        return notification_of(*news, nullptr);
    }
    return std::nullopt;
}

std::optional<Engine::Draft> SessionEngine::write_next(Time now, std::span<std::byte> body) {
    if (roaming_ && roaming_->migration.has_parcels()) {
        auto [to, check] = roaming_->migration.take_parcel();
        check.token = peer_.peer_token();
        wire::Writer out(body);
        wire::write_packet(out, check);
        return Draft{to, out.size()};
    }
    return write_from(peer_, now, body);
}

} // namespace taut::detail
