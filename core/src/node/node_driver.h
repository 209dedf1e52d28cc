#pragma once

#include "node/driver.h"
#include "node/node_engine.h"

namespace taut::detail {

/// All that is behind a `Node`: its engine and its handlers.
class NodeDriver : public Driver {
public:
    NodeDriver(UdpTransport& transport, NodeConfig config, Settings checked);
    virtual ~NodeDriver() = default;

    NodeEngine engine;
    Handler<MessageId, Outcome> on_outcome;
    Handler<const Member&> on_writable;
    Handler<const Member&> on_member;
    Handler<const Member&, PeerEvent> on_peer;
    Handler<JoinResult> on_join;
    Handler<const NameConflict&> on_conflict;

    void set_message_handler(std::function<void(const Member&, const Message&)> handler);
    void set_membership_observer(MembershipObserver observer, MembershipEvents which);

    // For the `MessagingService`, whose handlers keep the same rules.
    using Driver::is_paused;
    using Driver::may_call;
    using Driver::run;
    using Driver::run_call;

    void note_expiry(Time deadline) final { expiry_in_hand_ = deadline; }
    Time expiry_in_hand() const { return expiry_in_hand_; }

private:
    Turn turn_of(wire::Life from, ByteSpan payload) final;
    bool waits_behind(ByteSpan later, ByteSpan earlier) const final;
    void deliver(wire::Life from, const Message& message) final;
    void notify_all(Time now) final;

    void tell(Outcomes outcomes);
    void tell(const PeerChanged& news) { run(on_peer, *news.member, news.change); }
    void tell(const Writable& news) { run(on_writable, *news.member); }
    void tell(const MemberChanged& news) { run(on_member, *news.member); }
    void tell(JoinResult result) { run(on_join, result); }
    void tell(const NameConflict& conflict) { run(on_conflict, conflict); }

    Handler<const Member&, const Message&> on_message_;
    Handler<const MembershipEvent&> membership_observer_;
    Time expiry_in_hand_ = never;
    bool observer_installed_ = false;
    bool was_cut_short_ = false; ///< The engine's notifications took all the handlers' time.
};

} // namespace taut::detail
