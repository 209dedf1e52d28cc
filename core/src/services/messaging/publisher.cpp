#include "services/messaging/publisher.h"

namespace taut::detail::messaging {

using wire::ControlKind;

SendStatus Publisher::check(Class cls, ByteSpan payload, const SendOptions& options) const {
    if (!post_.engine.running()) {
        return SendStatus::Closed;
    }
    if (cls > Class::ReliableOrdered || options.channel >= channel_count ||
        (options.ttl && *options.ttl <= Duration{})) {
        return SendStatus::BadOptions;
    }
    if (!post_.fits(payload)) {
        return SendStatus::TooLarge;
    }
    return post_.news.size() < Post::most_news ? SendStatus::Ok : SendStatus::WouldBlock;
}

[[gnu::flatten]] PublishResult Publisher::publish(std::string_view name, Class cls,
                                                  ByteSpan payload, const SendOptions& options) {
    if (const SendStatus status = check(cls, payload, options); status != SendStatus::Ok) {
        return {status};
    }
    begin();
    Topic* const topic = find_or_add(name);
    if (topic == nullptr) {
        return {is_topic(name) ? SendStatus::WouldBlock : SendStatus::BadOptions};
    }
    PublishResult result{.id = post_.engine.next_message_id()};
    if (topic->generation != generation_) {
        find_listeners(*topic);
    }
    if (topic->listeners.empty() && !options.retain) {
        return result;
    }
    Parcel parcel{
        .bytes = payload,
        .receipt = {cls == Class::Unreliable ? Receipt::Kind::None : Receipt::Kind::Publication,
                    result.id},
        .cls = cls,
        .channel = static_cast<std::uint8_t>(options.channel),
        .key = options.key,
        .expires = post_.driver.expiry_of(options),
        .ttl = options.ttl.value_or(Duration{})};
    if (options.retain && !retain(*topic, parcel)) {
        return {SendStatus::TooLarge};
    }
    for (const Listener& listener : topic->listeners) {
        const Member& member = listener.outlet->member();
        if (!member.live()) {
            result.refused.push_back({member.name, SendStatus::MemberDown});
            audiences_.at(member.life).owes_replay |= options.retain;
        } else if (listener.outlet->offer(*listener.flow, parcel)) {
            ++result.accepted;
        } else {
            result.refused.push_back({member.name, SendStatus::WouldBlock});
            if (options.retain) {
                replay(*topic, listener); // Even a slow subscriber ends with the last value.
            }
        }
    }
    return result;
}

std::vector<std::string> Publisher::subscribers(std::string_view name) {
    begin();
    std::vector<std::string> names;
    for (const auto& [life, audience] : audiences_) {
        if (is_topic(name) && post_.is_live(life) && audience.patterns.matches(name)) {
            names.push_back(post_.member(life).name);
        }
    }
    std::ranges::sort(names);
    return names;
}

void Publisher::begin() {
    if (!std::exchange(has_begun_, true)) {
        for (const auto& [name, entry] : post_.table().by_name()) {
            on_member(entry->member.life);
        }
    }
}

/// Subscribers speak first. But one that this node once forgot may not know that it was.
[[gnu::noinline]] void Publisher::on_member(wire::Life member) {
    if (has_begun_ && post_.table().has_lost_any() && member != post_.own_life() &&
        post_.is_live(member) && !audiences_[member].is_known) {
        audiences_[member].owes_ask = true;
    }
    if (audiences_.contains(member)) {
        post_.depot.owner.owe(member);
    }
}

Publisher::Topic* Publisher::find_or_add(std::string_view name) {
    if (last_ != nullptr && last_->name == name) {
        return last_;
    }
    auto found = topics_.find(name);
    if (found == topics_.end()) {
        if (topics_.size() == max_topics) {
            sweep();
        }
        if (topics_.size() == max_topics || !is_topic(name)) {
            return nullptr;
        }
        found = topics_.try_emplace(std::string(name)).first;
        found->second = {found->first, next_alias_++};
    }
    return last_ = &found->second;
}

bool Publisher::is_idle(const Topic& topic) {
    return !topic.retained && std::ranges::all_of(post_.outlets, [&](auto& outlet) {
        const Flow* const flow = outlet.second.find(topic.alias);
        return flow == nullptr || flow->is_idle();
    });
}

/// Forgets the topics that have nothing retained or under way.
[[gnu::noinline]] void Publisher::sweep() {
    const Time now = post_.driver.now();
    if (now < next_sweep_) {
        return;
    }
    last_ = nullptr;
    release_expired();
    std::size_t freed = 0;
    for (auto next = topics_.begin(); next != topics_.end();) {
        const Topic& topic = next->second;
        if (!is_idle(topic)) {
            ++next;
            continue;
        }
        for (auto& [life, outlet] : post_.outlets) {
            outlet.erase(topic.alias);
        }
        next = topics_.erase(next);
        ++freed;
    }
    // It takes long, so one that gains little is not soon repeated.
    next_sweep_ = freed < max_topics / 16 ? now + std::chrono::milliseconds(100) : now;
    if (freed > 0) {
        has_swept_ = true;
        for (auto& [life, audience] : audiences_) {
            audience.owes_keep = audience.is_known;
            post_.depot.owner.owe(life);
        }
    }
}

[[gnu::noinline]] void Publisher::find_listeners(Topic& topic) {
    topic.generation = generation_;
    topic.listeners.clear();
    for (const auto& [life, audience] : audiences_) {
        if (Outlet* const outlet =
                audience.patterns.matches(topic.name) ? post_.open(life) : nullptr) {
            topic.listeners.push_back({outlet, &outlet->flow(topic.alias, topic.name)});
        }
    }
}

bool Publisher::has_room_to_retain(const Topic& topic, const Parcel& parcel) const {
    const std::size_t others = retained_bytes_ - (topic.retained ? topic.retained->charge() : 0);
    return others == 0 || others + parcel.charge() <= most_retained_bytes;
}

void Publisher::release_expired() {
    const Time now = post_.driver.now();
    for (auto next = retaining_.begin(); next != retaining_.end();) {
        Topic& topic = *next++->second;
        if (topic.retained.value().expires <= now) {
            release(topic);
        }
    }
}

[[gnu::noinline]] bool Publisher::retain(Topic& topic, Parcel& parcel) {
    if (!has_room_to_retain(topic, parcel)) {
        release_expired();
    }
    if (!has_room_to_retain(topic, parcel)) {
        return false;
    }
    const std::size_t others = retained_bytes_ - (topic.retained ? topic.retained->charge() : 0);
    parcel.revision = ++last_revision_;
    parcel.keep_bytes(post_.engine.pool());
    Parcel& kept = topic.retained.emplace(parcel);
    kept.receipt = {};
    kept.cls = std::max(parcel.cls, Class::ReliableUnordered);
    kept.replayed = true;
    kept.key.reset();
    retained_bytes_ = others + kept.charge();
    retaining_.emplace(topic.name, &topic);
    return true;
}

void Publisher::release(Topic& topic) {
    if (topic.retained) {
        retained_bytes_ -= topic.retained->charge();
        topic.retained.reset();
        retaining_.erase(topic.name);
    }
}

void Publisher::clear_retained(std::string_view name) {
    if (const auto found = topics_.find(name); found != topics_.end()) {
        release(found->second);
    }
}

[[gnu::noinline]] void Publisher::replay(const Topic& topic, const Listener& listener) {
    Parcel parcel = topic.retained.value();
    listener.outlet->push(*listener.flow, parcel);
}

void Publisher::replay(wire::Life member, const Patterns& patterns) {
    const Time now = post_.driver.now();
    const std::string_view start = patterns.common_start();
    for (auto next = retaining_.lower_bound(start);
         next != retaining_.end() && next->first.starts_with(start); ++next) {
        const Topic& topic = *next->second;
        if (topic.retained.value().expires > now && patterns.matches(topic.name) &&
            post_.engine.running()) {
            if (Outlet* const outlet = post_.open(member)) {
                replay(topic, {outlet, &outlet->flow(topic.alias, topic.name)});
            }
        }
    }
}

void Publisher::on_control(wire::Life from, const wire::Control& control) {
    if (control.kind != ControlKind::Known) {
        on_interest(from, control);
    } else if (Outlet* const outlet = post_.find(from)) {
        for (const wire::Control::Entry& entry : control.entries) {
            if (Flow* const flow = outlet->find(entry.id)) {
                flow->name_known = true;
            }
        }
    }
}

void Publisher::on_interest(wire::Life from, const wire::Control& control) {
    Audience& audience = audiences_[from];
    ++generation_;
    if (control.kind == ControlKind::Interest) {
        audience.patterns.clear();
        audience.is_known = true;
        audience.owes_ask = false;
        if (Outlet* const outlet = post_.find(from)) {
            outlet->doubt_names();
            outlet->doubt_floors();
        }
    } else if (!audience.is_known && from != post_.own_life()) {
        audience.owes_ask = true;
        post_.depot.owner.owe(from);
    }
    Patterns added;
    for (const wire::Control::Entry& entry : control.entries) {
        if (entry.pattern.empty()) {
            audience.patterns.remove(entry.id);
        } else if (audience.patterns.add(entry.id, entry.pattern) && !retaining_.empty()) {
            added.add(entry.id, entry.pattern);
        }
    }
    // The node's own letters cost no bandwidth, and their subscriptions end one at a time.
    if (Outlet* const outlet = from != post_.own_life() ? post_.find(from) : nullptr) {
        outlet->drop_unwanted(audience.patterns);
    }
    if (!added.by_id().empty()) {
        replay(from, added);
    }
}

void Publisher::on_doubt(wire::Life member) {
    on_member(member);
    if (const auto found = audiences_.find(member); found != audiences_.end()) {
        Audience& audience = found->second;
        audience.owes_replay = true;
        audience.owes_keep = has_swept_ && audience.is_known;
    }
}

void Publisher::forget(wire::Life member) {
    generation_ += audiences_.erase(member);
}

wire::Control Publisher::keep() const {
    wire::Control control{ControlKind::Keep, {{next_alias_}}};
    for (const auto& [name, topic] : topics_) {
        control.entries.push_back({topic.alias});
    }
    return control;
}

bool Publisher::catch_up(wire::Life member) {
    const auto found = audiences_.find(member);
    if (found == audiences_.end() || !post_.is_live(member) || member == post_.own_life()) {
        return true;
    }
    Audience& audience = found->second;
    if (std::exchange(audience.owes_replay, false)) {
        replay(member, audience.patterns);
    }
    Outlet* const outlet = audience.owes_ask || audience.owes_keep ? post_.open(member) : nullptr;
    if (outlet == nullptr) {
        return true;
    }
    audience.owes_ask = audience.owes_ask && !outlet->send_control({ControlKind::Ask});
    audience.owes_keep = audience.owes_keep && !outlet->send_control(keep());
    return !audience.owes_ask && !audience.owes_keep;
}

} // namespace taut::detail::messaging
