#pragma once

#include <map>
#include <set>

#include "connection/peer.h"
#include "node/lull.h"
#include "node/unread.h"
#include "taut/member.h"

namespace taut::detail {

/// The connection to one life of one member.
class Link {
public:
    Link(Context& context, Recipient& recipient, const Member& to, std::shared_ptr<Path> shared,
         Uplink& uplink)
        : member(to), path(std::move(shared)), share(uplink, to.life, path->probe_rtt()),
          peer(context, recipient, *path, to.life) {
        path->uplink = &share;
    }
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    ~Link() { path->uplink = nullptr; }

    /// As last reported. The link may outlast the member's place in the table, and so may the path.
    Member member;
    std::shared_ptr<Path> path;
    Uplink::Share share;
    Peer peer;
    Lull lull;

    bool awaits_room = false;   ///< `send` gave `WouldBlock`, and `on_writable` has not followed.
    bool owes_greeting = false; ///< The member may not know this life, and would refuse a Hello.
    bool is_fed = false;        ///< The `MessagingService` has more for it, so it must not close.
    bool has_had_event = false; ///< So a `Connected` is not its first.
    Unread unread;

    /// What membership has been told of the peer's answers.
    std::optional<Time> reported_ack;
    unsigned reported_timeouts = 0;

    /// When to drop the link, if its member is still forgotten then.
    Time expiry = never;

private:
    friend class Links;

    wire::Token indexed_own_ = 0;
    wire::Token indexed_peer_ = 0;
    Time scheduled_ = never;
    std::uint64_t last_turn_ = 0; ///< The last time that it took all the handlers' time.
    bool ready_ = false;
};

/// A node's links, indexed so that finding the one for a packet, and those with work to do, never
/// means looking at them all.
///
/// A link with work is *ready*. Ready links first give their news, in one pass along the queue,
/// and then transmit from its front, each until it rests or is removed.
class Links {
public:
    Link& add(std::unique_ptr<Link> link);

    Link* find(wire::Life life) const;

    /// The link that a packet names by its token.
    Link* find(const wire::Header& header, const Endpoint& source) const;

    std::size_t size() const { return by_life_.size(); }

    template <typename Visit>
    void for_each(Visit visit) {
        for (const auto& [life, link] : by_life_) {
            visit(*link);
        }
    }

    /// The link has had input, so it is ready and may have new tokens.
    void touch(Link& link);

    /// Touches the links whose deadlines have come.
    void touch_due(Time now);

    template <typename Visit>
    void for_each_ready(Visit visit) {
        for (std::size_t i = 0; i < ready_.size(); ++i) {
            visit(*ready_[i]);
        }
    }

    /// The link whose turn it is to give news. Null ends the pass, and the next call begins one.
    Link* giving_news();
    void pass_turn() { ++*turn_; }

    /// Ends the pass early. In the next, the links that have waited longest go first.
    void interrupt_pass();

    /// The link whose turn it is to transmit, or null.
    Link* transmitting() const { return ready_.empty() ? nullptr : ready_.front(); }
    void rest_until(Link& link, Time deadline);
    void remove(Link& link);

    bool has_work() const { return !ready_.empty() || earliest_ == Time::min(); }
    Time deadline() const { return earliest_; }

private:
    using TokenIndex = std::multimap<wire::Token, Link*>;

    static void reindex(TokenIndex& index, Link& link, wire::Token& indexed, wire::Token token);
    void order_by_last_turn();
    void take_off_queue(Link& link);
    void schedule(Link& link, Time time);
    void note_earliest();

    std::map<wire::Life, std::unique_ptr<Link>> by_life_;
    TokenIndex by_own_token_;
    TokenIndex by_peer_token_;
    std::set<std::pair<Time, wire::Life>> schedule_; ///< Holds every link once.
    Time earliest_ = never; ///< Of `schedule_`, whose nodes are seldom in the cache.
    Ring<Link*> ready_;
    std::optional<std::size_t> turn_; ///< A place in `ready_`, during a pass.
    std::uint64_t interruptions_ = 0;
    bool interrupted_ = false;
};

} // namespace taut::detail
