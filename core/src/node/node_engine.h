#pragma once

#include <deque>

#include "node/engine.h"
#include "node/messaging_service.h"
#include "routing/relay.h"
#include "routing/router.h"

namespace taut::detail {

/// The engine of a `Node`: membership, the services, and a link for each member spoken to.
///
/// node_engine.cpp has the commands and timers, node_receive.cpp and node_transmit.cpp the
/// datagrams, and node_notifications.cpp what the application is told.
class NodeEngine final : public Engine, public ServiceHost {
public:
    /// `bound` is the transport's address.
    NodeEngine(Setup setup, NodeConfig config, const Endpoint& bound);

    membership::Swim& swim() override { return swim_; }
    const membership::Swim& swim() const { return swim_; }

    /// `member` is an entry of the table, or null.
    SendResult send(const membership::Entry* member, Class cls, ByteSpan payload,
                    const SendOptions& options, Time expires);
    void send_to_service(wire::Life member, ByteSpan payload) override;

    /// Takes a message from a channel that is not the application's.
    void handle_service_message(wire::Life from, const Message& message, const UdpTransport& clock);

    /// Null until one is attached.
    MessagingService* messaging() const { return messaging_.get(); }
    void attach(std::unique_ptr<MessagingService> service) { messaging_ = std::move(service); }

    // For that service.
    Links& links() { return links_; }
    BlockPool& pool() { return context_.pool; }
    MessageId next_message_id() { return context_.next_message_id(); }
    bool running() const { return swim_.presence().is(membership::Stage::Running); }
    Link& link_to(const Member& member);

    void set_max_total_rate(Time now, std::optional<std::uint64_t> rate);
    void leave(Time now);
    void abort();

    NodeState state() const;
    NodeStats stats() const;
    Stats stats(Time now, const membership::Entry& entry) const;
    MemberRoute route_to(const membership::Entry& entry) const;

    /// `life` must have a link.
    const Member& member(wire::Life life) const;

    void handle_timeout(Time now) override;
    std::optional<Notification> poll_notification(Time now) override;
    void end_turn() override { links_.interrupt_pass(); }
    bool has_work() const override;
    Time deadline() const override;
    bool has_room_for_notifications() const override;
    void wake() override;

private:
    struct Rejections {
        std::uint64_t packets_foreign = 0;
        std::uint64_t packets_rejected = 0;
        std::uint64_t packets_plaintext = 0;
        std::uint64_t packets_other_version = 0;
    };

    Next on_datagram(Time now, Incoming& incoming) override;
    std::optional<Draft> write_next(Time now, std::span<std::byte> body) override;
    std::optional<Draft> write_answer(Time now, Incoming& incoming,
                                      std::span<std::byte> body) override;
    void on_settings_changed(const CapChange& cap) override;
    void on_transmit(Time now, std::size_t size) override { uplink_.on_datagram(now, size); }
    void count_rejected(RejectReason reason) override { count_in(rejections_, reason); }

    bool draining() const { return swim_.presence().is(membership::Stage::Draining); }
    bool drained() const { return draining() && links_.size() == 0; }
    std::optional<ByteSpan> authenticate_routing(ByteSpan body);
    bool unwrap(Time now, Incoming& incoming);
    Next on_connection_packet(Time now, Incoming& incoming);
    void on_accepted(Time now, Link& link, const wire::Header& header, const Incoming& incoming);
    Link* link_for(const wire::Header& header, const Endpoint& source);
    void end_link(wire::Life member_life);

    template <typename Write>
    std::optional<Draft> write_through(const wire::Via& via, wire::Life to,
                                       std::span<std::byte> body, Write write);
    std::optional<Draft> write_gossip(std::span<std::byte> body);
    std::optional<Draft> write_link(Time now, Link& link, std::span<std::byte> body);
    std::optional<Draft> write_relayed(Time now, std::span<std::byte> body);
    void send_copies(Time now, ByteSpan packet) override;
    void apply_route_changes(Time now);
    bool feed(Time now, Link& link);
    Link* next_to_transmit(Time now);
    void rest(Time now, Link& link);

    std::optional<Notification> take_notice(Time now);
    std::optional<Notification> poll_link(Time now, Link& link);
    bool owes_last_writable(const Link& link) const;
    void on_member_changed();
    void on_forgotten(Time now, wire::Life life);

    membership::Swim swim_;
    Uplink uplink_;
    Uplink::Share relay_share_{uplink_, 0}; ///< It takes turns as one more member would.
    routing::Relay relay_;
    routing::Router router_;
    Links links_;
    Link* answering_ = nullptr; ///< Of the datagram in hand.
    Link* copying_ = nullptr;   ///< Of the draft in hand.
    bool holds_copy_ = false;   ///< That datagram is one from a second path.
    std::vector<std::unique_ptr<Service>> services_;
    std::unique_ptr<MessagingService> messaging_;
    std::deque<wire::Life> lingering_; ///< Forgotten members that still have a link, oldest first.
    Member changed_;                   ///< What the last `MemberChanged` points to.
    Rejections rejections_;
};

} // namespace taut::detail
