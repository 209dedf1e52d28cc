#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "rig/host.h"
#include "taut/config.h"
#include "taut/transport.h"

namespace taut::bench {

/// One end of a connection that carries reliable messages: all that a workload sees of a transport.
class Pipe {
public:
    Pipe() = default;
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    virtual ~Pipe() = default;

    /// Works on the handshake without blocking, and gives true once it is done.
    virtual bool establish() = 0;

    /// Gives false if the transport has no room until a later `step`.
    virtual bool send(ByteSpan message) = 0;

    /// Reads, calling `on_message` for each whole message, and fires timers.
    virtual void step() = 0;
    virtual void flush() = 0;

    virtual std::optional<Time> next_deadline() const = 0;
    virtual Time now() const { return monotonic_now(); }
    virtual int fd() const = 0;
    virtual bool wants_to_write() const { return false; }

    std::function<void(ByteSpan)> on_message;
};

struct PipePair {
    std::unique_ptr<Pipe> a;
    std::unique_ptr<Pipe> b;
};

struct TautSettings {
    Config config{};
    Class cls = Class::ReliableOrdered;
    bool sealed = false; ///< On real sockets only.
};

struct TcpSettings {
    const char* congestion_control = "cubic";
    bool tuned = false;
};

std::unique_ptr<Pipe> make_taut_pipe(UdpTransport& transport, const Endpoint& peer,
                                     const TautSettings& settings);
PipePair make_taut_pipes(const Host& a, const Host& b, const TautSettings& settings);

/// Both ends know `message_size`, so TCP pays nothing for framing.
PipePair make_tcp_pipes(const Host& a, const Host& b, const TcpSettings& settings,
                        std::size_t message_size);

PipePair make_enet_pipes(const Host& a, const Host& b);

} // namespace taut::bench
