#pragma once

#include <functional>
#include <memory>

#include "taut/config.h"
#include "taut/message.h"
#include "taut/observer.h"
#include "taut/stats.h"
#include "taut/transport.h"

namespace taut {

enum class SessionState : std::uint8_t {
    Idle,       ///< No connection and nothing to send.
    Connecting, ///< Messages wait for the handshake.
    Connected,
    Closing, ///< `close` was called, and messages or the goodbye are still under way.
    Closed,  ///< For good: every outcome has been reported.
};

/// Messages to and from one peer. It connects on the first `send` of either side; destroying it
/// and making another is a restart. Not thread-safe.
///
/// Handlers run only inside `poll`, `tick` and `step`, and never nest. Inside one, the driving
/// calls do nothing and the rest work, except that the session must not be destroyed. A handler's
/// exception leaves through the driving call, and the session carries on from there.
class Session final : public Steppable {
public:
    /// Throws `std::invalid_argument` for a bad setting or a peer that `Config::allow_plaintext`
    /// rules out, and `std::logic_error` if the transport already has a reader.
    Session(UdpTransport& transport, Endpoint peer, const Config& config = {});
    Session(Session&& other) noexcept;
    Session& operator=(Session&& other) noexcept;
    ~Session() override;

    /// Copies the message into the queue. The next driving call transmits it.
    SendResult send(Class cls, ByteSpan payload, const SendOptions& options = {});

    /// Until there is a handler, messages wait as if the session were paused.
    void on_message(std::function<void(const Message&)> handler);
    void on_message(std::function<void(Class, ByteSpan)> handler);

    /// Called once for each accepted reliable message.
    void on_outcome(std::function<void(MessageId, Outcome)> handler);

    /// Called after a `WouldBlock`, once the refused channel has room again.
    void on_writable(std::function<void()> handler);

    void on_peer(std::function<void(PeerEvent)> handler);

    void observe(Observer observer);

    /// These change `Config::max_rate` and one of `Config::priorities`, for queued messages too. A
    /// bad value throws `std::invalid_argument`, and changes nothing.
    void set_max_rate(std::optional<std::uint64_t> bits_per_second);
    void set_priority(unsigned channel, unsigned priority);

    /// Stops deliveries. Messages wait in the receive buffer, and then the peer waits.
    void pause();
    void resume();

    void poll();          ///< Reads datagrams, then transmits.
    void tick();          ///< Fires timers, then transmits.
    void step() override; ///< Both.
    void flush();         ///< Only transmits.
    std::optional<Time> next_deadline() const override { return detail::unless_never(deadline()); }

    /// Refuses new messages, lets both sides' accepted ones finish, then says goodbye. Keep
    /// driving the session until its state is `Closed`.
    void close();

    /// Closes without waiting, and tells the peer nothing: its own messages end in a timeout. The
    /// next `step` reports the remaining outcomes.
    void abort();

    SessionState state() const;
    Stats stats() const;

    /// The address given at first, until the peer has moved.
    const Endpoint& peer() const;
    UdpTransport& transport() const override;

private:
    Time deadline() const;

    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace taut
