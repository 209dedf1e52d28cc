#pragma once

#include <deque>
#include <set>

#include "node/node_engine.h"
#include "services/messaging/scheduler.h"

namespace taut::detail::messaging {

/// What outlets report. None of these calls a handler.
class OutletOwner {
public:
    virtual void on_settled(const Member& member, Receipt receipt, Outcome outcome) = 0;
    virtual void on_room(const Member& member) = 0;

    /// A control is due to that member.
    virtual void owe(wire::Life member) = 0;

protected:
    ~OutletOwner() = default;
};

/// What all the outlets of a node share.
struct Depot {
    NodeEngine& engine;
    const UdpTransport& clock;
    OutletOwner& owner;
    Time now{}; ///< As last seen.

    /// A member that this node has forgotten may remember its order, which must not start again.
    std::uint64_t first_sequence = 0;
    std::set<std::tuple<Time, wire::Life, FlowId>> alarms{};
    std::vector<std::byte> scratch{};

    /// For one letter, which lasts until the next.
    wire::Writer writer_for(ByteSpan payload) {
        scratch.resize(std::max(scratch.size(), messaging_overhead + payload.size()));
        return wire::Writer(scratch);
    }
};

/// All that topics and requests have for one member: a queue for each flow, and what the
/// connection has taken from them. The node's outlet to itself has no link.
class Outlet final : private Scheduler::Channels {
public:
    Outlet(Depot& depot, Link* link);
    Outlet(const Outlet&) = delete;
    Outlet& operator=(const Outlet&) = delete;
    ~Outlet();

    const Member& member() const { return member_; }
    Link* link() const { return link_; }

    /// A topic's flow lasts until it is erased, and a service's while it has parcels.
    Flow& flow(FlowId id, std::string_view topic = {});
    Flow* find(FlowId id);
    void erase(FlowId id);

    /// False if there is no room. `on_room` then follows when there is.
    bool offer(Flow& flow, const Parcel& parcel);

    /// For what is bounded by other means.
    void push(Flow& flow, Parcel parcel);

    /// True if a parcel with that key was still here.
    bool withdraw(FlowId id, std::uint64_t key);
    void drop_queued();

    bool feed();
    bool take_outcome(MessageId id, Outcome outcome);
    void on_alarm(FlowId id);

    /// The member may have lost what it was told of names and floors.
    void doubt_names();
    void doubt_floors();

    /// False if that must be tried again.
    bool send_control(const wire::Control& control);
    bool send_floors();

    /// The node's own next letter, for the outlet without a link.
    struct Local {
        Class cls = Class::Unreliable;
        std::vector<std::byte> letter;
        Receipt receipt;
        Time expires = never;
    };
    bool has_local() const { return !local_.empty(); }
    std::optional<Local> take_local();

private:
    struct InFlight {
        MessageId id = 0;
        Receipt receipt;
        Flow* flow = nullptr; ///< Of a topic.
        std::optional<std::uint64_t> sequence;
    };

    std::uint64_t backlog(std::size_t slot) const override;
    bool has_started(const Flow& flow, std::size_t slot) const override;
    std::optional<std::size_t> send_first(Flow& flow, std::size_t slot) override;
    void on_idle(Flow& flow) override;

    std::size_t queue_limit() const;
    bool has_room(const Flow& flow, std::size_t charge) const;
    void announce_room();
    Parcel pop(Flow& flow);
    void drop_first(Flow& flow);
    void settle(Receipt receipt, Outcome outcome);
    void schedule(Flow& flow);
    ByteSpan letter_of(const Flow& flow, const Parcel& parcel);
    void rank(wire::Lane lane, std::size_t slot, std::uint8_t channel);
    void raise_floor(Flow& flow);
    void set_alarm(Flow& flow);
    void clear_alarm(Flow& flow);

    Depot& depot_;
    Link* link_;
    const Member& member_;
    PooledMap<FlowId, Flow> flows_;
    Scheduler scheduler_;
    Ring<Flow*> local_;
    std::array<std::deque<InFlight>, wire::service_channel_count> in_flight_; ///< By rising id.
    std::array<std::uint8_t, 3> light_priority_{}; ///< Of the shared channel, by class.
    std::size_t charged_ = 0;
    std::size_t open_orders_ = 0; ///< Flows whose order has open messages.
    std::set<FlowId> owed_floors_;
    std::map<FlowId, std::size_t> refused_; ///< With the charge that was refused.
    bool has_freed_room_ = false;
};

} // namespace taut::detail::messaging
