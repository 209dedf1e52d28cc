#pragma once

#include "packets.h"
#include "taut/node.h"
#include "taut/sim_net.h"
#include "watched_transport.h"

namespace taut::bounds {

using namespace std::chrono_literals;

/// One real node on an instant network, for puppets to talk to.
struct Stage {
    static constexpr Endpoint address{0x0a000001, 7000};

    explicit Stage(const SwimConfig& swim = {}, const Config& session = {});

    void run_for(Duration duration) { net.run_for({&node}, duration); }

    SimNet net{1};
    WatchedTransport transport{net.endpoint(address)};
    Node node;
};

/// With these, a puppet stays a member without answering probes.
inline constexpr SwimConfig no_probing{.probe_interval = 24h, .probe_timeout = 24h};

/// A stranger or a member whose every packet is written by the test, so it may break any rule.
class Puppet {
public:
    /// `number` is positive, and gives it its name, life and address.
    Puppet(Stage& stage, std::uint32_t number);

    /// Each of these sends one datagram, for the node's next step to read.
    void send(ByteSpan datagram);
    void gossip(GossipKind kind, std::vector<membership::Record> records = {});
    void send_frames(ByteSpan frames);

    /// Takes all that has come from the node.
    std::vector<Bytes> receive();

    /// The two handshakes, which step the node.
    void join();
    void connect();

    /// Acks every numbered packet that has come, from `first` on.
    void acknowledge(std::uint64_t first = 0, std::uint64_t delay_us = 0);

    const std::string name;
    const wire::Life life;
    const Endpoint address;

    /// The round trip that `connect` makes the node measure.
    Duration claimed_rtt{};

private:
    Stage& stage_;
    UdpTransport& transport_;
    membership::Stamp stamp_ = 0;
    std::uint32_t cookie_ = 0;
    wire::Token token_ = 0;
    std::uint64_t next_number_ = 0;
};

} // namespace taut::bounds
