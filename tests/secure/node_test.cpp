// A sealed cluster, and somebody without the key who records it.

#include <deque>
#include <map>
#include <set>

#include "recorder.h"
#include "taut/node.h"

namespace taut::test {
namespace {

using namespace std::chrono_literals;

Endpoint address_of(std::size_t host) {
    return {static_cast<std::uint32_t>(0x0a000001 + host), 7000};
}

const Endpoint outsider = address_of(50);

/// A host's socket, which may pass for one bound to `0.0.0.0`.
class Socket final : public UdpTransport {
public:
    explicit Socket(UdpTransport& port) : port_(port) {}

    std::size_t send(std::span<const Datagram> batch) override { return port_.send(batch); }
    std::size_t recv(std::span<Datagram> batch) override { return port_.recv(batch); }
    Time now() const override { return port_.now(); }
    std::uint64_t random() override { return port_.random(); }
    std::size_t max_datagram() const override { return port_.max_datagram(); }
    Endpoint local_endpoint() const override {
        const Endpoint local = port_.local_endpoint();
        return wildcard ? Endpoint(0, local.port()) : local;
    }

    bool wildcard = false;

private:
    UdpTransport& port_;
};

struct Host {
    Host(SimNet& net, std::size_t index, const Key& key)
        : name("member-" + std::to_string(index)), address(address_of(index)),
          socket(net.endpoint(address)), transport(socket, {key}) {}

    std::string name;
    Endpoint address;
    Socket socket;
    SecureTransport transport;
    std::optional<Node> node;
};

/// The parameter is whether the nodes are bound to a wildcard, and so are known only by where
/// their datagrams come from.
class SealedCluster : public testing::TestWithParam<bool> {
protected:
    SealedCluster() {
        for (std::size_t i = 0; i < 4; ++i) {
            start(hosts.emplace_back(net, i, key));
        }
        run(3s);
    }

    void start(Host& host) {
        const NodeConfig config{.name = host.name, .metadata = "rack seventeen"};
        host.node.reset();
        host.socket.wildcard = GetParam();
        Node& node = host.node.emplace(host.transport, config);
        host.socket.wildcard = false; // The node has looked, and SimNet needs the real address.
        node.on_message([this, &host](const Member&, const Message& message) {
            ++heard[text_of(message.payload) + " at " + host.name];
        });
        node.on_member([this, &host](const Member& member) {
            changes.push_back(host.name + " sees " + member.name + " change to state " +
                              std::to_string(static_cast<int>(member.state)) + " at " +
                              member.endpoint.to_string());
        });
        node.join({address_of(0)});
    }

    void run(Duration duration, std::vector<Steppable*> actors = {}) {
        for (Host& host : hosts) {
            if (host.node) {
                actors.push_back(&*host.node);
            }
        }
        net.run_for(actors, duration);
    }

    /// Each node sends one message to every other. Gives the count accepted.
    std::size_t chat(Class cls) {
        std::size_t accepted = 0;
        for (Host& host : hosts) {
            const std::string text = "secret " + std::to_string(++said);
            for (const BroadcastResult& share : host.node->broadcast(cls, bytes_of(text))) {
                accepted += share.result ? 1 : 0;
            }
        }
        return accepted;
    }

    void expect_service() {
        const std::size_t before = heard.size();
        chat(Class::ReliableOrdered);
        run(1s);
        EXPECT_EQ(heard.size() - before, hosts.size() * (hosts.size() - 1));
        EXPECT_TRUE(std::ranges::all_of(heard, [](auto& text) { return text.second == 1; }));
    }

    /// Fills the tape with every kind of packet: traffic, a crash, a leave, and restarts.
    void make_history() {
        for (const Class cls : {Class::Unreliable, Class::ReliableUnordered}) {
            chat(cls);
            run(200ms);
        }
        net.set_link(hosts[1].address, hosts[2].address, {.loss = 1});
        run(4s);
        net.reset_link(hosts[1].address, hosts[2].address);
        hosts[3].node.reset();
        run(15s);
        hosts[2].node->leave();
        run(2s);
        start(hosts[2]);
        start(hosts[3]);
        run(3s);
        chat(Class::ReliableOrdered);
        run(1s);
    }

    /// Plays a recording to every node, its own sender included, from each address that it had and
    /// from another. Gives the replies.
    std::vector<Recording> play_everywhere(const Recording& recording) {
        std::vector<Recording> all;
        for (Host& host : hosts) {
            for (const Endpoint& source : {outsider, recording.to, recording.from}) {
                const auto replies =
                    recorder.replies(recording.bytes, source, host.address, *host.node);
                all.insert(all.end(), replies.begin(), replies.end());
            }
        }
        return all;
    }

    void expect_replays_to_change_nothing(const std::vector<Recording>& recordings) {
        const auto heard_before = heard;
        changes.clear();
        for (const Recording& recording : recordings) {
            for (Host& host : hosts) {
                for (const Endpoint& source : {outsider, recording.to, recording.from}) {
                    recorder.expect_modest(recording, recorder.replies(recording.bytes, source,
                                                                       host.address, *host.node));
                }
            }
            run(5ms);
        }
        run(10s);
        EXPECT_EQ(changes, std::vector<std::string>{});
        EXPECT_TRUE(heard == heard_before);
        expect_service();
    }

    const Key key = counting_key(0);
    SimNet net{1, {.delay = 2ms}};
    Recorder recorder{net, key};
    std::deque<Host> hosts;
    std::map<std::string, int> heard;
    std::vector<std::string> changes;
    int said = 0;
};

INSTANTIATE_TEST_SUITE_P(Bound, SealedCluster, testing::Bool(),
                         [](const auto& is) { return is.param ? "ToAWildcard" : "ToAnAddress"; });

TEST_P(SealedCluster, NothingOnTheWireIsReadable) {
    make_history();
    for (const char* text : {"secret", "member-", "seventeen"}) {
        EXPECT_FALSE(recorder.shows(text)) << text;
    }
    EXPECT_TRUE(std::ranges::any_of(recorder.tape, [&](const Recording& recording) {
        return text_of(recorder.contents(recording)).find("seventeen") != std::string::npos;
    }));
}

TEST_P(SealedCluster, WithoutTheKeyNobodyJoinsOrIsAnswered) {
    SecureTransport other_key(net.endpoint(address_of(8)), {counting_key(1)});
    Node wrong(other_key, {.name = "wrong"});
    Node plain(net.endpoint(address_of(9)), {.name = "plain"});
    wrong.join({hosts[0].address});
    plain.join({hosts[0].address});
    changes.clear();
    run(20s, {&wrong, &plain});

    EXPECT_TRUE(changes.empty());
    EXPECT_EQ(wrong.members().size() + plain.members().size(), 2U);
    for (const Recording& recording : recorder.tape) {
        ASSERT_LT(recording.to, address_of(8));
    }
    const SecureStats stats = hosts[0].transport.stats();
    EXPECT_EQ(stats.last_unknown_key, address_of(8));
    EXPECT_EQ(stats.last_unsealed, address_of(9));
    EXPECT_EQ(hosts[0].node->stats().packets_foreign, stats.unknown_key + stats.unsealed);
}

TEST_P(SealedCluster, AForgeryGetsNoReply) {
    expect_service();
    changes.clear();
    for (const Recording& recording : std::vector(recorder.tape)) {
        for (const Bytes& forgery : forgeries_of(recording, recorder.contents(recording))) {
            ASSERT_TRUE(play_everywhere({recording.from, recording.to, forgery}).empty());
        }
    }
    expect_service();
    EXPECT_TRUE(changes.empty());
}

TEST_P(SealedCluster, ReplaysChangeNothing) {
    make_history();
    std::set<std::string> kinds;
    for (const Recording& recording : recorder.tape) {
        kinds.insert(recorder.kind(recording));
    }
    kinds.erase("Reset"); // It takes a replay to draw one here: see the test of replies.
    EXPECT_EQ(kinds.size(), 13U) << testing::PrintToString(kinds);
    expect_replays_to_change_nothing(std::vector(recorder.tape));
}

TEST_P(SealedCluster, ReplaysOfAJoinThatHasJustEndedChangeNothing) {
    recorder.tape.clear();
    start(hosts[3]);
    run(300ms);
    expect_replays_to_change_nothing(std::vector(recorder.tape));
}

TEST_P(SealedCluster, ReplaysAfterEveryNodeHasRestartedChangeNothing) {
    make_history();
    const auto recordings = recorder.tape;
    for (Host& host : hosts) {
        start(host);
    }
    run(3s);
    expect_replays_to_change_nothing(recordings);
}

TEST_P(SealedCluster, ReplaysDoNotRaiseTheDeadOrThoseWhoLeft) {
    expect_service();
    hosts[2].node->leave();
    run(2s);
    hosts.pop_back();
    hosts.pop_back();
    run(15s);
    ASSERT_EQ(hosts[0].node->member("member-2")->state, MemberState::Left);
    ASSERT_EQ(hosts[0].node->member("member-3")->state, MemberState::Dead);
    expect_replays_to_change_nothing(std::vector(recorder.tape));
}

TEST_P(SealedCluster, RepliesToReplaysPlayedInTheirTurnChangeNothing) {
    recorder.tape.clear();
    chat(Class::ReliableOrdered);
    run(2s);
    const auto heard_before = heard;
    changes.clear();
    std::set<std::vector<std::byte>> played;
    std::vector<Recording> round = recorder.tape;
    for (int depth = 0; depth < 4; ++depth) {
        for (const Recording& recording : std::exchange(round, {})) {
            for (const Recording& reply : play_everywhere(recording)) {
                if (played.insert(recorder.contents(reply)).second) {
                    round.push_back(reply);
                }
            }
        }
    }
    run(10s);
    EXPECT_EQ(changes, std::vector<std::string>{});
    EXPECT_TRUE(heard == heard_before);
    expect_service();
}

/// Replies are fresh, so one recorded ping lets a recorder carry a whole handshake.
TEST_P(SealedCluster, AHandshakeRelayedFromElsewhereMovesNobody) {
    run(5s);
    const auto is_ping = [&](const Recording& recording) {
        return recording.from == hosts[1].address && recording.to == hosts[0].address &&
               recorder.kind(recording) == "Ping";
    };
    const auto ping = std::find_if(recorder.tape.rbegin(), recorder.tape.rend(), is_ping);
    ASSERT_NE(ping, recorder.tape.rend());
    changes.clear();

    Recording latest = *ping;
    for (const auto& [host, answer] :
         {std::pair{2, "Challenge"}, {1, "Introduce"}, {2, "GossipAck"}}) {
        latest =
            recorder.replies(latest.bytes, outsider, hosts[host].address, *hosts[host].node).at(0);
        ASSERT_EQ(recorder.kind(latest), answer);
    }
    recorder.play(latest.bytes, outsider, hosts[1].address);
    run(10s);
    EXPECT_EQ(changes, std::vector<std::string>{});
    expect_service();
}

TEST_P(SealedCluster, AnEchoOfItsOwnPingDoesNotKeepANodeOut) {
    Host& late = hosts.emplace_back(net, 4, key);
    net.set_link(late.address, hosts[0].address, {.delay = 1h});
    recorder.tape.clear();
    start(late);
    run(1s);
    for (const Recording& recording : std::vector(recorder.tape)) {
        recorder.play(recording.bytes, recording.to, recording.from);
    }
    run(1s);
    net.reset_link(late.address, hosts[0].address);
    run(15s);
    EXPECT_EQ(late.node->members().size(), 5U);
}

TEST_P(SealedCluster, TheKeyChangesWithNoLossAndNoSuspicion) {
    const Key next = counting_key(1);
    changes.clear();
    std::size_t accepted = 0;
    for (const std::vector<Key>& keys : {std::vector{key, next}, {next, key}, {next}}) {
        for (Host& host : hosts) {
            host.transport.set_keys(keys);
            for (int i = 0; i < 100; ++i) {
                accepted += chat(Class::Unreliable);
                run(i == 50 ? 3s : 1ms);
            }
        }
    }
    run(1s);
    EXPECT_EQ(heard.size(), accepted);
    EXPECT_EQ(accepted, 3U * 4 * 100 * 12);
    EXPECT_TRUE(changes.empty());
    for (const Host& host : hosts) {
        EXPECT_EQ(host.transport.stats().unknown_key, 0U);
        EXPECT_GT(host.transport.stats().opened_by_other_key, 0U);
        EXPECT_EQ(host.node->stats().probes_failed, 0U);
    }

    const Recording old = recorder.tape.front();
    EXPECT_TRUE(play_everywhere(old).empty());
    EXPECT_GT(hosts[0].transport.stats().unknown_key, 0U);
}

} // namespace
} // namespace taut::test
