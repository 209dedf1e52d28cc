#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "taut/capacity.h"
#include "taut/transport.h"

namespace taut {

/// What one direction of a link does to datagrams. The default is a perfect, instant link.
/// Probabilities are 0 to 1, times 0 to 24 hours, and sizes count UDP payload.
struct Impairments {
    double loss = 0.0;
    Duration delay{};
    Duration jitter{};    ///< Uniform in ± this, so it reorders. The total delay stops at zero.
    double dup = 0.0;     ///< The copy draws a delay of its own.
    double corrupt = 0.0; ///< Flips one bit.

    /// If positive, `loss` comes as outages of this mean length, at the same average.
    Duration fade{};

    double reorder = 0.0; ///< The share of datagrams that are held back by `reorder_delay`.
    Duration reorder_delay = std::chrono::milliseconds(10);

    std::optional<std::uint64_t> rate = std::nullopt; ///< Bits per second, at least 1.
    std::size_t queue = std::size_t{64} * 1024;       ///< Bytes that may wait for `rate`.
    std::optional<std::size_t> mtu = std::nullopt;    ///< Longer datagrams vanish.

    /// Bytes added to each datagram for `rate` and `queue`, up to 65,535: 28 for IPv4 and UDP.
    std::size_t overhead = 0;

    /// Links with the same number, other than 0, share one queue, transmitter and policer,
    /// whichever way they go. Each datagram takes the time that its own link's `rate` gives.
    std::uint32_t bottleneck = 0;

    /// Nothing leaves for the last `pause` of each `pause_every`: datagrams wait in the queue.
    Duration pause{};
    Duration pause_every = std::chrono::seconds(1);

    bool keep_order = false; ///< `jitter` lets no datagram overtake, as on a radio.

    /// A token bucket before the queue: it drops what exceeds this many bits per second.
    std::optional<std::uint64_t> police_rate = std::nullopt;
    std::size_t police_burst = std::size_t{16} * 1024; ///< The bucket's bytes.
};

enum class NatKind : std::uint8_t {
    FullCone,       ///< One outside port for an endpoint, open to anybody.
    PortRestricted, ///< One outside port, open to the addresses and ports that it has sent to.
    Symmetric,      ///< Another outside port for each destination, open only to that.
};

/// Endpoints whose `outside` has the same IP address are behind the same NAT.
struct Nat {
    NatKind kind = NatKind::PortRestricted;
    Endpoint outside{};                          ///< Ports are handed out in order, from this one.
    Duration timeout = std::chrono::seconds(30); ///< Only what goes out keeps a mapping open.
};

/// Names a datagram. Its fate depends only on this and the seed (and on the queue, under a `rate`).
struct DatagramId {
    Endpoint from; ///< This and `to` are as given to `endpoint`, whatever NAT or move follows.
    Endpoint to;
    Time sent{};
    std::uint32_t index = 0; ///< Counts this link's datagrams within the instant `sent`.

    friend auto operator<=>(const DatagramId&, const DatagramId&) = default;
};

enum class Fate : std::uint8_t {
    InFlight,    ///< Sent. One more event follows, when the flight ends.
    Arrived,     ///< Waiting for the destination's `recv`.
    Lost,        ///< To `loss`.
    Faded,       ///< To `loss`, in an outage.
    TooBig,      ///< Longer than `mtu`.
    QueueFull,   ///< No room in `queue`.
    Partitioned, ///< Sent across a partition.
    Dropped,     ///< By `SimNet::drop` or the filter.
    Overflowed,  ///< The destination's receive queue was full.
    Unreachable, ///< No `endpoint` has that address, or its NAT keeps the datagram out.
    Policed,     ///< Over `police_rate`.
};

struct DatagramEvent {
    DatagramId id;
    Fate fate = Fate::InFlight;
    Time arrival{}; ///< When it arrives, or would have.
    ByteSpan bytes; ///< As sent, until `Arrived` shows any damage. Lasts for the call.
    bool corrupted = false;
    bool duplicate = false; ///< The link's extra copy, which shares its original's id.
    Duration queued{};      ///< Its wait in the link's queue, without its own sending time.
    Endpoint source{};      ///< The address that the receiver sees.
    Endpoint target{};      ///< The address that it was sent to.
};

struct SimStats {
    std::uint64_t datagrams = 0; ///< Offered to the network.
    std::uint64_t bytes = 0;     ///< Their UDP payload.
    std::uint64_t arrived = 0;   ///< This and `lost` include the links' extra copies.
    std::uint64_t lost = 0;      ///< For any reason.
    std::uint64_t duplicated = 0;
    std::uint64_t corrupted = 0;
};

/// A seeded network on a virtual clock that starts at zero. The same seed and calls give the same
/// run on every platform. Bad arguments throw `std::invalid_argument`. Not thread-safe.
class SimNet {
public:
    /// `impairments` apply to each direction of every link that has none of its own.
    explicit SimNet(std::uint64_t seed, const Impairments& impairments = {});
    SimNet(SimNet&& other) noexcept;
    SimNet& operator=(SimNet&& other) noexcept;
    ~SimNet();

    /// The transport at `address`, made on first use. It lasts as long as the network.
    UdpTransport& endpoint(const Endpoint& address);

    Time now() const;

    /// Moves the clock, and with it datagrams into receive queues. Steps nobody.
    void advance(Duration duration);

    /// Jumps from event to event, stepping each actor when its deadline comes or a datagram
    /// reaches its transport; ties go in list order. Gives true as soon as `done` does, which is
    /// asked at the start and after each instant; else gives false with the clock at `end`.
    /// Actors must outlive the call, and their handlers must not move the clock.
    bool run_until(const std::vector<Steppable*>& actors, Time end,
                   const std::function<bool()>& done = {});
    bool run_for(const std::vector<Steppable*>& actors, Duration duration,
                 const std::function<bool()>& done = {});

    /// Has the run in progress step the actors at `address` now. Needed only with more than 16
    /// actors, when one's handler gives work to another: fewer are all asked after every step.
    void wake(const Endpoint& address);

    /// For a loop of your own: when the next datagram in flight arrives, and the endpoints that
    /// have had an arrival since the last call (the view lasts until the next).
    std::optional<Time> next_arrival() const { return detail::unless_never(arrival()); }
    std::span<const Endpoint> take_ready();

    /// These change what happens to datagrams sent from now on.
    void set_default(const Impairments& impairments);
    void set_link(const Endpoint& from, const Endpoint& to, const Impairments& impairments);
    void reset_link(const Endpoint& from, const Endpoint& to); ///< Back to the default.
    void partition(const std::vector<Endpoint>& side); ///< Cuts `side` off from all the others.
    void heal();                                       ///< Ends every partition.

    /// Has the links with this `Impairments::bottleneck` follow `capacity`; `{}` ends that.
    void set_capacity(std::uint32_t bottleneck, Capacity capacity);

    /// Puts `endpoint` behind a NAT, or with `std::nullopt` takes it out. Its mappings are gone.
    void set_nat(const Endpoint& endpoint, const std::optional<Nat>& nat);

    /// Its NAT forgets the mappings of `endpoint`, whose next datagram gets a new outside port.
    void rebind(const Endpoint& endpoint);

    /// Gives `endpoint` a free address, and does not tell it: `local_endpoint`, and every call
    /// here, go on naming it as before.
    void move(const Endpoint& endpoint, const Endpoint& address);

    /// The most datagrams that wait for `recv` at `address`; 65,536 unless set.
    void set_receive_queue(const Endpoint& address, std::size_t datagrams);

    /// Discards what waits for `recv` at `address`, as a crash does.
    void clear_receive_queue(const Endpoint& address);

    /// Reports each datagram when it is sent and, if it got under way, when its flight ends.
    void tap(std::function<void(const DatagramEvent&)> handler);

    /// Drops one datagram, in flight or yet to be sent. No other datagram's draws change.
    void drop(const DatagramId& id);

    /// Drops every datagram for which `filter` gives true as it is sent.
    void drop_if(std::function<bool(const DatagramId&, ByteSpan)> filter);

    SimStats stats() const;

private:
    Time arrival() const;

    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace taut
