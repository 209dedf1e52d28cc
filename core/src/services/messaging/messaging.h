#pragma once

#include "services/messaging/caller.h"
#include "services/messaging/rests.h"
#include "services/messaging/server.h"
#include "services/messaging/subscriber.h"

namespace taut::detail::messaging {

/// Topics and requests, as one service of a node. It routes the node's input to the parts.
class Messaging final : public MessagingService, private OutletOwner {
    Post post_; // The parts below are made from it.

public:
    /// Made on first use.
    static Messaging& of(NodeDriver& driver);

    explicit Messaging(NodeDriver& driver);
    ~Messaging() override;

    Publisher publisher{post_};
    Subscriber subscriber{post_, publisher};
    Caller caller{post_};
    Server server{post_};
    Handler<MessageId, const Member&, Outcome> on_published;

    void on_notice(Time now, const membership::Notice& notice) override;
    void on_message(Time now, wire::Life from, ByteSpan payload) override;
    Time deadline() const override;
    void on_timeout(Time now) override;

    Turn turn_of(wire::Life from, ByteSpan payload) override;
    bool waits_behind(ByteSpan later, ByteSpan earlier) const override;
    void deliver(wire::Life from, const Message& message) override;
    bool take_outcome(wire::Life member, MessageId id, Outcome outcome) override;
    void on_disrupted(Link& link, PeerEvent event) override;
    void on_link_ended(Link& link) override;
    void before_transmit(Time now) override;
    bool feed(Time now, Link& link) override;
    void notify(Time now) override;
    void on_caught_up() override;
    bool has_work() const override;
    void describe(wire::Life member, Stats& stats) const override;

private:
    void on_dropped(const Member& member, Receipt receipt) override;
    void on_room(const Member& member) override;
    void owe(wire::Life member) override { owed_.insert(member); }

    void read_unread();
    void forget(wire::Life member);
    void forget_if_unlinked(wire::Life member);
    void settle(wire::Life member, Receipt receipt, Outcome outcome);
    void tell_later(const Member& member, MessageId id, Outcome outcome);
    bool is_resting(wire::Life from, FlowId flow);
    void note_call(wire::Life from, FlowId flow);
    Turn turn_of_call(wire::Life from, ByteSpan letter);
    void deliver_call(wire::Life from, ByteSpan letter);
    bool catch_up(wire::Life member);
    bool has_local_work() const;
    void deliver_local();

    std::set<wire::Life> owed_;    ///< Members that may be owed a control,
    std::set<wire::Life> refused_; ///< and those whose connection had no room for one.
    Time retry_at_ = never;
    Rests rests_;
    wire::Publication in_hand_; ///< As `turn_of` read it, for the `deliver` that follows.
    bool has_in_hand_ = false;
};

} // namespace taut::detail::messaging
