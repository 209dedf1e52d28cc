#pragma once

#include "services/messaging/publisher.h"

namespace taut::detail::messaging {

/// The receiving half of topics: this node's subscriptions, what each member has been told of
/// them, and the names and order of what each publishes.
class Subscriber {
public:
    /// `publisher` is this node's own, which hears of a subscription at once.
    Subscriber(Post& post, Publisher& publisher);

    Subscription subscribe(std::string_view pattern, TopicHandler handler);
    void unsubscribe(std::uint64_t id);

    /// Handles do nothing from now on, so that destroying handlers that own some is safe.
    void shut() { anchor_.reset(); }

    Turn turn_of(wire::Life from, const wire::Publication& publication);
    void deliver(wire::Life from, const wire::Publication& publication, bool reliable);

    /// An Ask, Floors or Keep.
    void on_control(wire::Life from, const wire::Control& control);

    /// The member is live, and may not have heard of the subscriptions.
    void on_member(wire::Life member);

    /// It may have lost what it was told.
    void on_doubt(wire::Life member);

    /// Keeps only which retained values it has had, in case the member comes back.
    void forget(wire::Life member);

    bool has_changes() const { return !changed_.empty(); }
    void announce_changes();

    /// Sends what that member is owed. False if that must be tried again.
    bool catch_up(wire::Life member);

private:
    struct Taker {
        std::uint64_t id = 0;
        Handler<const Member&, std::string_view, const Message&> handler{};
    };

    /// What a topic's retained values have been.
    struct Retained {
        /// A newer value has been handed over, and this one is a replay or may have had one.
        bool outdates(const wire::Publication& publication) const {
            return publication.revision != 0 && publication.revision < revision &&
                   (publication.replayed || publication.revision <= replayed);
        }

        std::uint64_t revision = 0; ///< The newest that was handed over,
        std::uint64_t given_to = 0; ///< and the newest subscription at that time.
        std::uint64_t replayed = 0; ///< The newest revision that came as a replay.
    };

    /// One topic of one publisher.
    struct Feed {
        std::string name;
        bool confirmed = false;
        std::uint64_t next = 0;       ///< In class 2 order.
        std::uint64_t held_below = 0; ///< No message from here on waits for its turn.
        Retained retained;
        std::uint64_t generation = 0; ///< Of `takers`.
        std::vector<std::shared_ptr<Taker>> takers;
    };

    struct Source {
        std::map<wire::Alias, Feed> feeds{};
        std::vector<wire::Control::Entry> to_confirm{};
        bool is_up_to_date = false; ///< It has been sent an Interest, and all changes since.
        bool is_forgotten = false;
    };

    /// A source that is kept although its member was forgotten.
    struct Remembered {
        wire::Life member = 0;
        std::size_t feeds = 0;
    };

    /// The next message is often of the same topic.
    struct LastFeed {
        wire::Life from = 0;
        wire::Alias alias = 0;
        Feed* feed = nullptr;
    };

    Source& source_of(wire::Life member);
    void trim_remembered();
    Feed* find_or_add(wire::Life from, wire::Alias alias, bool may_add);
    Feed* look_up(wire::Life from, wire::Alias alias, bool may_add);
    Feed* feed_of(wire::Life from, const wire::Publication& publication);
    void learn_name(wire::Life from, Feed& feed, const wire::Publication& publication);
    bool has_takers(Feed& feed);
    void find_takers(Feed& feed);
    void pass_to(wire::Life from, Feed& feed, std::uint64_t sequence);
    void keep_only(wire::Life from, const wire::Control& keep);
    void note_change(std::uint64_t id, std::string_view pattern);
    wire::Control interest() const;

    Post& post_;
    Publisher& publisher_;
    Patterns patterns_;
    std::map<std::uint64_t, std::shared_ptr<Taker>> takers_;
    std::uint64_t last_id_ = 0;
    std::uint64_t generation_ = 1;
    std::set<std::uint64_t> changed_; ///< Subscriptions begun or ended since the last Changes.
    std::map<wire::Life, Source> sources_;
    std::deque<Remembered> remembered_; ///< Oldest first.
    LastFeed last_;
    std::shared_ptr<Subscriber> anchor_; ///< What handles point to.
};

} // namespace taut::detail::messaging
