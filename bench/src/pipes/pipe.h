#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "rig/host.h"
#include "taut/config.h"
#include "taut/message.h"
#include "taut/transport.h"
#include "taut/udp.h"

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

    /// The same, for a transport that has classes and options. The others ignore them.
    virtual bool send_as(Class /*cls*/, ByteSpan message, const SendOptions& /*options*/) {
        return send(message);
    }

    /// Reads, calling `on_message` for each whole message, and fires timers.
    virtual void step() = 0;
    virtual void flush() = 0;

    virtual std::optional<Time> next_deadline() const = 0;
    virtual Time now() const { return monotonic_now(); }
    virtual int fd() const = 0;
    virtual bool wants_to_write() const { return false; }

    std::function<void(ByteSpan)> on_message;
};

inline constexpr std::uint16_t mesh_port = 7000;

/// How a member's pipe carries its messages. Zenoh publishes where taut would send.
enum class Manner : std::uint8_t { Send, Publish, Ask, Answer };

/// One member's place in a mesh.
struct MeshRole {
    std::string name;
    std::string peer; ///< The member that its pipe leads to.
    std::vector<Endpoint> introducers;
    std::uint16_t port = mesh_port;
    Manner manner = Manner::Send;
    std::function<void()> on_suspicion = [] {};
};

struct PipePair {
    std::unique_ptr<Pipe> a;
    std::unique_ptr<Pipe> b;
};

struct TautSettings {
    Config config{};
    Class cls = Class::ReliableOrdered;
    bool sealed = false;
    UdpOptions socket{};
    bool always_sends = false; ///< Where others use topics or requests.
};

struct TcpSettings {
    const char* congestion_control = "cubic";
    bool tuned = false;
};

struct ZenohSettings {
    std::optional<std::chrono::milliseconds> lease{}; ///< The silence after which a link is dead.
    bool quic = false;                                ///< In place of TCP.
    bool tuned = false; ///< Express messages, and the kernel's TCP as in `TcpSettings`.
    bool router = true; ///< Otherwise a peer.
};

std::unique_ptr<Pipe> make_taut_pipe(UdpTransport& transport, const Endpoint& peer,
                                     const TautSettings& settings);
PipePair make_taut_pipes(const Host& a, const Host& b, const TautSettings& settings);

/// A `Node`, on every address of its host. It is established once it knows its peer.
std::unique_ptr<Pipe> make_node_pipe(const Host& host, const MeshRole& role,
                                     const TautSettings& settings);

/// A Zenoh session, in a process of its own that ends after `limit`. It connects to each of the
/// introducers, and is established once its peer has subscribed, or serves.
std::unique_ptr<Pipe> make_zenoh_pipe(const Host& host, const MeshRole& role,
                                      const ZenohSettings& settings, Duration limit);

/// The same, but it does `work` of its own, which `taut_zenoh_peer` describes.
std::unique_ptr<Pipe> make_zenoh_worker(const Host& host, const MeshRole& role,
                                        const ZenohSettings& settings, Duration limit,
                                        const std::string& work);

/// Zenoh's TCP takes its settings from the kernel. `route` is in the words of `ip route`.
void prepare_for_zenoh(const Host& host, std::vector<std::string> route,
                       const ZenohSettings& settings);

/// Throws `std::runtime_error` if this build or this system lacks something that it needs.
void require_zenoh(const ZenohSettings& settings);

/// Both ends know `message_size`, so TCP pays nothing for framing.
PipePair make_tcp_pipes(const Host& a, const Host& b, const TcpSettings& settings,
                        std::size_t message_size);

PipePair make_enet_pipes(const Host& a, const Host& b);

} // namespace taut::bench
