#pragma once

#include <functional>
#include <map>
#include <memory>
#include <tuple>

#include "engine/alarms.h"
#include "engine/trace.h"
#include "scenario/scenario.h"
#include "taut/message.h"

namespace taut::lab {

class Conversation;
class Host;
class World;

/// Says which message this is. It fills the first four bytes of the payload.
struct Tag {
    std::uint32_t flow = 0;
    std::uint32_t number = 0;
    bool reply = false;

    void write(std::span<std::byte> payload) const;
    static Tag read(ByteSpan payload);
};

struct Counters {
    std::uint64_t retransmits = 0;
    std::uint64_t spurious = 0;
    std::uint64_t timeouts = 0;
    std::uint64_t repair_packets = 0;

    Counters& operator+=(const Counters& other);
};

/// How fast a stack thinks that it may send.
struct Pace {
    double rate = 0;          ///< Bits per second.
    std::uint64_t window = 0; ///< Bytes.
    Duration srtt{};
};

/// One life of the protocol on a host: a `Session`, a `Node`, the TCP model or a textbook's.
class Stack {
public:
    virtual ~Stack() = default;

    /// Gives false if the message must wait.
    virtual bool send(const Host& peer, Tag tag, const Workload& workload) = 0;

    virtual void step() = 0;
    virtual void flush() = 0;
    virtual std::optional<Time> next_deadline() const = 0;
    virtual Counters counters(const Host& peer) const = 0;
    virtual Pace pace(const Host& peer) const = 0;

    /// Whether enough waits to be sent that the stack will not run dry before its next step.
    virtual bool is_backlogged(const Host& /*peer*/) const { return false; }

    /// From now on, report what the protocol does. That costs time, so it is asked for.
    virtual void watch() {}
};

/// A simulated machine: an address, a stack while it is up, and the applications on top.
class Host {
public:
    using Boot = std::function<std::unique_ptr<Stack>(Host&)>;

    static constexpr std::size_t ip_header_bytes = 20;
    static constexpr std::size_t udp_header_bytes = ip_header_bytes + 8;

    /// `flow` is null in the mesh.
    Host(World& world, std::uint32_t index, const Flow* flow, std::string name, std::uint32_t copy,
         Boot boot);
    Host(const Host&) = delete;
    Host& operator=(const Host&) = delete;

    World& world() const { return world_; }
    std::uint32_t index() const { return index_; }
    const Flow* flow() const { return flow_; }
    const std::string& name() const { return name_; }
    std::string_view network_name() const { return flow_ ? flow_->name : mesh_name; }
    std::uint32_t copy() const { return copy_; }
    const Place& place() const { return place_; }
    const Endpoint& address() const {
        return address_;
    } ///< Its first, by which the network knows it.
    Endpoint present_address() const;
    UdpTransport& transport() const { return transport_; }

    /// The two ends of a flow's connection are made one after the other.
    std::uint32_t other_end() const { return index_ ^ 1; }

    /// What the network adds to each of its datagrams: IP's header and, but for TCP, UDP's.
    std::size_t header_bytes() const { return over_tcp_ ? ip_header_bytes : udp_header_bytes; }
    bool over_tcp() const { return over_tcp_; }

    /// Whether `action` is for every flow, or for one that this host carries.
    bool is_concerned_by(const Action& action) const {
        return !flow_ || action.carrier.value_or(flow_->index) == flow_->index;
    }

    /// Null while the host is down.
    Stack* stack() const { return stack_.get(); }
    bool paused() const { return paused_until_.has_value(); }

    void start();
    void stop();
    void pause(Duration duration);
    void move();

    void step();
    Time next_deadline() const;

    void attach(Conversation& conversation) {
        only_conversation_ = conversations_.empty() ? &conversation : nullptr;
        conversations_.push_back(&conversation);
    }
    const std::vector<Conversation*>& conversations() const { return conversations_; }

    /// The conversation that a message sent or received here belongs to.
    Conversation& conversation(Tag tag) const;

    /// A receiver knows a message that waits only by its sender, channel and sequence number.
    /// Senders leave its tag here, so that the trace can name it.
    std::map<std::tuple<std::uint32_t, std::uint8_t, std::uint64_t>, Tag> expected;

private:
    bool pump();

    World& world_;
    std::uint32_t index_;
    const Flow* flow_;
    bool over_tcp_;
    std::string name_;
    std::uint32_t copy_;
    Place place_;
    Endpoint address_;
    std::uint32_t subnet_ = 0;
    UdpTransport& transport_;
    Boot boot_;
    std::unique_ptr<Stack> stack_;
    std::optional<Time> paused_until_;
    Conversation* only_conversation_ = nullptr; ///< Saves most hosts a look into the list.
    std::vector<Conversation*> conversations_;
};

/// The earlier of two deadlines, where none means never.
inline std::optional<Time> earliest(std::optional<Time> a, std::optional<Time> b) {
    return a && (!b || *a <= *b) ? a : b;
}

} // namespace taut::lab
