#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "taut/config.h"
#include "taut/member.h"
#include "taut/membership_observer.h"
#include "taut/message.h"
#include "taut/observer.h"
#include "taut/requests.h"
#include "taut/stats.h"
#include "taut/swim_config.h"
#include "taut/topics.h"
#include "taut/transport.h"

namespace taut {

/// How a node carries datagrams between members that cannot reach each other.
struct RelayConfig {
    /// False declines the role. The node still uses other members as its own relays.
    bool enabled = true;

    /// A cap on what it forwards, in bits of UDP payload per second, at least 1,000.
    std::optional<std::uint64_t> max_rate = std::nullopt;

    /// Bytes that may wait behind the node's own traffic and the cap, 2,048 to 1 GiB.
    std::size_t queue = std::size_t{256} * 1024;
};

struct NodeConfig {
    /// Unique in the cluster, 1 to `max_name_size` bytes.
    std::string name{};

    /// Anything that the others should know, up to `max_metadata_size` bytes.
    std::string metadata{};

    /// For the connection to each member. `max_datagram` must be at least 900, to hold a record.
    Config session{};

    SwimConfig swim{};

    /// The address that the others should use, where it is not the one bound. A node bound to a
    /// wildcard needs none: it is known by the address that its datagrams come from.
    std::optional<Endpoint> advertise = std::nullopt;

    RelayConfig relay{};

    /// A cap on all that the node sends, in bits of UDP payload per second, at least 1,000. Gossip
    /// counts but never waits, and members share the rest evenly.
    std::optional<std::uint64_t> max_total_rate = std::nullopt;
};

/// How this node's datagrams reach a member. The way back is the member's own choice.
struct MemberRoute {
    /// The members that relay them, in order. Empty if they go directly.
    std::vector<std::string> via{};

    /// Members that each carry a copy as well, against fades: see `Config::redundancy`.
    std::vector<std::string> copies_via{};
};

enum class NodeState : std::uint8_t {
    Running,
    Leaving,   ///< `leave` was called, and messages or the farewell are still under way.
    Left,      ///< For good: every outcome has been reported.
    NameTaken, ///< Likewise, because another live node has the name.
};

enum class JoinResult : std::uint8_t {
    Joined,   ///< `members()` now holds the cluster.
    NoAnswer, ///< `join_timeout` passed. The node keeps trying, so `Joined` may follow.
};

/// Two live nodes have one name. The one that the cluster holds keeps it.
struct NameConflict {
    Endpoint rival;
    bool yielded = false; ///< This node gave way, and has stopped.
};

/// One member's share of a `broadcast`.
struct BroadcastResult {
    std::string member;
    SendResult result;
};

/// Counters for the node as a whole. Bytes are UDP payload.
struct NodeStats {
    std::uint64_t gossip_sent = 0; ///< Datagrams.
    std::uint64_t gossip_bytes_sent = 0;
    std::uint64_t gossip_received = 0;
    std::uint64_t probes = 0;
    std::uint64_t probes_failed = 0;
    std::uint64_t refutations = 0;      ///< Accusations against this node that it answered.
    std::uint64_t state_exchanges = 0;  ///< Tables merged.
    std::uint64_t members_refused = 0;  ///< Records turned away at `max_members`.
    std::uint64_t packets_foreign = 0;  ///< Damaged, malformed, or of another cluster.
    std::uint64_t packets_rejected = 0; ///< Repeated, from a stranger, or for another life.
    std::uint64_t connections = 0;      ///< Held now.

    /// Pings from an unknown life or for another: handshakes begun, of which nothing is stored.
    std::uint64_t strangers_challenged = 0;

    /// Of the rejected, unsealed ones from another machine: see `Config::allow_plaintext`.
    std::uint64_t packets_plaintext = 0;

    /// Of the foreign, those from a release with another wire version: upgrade every end together.
    std::uint64_t packets_other_version = 0;

    std::uint64_t packets_relayed = 0; ///< Forwarded for other members.
    std::uint64_t bytes_relayed = 0;
    std::uint64_t relay_dropped = 0; ///< Not forwarded: no room, too late, or the role is declined.
    std::uint64_t route_changes = 0;
    std::uint64_t routing_sent = 0; ///< Datagrams that look for routes, measure them, or answer.
    std::uint64_t routing_bytes_sent = 0;
};

/// One member of a mesh, on one socket: it knows who else is there, and sends to them by name on
/// connections made on demand. Destroying it and making another is a restart. Not thread-safe.
///
/// Handlers follow the rules of `Session`. A `Member` given to one lasts for the call.
class Node final : public Steppable {
public:
    /// Throws `std::invalid_argument` for a bad setting, and `std::logic_error` if the transport
    /// already has a reader.
    Node(UdpTransport& transport, NodeConfig config);
    Node(Node&& other) noexcept;
    Node& operator=(Node&& other) noexcept;
    ~Node() override;

    /// Dials the introducers until one answers, and later whenever one is not a live member. The
    /// list replaces any earlier one, and may include this node's own address. Throws
    /// `std::invalid_argument` for one that could never answer: see `Config::allow_plaintext`.
    void join(std::vector<Endpoint> introducers);

    /// Refuses new messages, lets accepted ones finish, then tells the cluster. Keep driving the
    /// node until its state is `Left`.
    void leave();

    /// Stops without a word, as a crash would. The next `step` reports the remaining outcomes.
    void abort();

    /// Throws `std::invalid_argument` if it is longer than `max_metadata_size`.
    void set_metadata(std::string metadata);

    /// These change `Config::max_rate`, which is for each member, `NodeConfig::max_total_rate`, and
    /// one of `Config::priorities`, for queued messages too. A bad value throws
    /// `std::invalid_argument`, and changes nothing.
    void set_max_rate(std::optional<std::uint64_t> bits_per_second);
    void set_max_total_rate(std::optional<std::uint64_t> bits_per_second);
    void set_priority(unsigned channel, unsigned priority);

    /// Every member, self included, in order of name.
    std::vector<Member> members() const;
    std::optional<Member> member(std::string_view name) const;
    const Member& self() const;

    /// Copies the message into the queue for that member's present life. The next driving call
    /// transmits it.
    SendResult send(std::string_view name, Class cls, ByteSpan payload,
                    const SendOptions& options = {});

    /// Sends to every other live member. Each accepts or refuses by itself.
    std::vector<BroadcastResult> broadcast(Class cls, ByteSpan payload,
                                           const SendOptions& options = {});

    /// Queues the message for each member that is known to subscribe, this one included. Class 2
    /// order and keys are the topic's own, and `SendOptions::channel` gives only the priority.
    PublishResult publish(std::string_view topic, Class cls, ByteSpan payload,
                          const SendOptions& options = {});

    /// Forgets the topic's retained value.
    void clear_retained(std::string_view topic);

    /// The members that are live and known to subscribe, in order of name.
    std::vector<std::string> subscribers(std::string_view topic);

    /// Throws `std::invalid_argument` for a bad pattern or no handler, and `std::length_error` past
    /// the limit on subscriptions.
    Subscription subscribe(std::string_view pattern, TopicHandler handler);

    /// Called once for each member that accepted a reliable publication.
    void on_published(std::function<void(MessageId, const Member&, Outcome)> handler);

    /// Answers requests for `name`, which has the form of a topic, or else this throws
    /// `std::invalid_argument`. It replaces any earlier handler, and an empty one ends the service.
    void serve(std::string_view name, RequestHandler handler);

    /// Asks a member, which may be this one. `handler` is called exactly once, by `timeout`, and
    /// never from inside this call. The request and its reply have the priority of `channel`.
    /// Throws `std::length_error` if 1,048,576 are waiting for that.
    RequestId request(std::string_view member, std::string_view name, ByteSpan payload,
                      Duration timeout, ReplyHandler handler, unsigned channel = 0);

    /// Ends a request as `NotRun` or `Unknown`. False if it had ended.
    bool cancel(RequestId request);

    /// Until there is a handler, messages wait as if the node were paused.
    void on_message(std::function<void(const Member&, const Message&)> handler);

    /// For a handler that leaves its message or request for later: when its `ttl` or timeout ends,
    /// by the transport's clock.
    std::optional<Time> expiry_in_hand() const;

    /// Called once for each accepted reliable message.
    void on_outcome(std::function<void(MessageId, Outcome)> handler);

    /// Called after a `WouldBlock`, once that member's refused channel or topic has room again.
    void on_writable(std::function<void(const Member&)> handler);

    /// Called after each change to another member; `Member::change` says which.
    void on_member(std::function<void(const Member&)> handler);

    /// Called when the connection to a member is made, times out or is closed.
    void on_peer(std::function<void(const Member&, PeerEvent)> handler);

    void on_join(std::function<void(JoinResult)> handler);
    void on_conflict(std::function<void(const NameConflict&)> handler);

    /// The events of every connection, told apart by `Event::peer`.
    void observe(Observer observer);
    void observe_membership(MembershipObserver observer,
                            MembershipEvents which = MembershipEvents::All);

    /// Stops deliveries from every member. Membership carries on.
    void pause();
    void resume();

    void poll();          ///< Reads datagrams, then transmits.
    void tick();          ///< Fires timers, then transmits.
    void step() override; ///< Both.
    void flush();         ///< Only transmits.
    std::optional<Time> next_deadline() const override { return detail::unless_never(deadline()); }

    NodeState state() const;
    NodeStats stats() const;

    /// The figures for one other member's present life. While no messages flow, `srtt` and `loss`
    /// come from probes.
    std::optional<Stats> stats(std::string_view name) const;

    /// Empty for this node's own name, and for an unknown one.
    std::optional<MemberRoute> route(std::string_view name) const;

    UdpTransport& transport() const override;

private:
    Time deadline() const;

    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace taut
