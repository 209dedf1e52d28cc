#include "services/messaging/subscriber.h"

#include <stdexcept>

namespace taut {

Subscription& Subscription::operator=(Subscription&& other) noexcept {
    Subscription taken(std::move(other));
    std::swap(owner_, taken.owner_);
    std::swap(id_, taken.id_);
    return *this;
}

void Subscription::cancel() {
    if (const auto owner = std::exchange(owner_, {}).lock()) {
        owner->unsubscribe(id_);
    }
}

} // namespace taut

namespace taut::detail::messaging {
namespace {

/// A publisher's new names may arrive before the Keep that makes room for them.
constexpr std::size_t most_feeds = 2 * max_topics;

} // namespace

Subscriber::Subscriber(Post& post, Publisher& publisher)
    : post_(post), publisher_(publisher), anchor_(this, [](Subscriber* /*not_owned*/) {}) {}

Subscription Subscriber::subscribe(std::string_view pattern, TopicHandler handler) {
    if (!is_pattern(pattern)) {
        throw std::invalid_argument("a pattern must be 1 to 255 bytes, in segments between '/' "
                                    "that are not empty, and '*' must be a whole segment");
    }
    if (!handler) {
        throw std::invalid_argument("a subscription needs a handler");
    }
    if (!patterns_.add(last_id_ + 1, pattern)) {
        throw std::length_error("a node's patterns may total 768 KiB, counting 10 more bytes each");
    }
    const auto taker = std::make_shared<Taker>();
    taker->id = ++last_id_;
    taker->handler.set(std::move(handler));
    takers_.emplace(taker->id, taker);
    note_change(taker->id, pattern);
    Subscription subscription;
    subscription.owner_ = anchor_;
    subscription.id_ = taker->id;
    return subscription;
}

void Subscriber::unsubscribe(std::uint64_t id) {
    const std::shared_ptr<Taker> taker = std::move(takers_.extract(id).mapped());
    patterns_.remove(id);
    note_change(id, {});
    taker->handler.set({}); // Last, since it may own other subscriptions.
}

void Subscriber::note_change(std::uint64_t id, std::string_view pattern) {
    ++generation_;
    if (!changed_.insert(id).second) {
        changed_.erase(id); // It has ended before anybody heard of it.
    }
    publisher_.on_control(post_.own_life(), {wire::ControlKind::Changes, {{id, pattern}}});
}

void Subscriber::announce_changes() {
    wire::Control changes{wire::ControlKind::Changes};
    for (const std::uint64_t id : std::exchange(changed_, {})) {
        const auto found = patterns_.by_id().find(id);
        changes.entries.push_back(
            {id, found == patterns_.by_id().end() ? std::string_view() : found->second});
    }
    for (auto& [life, source] : sources_) {
        if (source.is_up_to_date) {
            Outlet* const outlet = post_.is_live(life) ? post_.open(life) : nullptr;
            source.is_up_to_date = outlet != nullptr && outlet->send_control(changes);
        }
    }
    for (const membership::Entry* const entry : post_.table().live()) {
        on_member(entry->member.life);
    }
}

void Subscriber::on_member(wire::Life member) {
    if (last_id_ > 0 && !source_of(member).is_up_to_date) {
        post_.depot.owner.owe(member);
    }
}

void Subscriber::on_doubt(wire::Life member) {
    if (last_id_ > 0) {
        source_of(member).is_up_to_date = false;
        post_.depot.owner.owe(member);
    }
}

Subscriber::Source& Subscriber::source_of(wire::Life member) {
    Source& source = sources_[member];
    if (std::exchange(source.is_forgotten, false)) {
        std::erase_if(remembered_, [&](const Remembered& each) { return each.member == member; });
    }
    return source;
}

void Subscriber::forget(wire::Life member) {
    last_ = {};
    Source kept{.is_forgotten = true};
    for (const auto& [alias, feed] : source_of(member).feeds) {
        if (feed.retained.revision != 0) {
            kept.feeds[alias].retained = feed.retained;
        }
    }
    if (kept.feeds.empty()) {
        sources_.erase(member);
        return;
    }
    remembered_.push_back({member, kept.feeds.size()});
    sources_[member] = std::move(kept);
    trim_remembered();
}

void Subscriber::trim_remembered() {
    std::size_t feeds = 0;
    for (const Remembered& each : remembered_) {
        feeds += each.feeds;
    }
    while (feeds > max_topics || remembered_.size() > post_.engine.swim().config().max_members) {
        feeds -= remembered_.front().feeds;
        sources_.erase(remembered_.front().member);
        remembered_.pop_front();
    }
}

wire::Control Subscriber::interest() const {
    wire::Control control{wire::ControlKind::Interest};
    for (const auto& [id, pattern] : patterns_.by_id()) {
        control.entries.push_back({id, pattern});
    }
    return control;
}

bool Subscriber::catch_up(wire::Life member) {
    const auto found = sources_.find(member);
    Outlet* const outlet = found != sources_.end() && last_id_ > 0 && post_.is_live(member)
                               ? post_.open(member)
                               : nullptr;
    if (outlet == nullptr || outlet->link() == nullptr) {
        return true;
    }
    Source& source = found->second;
    if (!source.is_up_to_date) {
        assert(changed_.empty());
        if (!outlet->send_control(interest())) {
            return false;
        }
        source.is_up_to_date = true;
        source.to_confirm.clear();
        for (auto& [alias, feed] : source.feeds) {
            feed.confirmed = false; // An Interest makes the publisher send names again.
        }
    }
    if (!source.to_confirm.empty() &&
        !outlet->send_control({wire::ControlKind::Known, source.to_confirm})) {
        return false;
    }
    source.to_confirm = {};
    return true;
}

Subscriber::Feed* Subscriber::find_or_add(wire::Life from, wire::Alias alias, bool may_add) {
    if (last_.feed != nullptr && last_.alias == alias && last_.from == from) {
        return last_.feed;
    }
    return look_up(from, alias, may_add);
}

[[gnu::noinline]] Subscriber::Feed* Subscriber::look_up(wire::Life from, wire::Alias alias,
                                                        bool may_add) {
    std::map<wire::Alias, Feed>& feeds = source_of(from).feeds;
    if (feeds.size() == most_feeds && from == post_.own_life()) {
        feeds.clear(); // Its own letters always have their name, and come in order.
    }
    auto found = feeds.find(alias);
    if (found == feeds.end() && may_add && feeds.size() < most_feeds) {
        found = feeds.try_emplace(alias).first;
    }
    last_ = {from, alias, found == feeds.end() ? nullptr : &found->second};
    return last_.feed;
}

Subscriber::Feed* Subscriber::feed_of(wire::Life from, const wire::Publication& publication) {
    const bool named = !publication.name.empty();
    Feed* const feed = find_or_add(from, publication.alias, named);
    if (feed != nullptr && named) {
        learn_name(from, *feed, publication);
    }
    return feed;
}

[[gnu::noinline]] void Subscriber::learn_name(wire::Life from, Feed& feed,
                                              const wire::Publication& publication) {
    if (feed.name.empty()) {
        feed.name = publication.name;
    }
    if (from != post_.own_life() && !feed.confirmed) {
        std::vector<wire::Control::Entry>& to_confirm = source_of(from).to_confirm;
        if (to_confirm.size() < max_topics) {
            feed.confirmed = true;
            to_confirm.push_back({publication.alias});
            post_.depot.owner.owe(from);
        }
    }
}

bool Subscriber::has_takers(Feed& feed) {
    if (feed.generation != generation_ && !feed.name.empty()) {
        find_takers(feed);
    }
    return !feed.takers.empty();
}

[[gnu::noinline]] void Subscriber::find_takers(Feed& feed) {
    feed.generation = generation_;
    feed.takers.clear();
    for (const std::uint64_t id : patterns_.matching(feed.name)) {
        feed.takers.push_back(takers_.at(id));
    }
}

/// Has the connection offer what it holds again, if that may free any.
void Subscriber::pass_to(wire::Life from, Feed& feed, std::uint64_t sequence) {
    if (sequence > feed.next && std::exchange(feed.next, sequence) < feed.held_below) {
        post_.offer_held_again(from);
    }
}

Turn Subscriber::turn_of(wire::Life from, const wire::Publication& publication) {
    Feed* const feed = feed_of(from, publication);
    if (feed == nullptr) {
        return Turn::Never;
    }
    if (publication.ordered) {
        pass_to(from, *feed, publication.floor);
        if (publication.sequence < feed->next) {
            return Turn::Never;
        }
        if (publication.sequence > feed->next) {
            feed->held_below = std::max(feed->held_below, publication.sequence + 1);
            return Turn::Later;
        }
        pass_to(from, *feed, publication.sequence + 1);
    }
    return feed->retained.outdates(publication) || !has_takers(*feed) ? Turn::Never : Turn::Now;
}

void Subscriber::deliver(wire::Life from, const wire::Publication& publication, bool reliable) {
    Feed* const feed = feed_of(from, publication);
    if (feed == nullptr || feed->retained.outdates(publication) || !has_takers(*feed)) {
        return;
    }
    // A retained value may come twice, and is then only for subscriptions that are new.
    std::uint64_t had_it = 0;
    if (const std::uint64_t revision = publication.revision; revision != 0) {
        Retained& retained = feed->retained;
        had_it = revision == retained.revision ? retained.given_to : 0;
        retained.replayed = publication.replayed ? revision : retained.replayed;
        if (revision >= retained.revision) {
            retained.revision = revision;
            retained.given_to = last_id_;
        }
    }
    const Class cls = !reliable             ? Class::Unreliable
                      : publication.ordered ? Class::ReliableOrdered
                                            : Class::ReliableUnordered;
    const Message message{cls, publication.channel, publication.payload};
    const Member& sender = post_.member(from);
    for (const std::shared_ptr<Taker>& taker : feed->takers) {
        if (taker->id > had_it) {
            post_.driver.run(taker->handler, sender, std::string_view(feed->name), message);
        }
    }
}

void Subscriber::on_control(wire::Life from, const wire::Control& control) {
    if (control.kind == wire::ControlKind::Ask) {
        on_doubt(from);
    } else if (control.kind == wire::ControlKind::Keep) {
        keep_only(from, control);
    } else {
        for (const wire::Control::Entry& entry : control.entries) {
            if (Feed* const feed = find_or_add(from, entry.id, true)) {
                pass_to(from, *feed, entry.floor);
            }
        }
    }
}

void Subscriber::keep_only(wire::Life from, const wire::Control& keep) {
    last_ = {};
    std::map<wire::Alias, Feed>& feeds = source_of(from).feeds;
    std::map<wire::Alias, Feed> kept;
    for (const wire::Control::Entry& entry : std::span(keep.entries).subspan(1)) {
        kept.insert(feeds.extract(entry.id));
    }
    feeds.erase(feeds.begin(), feeds.lower_bound(keep.entries.front().id));
    feeds.merge(kept);
}

} // namespace taut::detail::messaging
