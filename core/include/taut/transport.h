#pragma once

#include <optional>

#include "taut/endpoint.h"
#include "taut/types.h"

namespace taut {

namespace detail {
class TransportLease;
} // namespace detail

struct Datagram {
    Endpoint peer; ///< The destination when sending, the source when receiving.
    ByteSpan bytes;

    /// For a socket with several addresses: the one that was reached, or the one to send from. Its
    /// port means nothing, and a wildcard leaves the choice to the transport.
    Endpoint local{};

    /// When receiving: at least this long ago it had arrived. A `ttl` counts the wait.
    Duration waited{};
};

/// What a transport's datagrams cross.
enum class Medium : std::uint8_t {
    Memory, ///< Nothing that others can reach, as in a simulation. Any address is valid.
    Open,   ///< A real network, in the clear: see `Config::allow_plaintext`.
    Sealed, ///< A real network, encrypted and authenticated.
};

/// All that the protocol knows of the outside world: datagrams, time and randomness.
/// It has one reader at a time, a `Session` or a `Node`, and must outlive that reader.
class UdpTransport {
public:
    UdpTransport() = default;
    UdpTransport(const UdpTransport&) = delete;
    UdpTransport& operator=(const UdpTransport&) = delete;
    virtual ~UdpTransport() = default;

    /// Takes datagrams from the front of `batch`, without blocking, and gives their count. The
    /// caller offers the rest again shortly, so a short count means "full for now". A datagram
    /// that cannot reach its destination counts as taken, or it would hold up other peers.
    virtual std::size_t send(std::span<const Datagram> batch) = 0;

    /// Fills the front of `batch`, without blocking, and gives the count: 0 when nothing waits.
    /// The bytes belong to the transport and last until the next `recv`. Call it until it gives 0
    /// before waiting on `fd`, which does not show datagrams that the transport has already read.
    virtual std::size_t recv(std::span<Datagram> batch) = 0;

    /// A monotonic clock.
    virtual Time now() const = 0;

    /// 64 random bits. The sequence must not repeat when a program restarts.
    virtual std::uint64_t random() = 0;

    /// The largest UDP payload that this transport carries.
    virtual std::size_t max_datagram() const = 0;

    virtual Endpoint local_endpoint() const = 0;

    /// A descriptor that is readable when `recv` has something, or -1 where there is none.
    virtual int fd() const { return -1; }

    /// Unless overridden, `Open` if `fd` is an IP socket, and otherwise `Memory`. A transport that
    /// wraps another should forward this and `overhead`.
    virtual Medium medium() const;

    /// The bytes that this transport adds to each datagram, which `Config::max_rate` counts.
    virtual std::size_t overhead() const { return 0; }

private:
    friend class detail::TransportLease;

    bool has_reader_ = false;
};

namespace detail {

/// Holds a transport's one place for a reader.
class TransportLease {
public:
    /// Throws `std::logic_error` if the place is taken.
    explicit TransportLease(UdpTransport& transport);
    TransportLease(const TransportLease&) = delete;
    TransportLease& operator=(const TransportLease&) = delete;
    ~TransportLease() { transport_.has_reader_ = false; }

private:
    UdpTransport& transport_;
};

} // namespace detail

/// What an event loop needs of a `Session` or a `Node`.
class Steppable {
public:
    virtual ~Steppable() = default;

    /// Reads datagrams, fires timers and transmits. One call does a bounded amount of work.
    virtual void step() = 0;

    /// When to call `step` if no datagram comes first, on the transport's clock. It is at or
    /// before `now()` when work is waiting, and empty when there is nothing to wake for.
    virtual std::optional<Time> next_deadline() const = 0;

    virtual UdpTransport& transport() const = 0;

protected:
    Steppable() = default;
    Steppable(const Steppable&) = default;
    Steppable& operator=(const Steppable&) = default;
};

} // namespace taut
