#pragma once

#include <set>

#include "node/node_engine.h"
#include "services/messaging/in_flight.h"
#include "services/messaging/patterns.h"
#include "services/messaging/room.h"
#include "services/messaging/scheduler.h"

namespace taut::detail::messaging {

/// What outlets report. None of these calls a handler.
class OutletOwner {
public:
    /// A parcel was given up in its queue.
    virtual void on_dropped(const Member& member, Receipt receipt) = 0;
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
        if (scratch.size() < messaging_overhead + payload.size()) {
            scratch.resize(messaging_overhead + payload.size());
        }
        return wire::Writer(scratch);
    }
};

/// All that topics and requests have for one member: a queue for each flow, and what the
/// connection has taken from them. The node's outlet to itself has no link.
///
/// outlet.cpp has the queues, and outlet_sending.cpp what passes to and from the connection.
class Outlet final : private Scheduler::Channels {
public:
    Outlet(Depot& depot, Link* link);
    Outlet(const Outlet&) = delete;
    Outlet& operator=(const Outlet&) = delete;
    ~Outlet();

    const Member& member() const { return member_; }
    Link* link() const { return link_; }
    bool is_closing() const {
        return link_ != nullptr && link_->peer.state() >= SessionState::Closing;
    }

    /// A topic's flow lasts until it is erased, and a service's while it has parcels.
    Flow& flow(FlowId id, std::string_view topic = {});
    Flow* find(FlowId id);
    void erase(FlowId id);

    /// False if there is no room. `on_room` then follows when there is.
    bool offer(Flow& flow, Parcel& parcel);

    /// Whether a service's flow would take a short answer, and whether any answer is still taken.
    bool has_room_for_call(FlowId id) const;
    bool has_reserve_for_calls() const { return calls_.has_reserve(); }

    /// For what is bounded by other means.
    void push(Flow& flow, Parcel& parcel);

    /// True if a parcel with that key was still here.
    bool withdraw(FlowId id, std::uint64_t key);
    void drop_queued();

    /// Empties the queue of each topic that the member no longer wants.
    void drop_unwanted(const Patterns& wanted);

    /// The link is not to close before the next `feed`.
    void hold_open();

    bool feed();

    /// Empty if that message was not one of these.
    std::optional<Receipt> take_outcome(MessageId id, Outcome outcome);
    void on_alarm(FlowId id);
    void describe(Stats& stats) const;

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
    std::uint64_t backlog(std::size_t slot) const override;
    bool has_started(const Flow& flow, std::size_t slot) const override;
    std::optional<FlowId> oldest_in(std::size_t slot) const override;
    Scheduler::Batch send_batch(Flow& flow, std::size_t slot, std::size_t enough,
                                std::size_t heaviest) override;
    void on_idle(Flow& flow) override;

    Room& room_of(const Flow& flow) { return flow.is_topic() ? topics_ : calls_; }
    void announce_room();
    void pop(Flow& flow);
    void drop_first(Flow& flow);
    void drop_all(Flow& flow);
    void report_dropped(Receipt receipt);
    void schedule(Flow& flow);
    ByteSpan letter_of(const Flow& flow, const Parcel& parcel, std::uint64_t floor);

    /// Gives the bytes that this added to the backlog: none if the channel has no room.
    std::size_t send_first(Flow& flow, std::size_t slot);
    void note_in_flight(Flow& flow, std::size_t slot, MessageId id, bool passes_open);
    void rank(const Parcel& parcel, std::size_t slot);
    void raise_floor(Flow& flow);
    void set_alarm(Flow& flow);
    void clear_alarm(Flow& flow);

    Depot& depot_;
    Link* link_;
    const Member& member_;
    PooledMap<FlowId, Flow> flows_;
    Scheduler scheduler_;
    Ring<Flow*> local_;
    std::array<InFlight, wire::service_channel_count> in_flight_;
    std::array<std::uint8_t, 3> light_priority_{}; ///< Of the shared channel, by class.
    Room topics_;
    Room calls_;
    std::uint64_t never_sent_ = 0; ///< Parcels that the connection has not seen: queued, or shed.
    std::uint64_t shed_ = 0;
    std::uint64_t shed_with_outcome_ = 0;
    std::size_t open_orders_ = 0; ///< Flows whose order has open messages.
    std::set<FlowId> owed_floors_;
    std::map<FlowId, std::size_t> refused_; ///< With the charge that was refused.
    bool has_freed_room_ = false;
};

} // namespace taut::detail::messaging
