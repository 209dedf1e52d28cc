// Node's API: joining, messages, handlers and the observer.

#include <gtest/gtest.h>

#include <map>

#include "rig/cluster.h"
#include "taut/session.h"

namespace taut::rig {
namespace {

using Texts = std::vector<std::string>;

class NodeTest : public testing::Test {
protected:
    NodeTest() {
        cluster.on_start = [this](std::size_t i, Node& node) {
            node.on_message([this, i](const Member& from, const Message& message) {
                inbox[i].push_back(from.name + ": " + text_of(message.payload));
            });
            node.on_outcome([this](MessageId id, Outcome outcome) { outcomes[id] = outcome; });
            node.on_join([this](JoinResult result) { joins.push_back(result); });
        };
    }

    SendResult send(std::size_t from, std::size_t to, std::string_view text) {
        return cluster[from].send(Cluster::name(to), Class::ReliableOrdered, bytes_of(text));
    }

    /// Gives the number of messages that it took.
    std::size_t fill_send_buffer(std::size_t from, std::size_t to) {
        std::size_t count = 0;
        while (send(from, to, std::string(50'000, 'x'))) {
            ++count;
        }
        return count;
    }

    Cluster cluster{1, lan, {.swim = {.forget_after = 10s}}};
    std::map<std::size_t, Texts> inbox;
    std::map<MessageId, Outcome> outcomes;
    std::vector<JoinResult> joins;
};

TEST_F(NodeTest, BadSettingsAreRefusedByName) {
    const auto complaint = [&](const NodeConfig& config) -> std::string {
        try {
            const Node node(cluster.net.endpoint({1, 1}), config);
            return "";
        } catch (const std::invalid_argument& error) {
            return error.what();
        }
    };
    const std::pair<NodeConfig, std::string> cases[] = {
        {{}, "name"},
        {{.name = std::string(129, 'n')}, "name"},
        {{.name = "a", .metadata = std::string(513, 'm')}, "metadata"},
        {{.name = "a", .session = {.max_datagram = 899}}, "max_datagram"},
        {{.name = "a", .swim = {.probe_interval = 0s}}, "probe_interval"},
        {{.name = "a", .swim = {.probe_attempts = 0}}, "probe_attempts"},
        {{.name = "a", .swim = {.forget_after = Duration::max()}}, "forget_after"},
        {{.name = "a", .swim = {.max_members = 1}}, "max_members"},
        {{.name = "a", .advertise = Endpoint{0, 7000}}, "advertise"}};
    for (const auto& [config, setting] : cases) {
        EXPECT_NE(complaint(config).find(setting), std::string::npos) << setting;
    }
    EXPECT_EQ(complaint({.name = std::string(128, 'n'), .metadata = std::string(512, 'm')}), "");
    EXPECT_THROW(cluster.start(0).set_metadata(std::string(513, 'm')), std::invalid_argument);
    EXPECT_THROW(cluster[0].join({{1, 0}}), std::invalid_argument);
    EXPECT_THROW(Session(cluster[0].transport(), {1, 1}), std::logic_error);
}

TEST_F(NodeTest, TheLongestRecordsFitTheShortestDatagram) {
    cluster.net.set_default({.delay = 1ms, .mtu = 900});
    const auto start = [&](std::size_t i) -> Node& {
        NodeConfig config{.name = std::string(max_name_size - 6, 'n') + Cluster::name(i),
                          .metadata = std::string(max_metadata_size, 'm'),
                          .session = {.max_message = 16, .max_datagram = 900}};
        const auto address = Endpoint::parse("[2001:db8::" + std::to_string(i + 1) + "]:7000");
        return cluster.start(i, cluster.net.endpoint(*address), std::move(config));
    };
    for (const std::size_t i : {0, 1, 2, 3, 2}) {
        start(i).join({cluster[0].self().endpoint});
        ASSERT_TRUE(cluster.time_to_agree(1s)) << cluster.disagreement();
    }
}

TEST_F(NodeTest, ALoneNodeSleeps) {
    cluster.start(0).step();
    EXPECT_FALSE(cluster[0].next_deadline());
    EXPECT_EQ(cluster[0].members().at(0).name, "node-0");
}

TEST_F(NodeTest, AJoinIsRetriedAndReportedEitherWay) {
    cluster.start(2).join({Cluster::address(7), Cluster::address(2), Cluster::address(0)});
    cluster.run_for(4900ms);
    EXPECT_TRUE(joins.empty());
    cluster.run_for(1min);
    EXPECT_EQ(joins, std::vector{JoinResult::NoAnswer});
    cluster.start(0);
    cluster.run_for(3s);
    EXPECT_EQ(joins, (std::vector{JoinResult::NoAnswer, JoinResult::Joined}));
    EXPECT_EQ(cluster.disagreement(), "");
}

TEST_F(NodeTest, TheAdvertisedAddressIsTheOneGivenOut) {
    cluster.form(2);
    NodeConfig config = cluster.config(2);
    config.advertise = Cluster::address(50);
    cluster.start(2, cluster.net.endpoint(Cluster::address(2)), config).join({Cluster::address(0)});
    cluster.run_for(100ms);
    EXPECT_EQ(cluster[1].member("node-2")->endpoint, Cluster::address(50));
}

TEST_F(NodeTest, MessagesGoByNameOnConnectionsMadeOnDemand) {
    cluster.form(4);
    const std::uint64_t connections = cluster[1].stats().connections;
    const SendResult first = send(1, 2, "one");
    const SendResult second = send(1, 3, "two");
    EXPECT_LT(first.id, second.id);
    EXPECT_TRUE(outcomes.empty());
    cluster.run_for(100ms);
    EXPECT_EQ(inbox[2], Texts{"node-1: one"});
    EXPECT_EQ(inbox[3], Texts{"node-1: two"});
    EXPECT_EQ(outcomes, (std::map<MessageId, Outcome>{{first.id, Outcome::Delivered},
                                                      {second.id, Outcome::Delivered}}));
    EXPECT_EQ(cluster[1].stats().connections, connections + 2);
    EXPECT_EQ(cluster[1].stats("node-2")->messages_delivered, 1);
    EXPECT_EQ(send(1, 1, "self").status, SendStatus::UnknownMember);
    EXPECT_EQ(send(1, 9, "nobody").status, SendStatus::UnknownMember);
    EXPECT_EQ(cluster[1].send("node-2", Class::Unreliable, {}, {.channel = 16}).status,
              SendStatus::BadOptions);
}

TEST_F(NodeTest, ProbesGiveRttAndLossWithoutAConnection) {
    cluster.form(3);
    cluster.net.set_default({.loss = 0.1, .delay = 10ms});
    double loss = 0;
    cluster.run_for(1min);
    for (int i = 0; i < 50; ++i) {
        cluster.run_for(10s);
        loss += cluster[1].stats("node-2")->loss / 50;
    }
    EXPECT_NEAR(loss, 0.1, 0.03);
    EXPECT_EQ(std::chrono::round<std::chrono::milliseconds>(cluster[1].stats("node-2")->srtt),
              20ms);
    EXPECT_FALSE(cluster[1].stats("node-1"));
}

TEST_F(NodeTest, ABroadcastReachesTheLiveMembersOnly) {
    cluster.form(4);
    cluster.crash(3);
    cluster.run_for(6s);
    const auto results = cluster[0].broadcast(Class::ReliableUnordered, bytes_of("all"));
    ASSERT_EQ(results.size(), 2);
    EXPECT_EQ(results[0].member, "node-1");
    cluster.run_for(100ms);
    EXPECT_EQ(inbox, (std::map<std::size_t, Texts>{{1, {"node-0: all"}}, {2, {"node-0: all"}}}));
    EXPECT_EQ(outcomes.at(results[1].result.id), Outcome::Delivered);
}

TEST_F(NodeTest, MessagesSentOnJoiningReachMembersThatHaveNotHeardOfTheSender) {
    cluster.form(8);
    // Only the introducer can tell the others of the joiner, and it is cut off from them.
    for (std::size_t i = 1; i < 8; ++i) {
        cluster.net.set_link(Cluster::address(0), Cluster::address(i), {.loss = 1});
    }
    for (const char* life : {"first", "second"}) {
        inbox.clear();
        Node& joiner = cluster.start(8);
        joiner.on_join(
            [&](JoinResult) { joiner.broadcast(Class::ReliableOrdered, bytes_of(life)); });
        joiner.join({Cluster::address(0)});
        cluster.run_for(500ms);
        for (std::size_t i = 0; i < 8; ++i) {
            EXPECT_EQ(inbox[i], Texts{std::string("node-8: ") + life}) << i;
        }
    }
}

TEST_F(NodeTest, AcceptedMessagesOutlastADeathAndBeingForgotten) {
    cluster.form(3);
    send(0, 1, "before");
    cluster.run_for(100ms);
    cluster.partition({1});
    const SendResult waiting = send(0, 1, "during");
    cluster.run_for(9s);
    EXPECT_EQ(send(0, 1, "refused").status, SendStatus::MemberDown);
    cluster.run_for(12s);
    EXPECT_FALSE(cluster[0].member("node-1"));
    EXPECT_FALSE(outcomes.contains(waiting.id));
    cluster.net.heal();
    cluster.run_for(8s);
    EXPECT_EQ(inbox[1], (Texts{"node-0: before", "node-0: during"}));
    EXPECT_EQ(outcomes.at(waiting.id), Outcome::Delivered);
}

TEST_F(NodeTest, ADeadMembersMessagesEndAtPeerTimeoutAndItsConnectionIsFreed) {
    cluster.form(2);
    std::vector<PeerEvent> events;
    cluster[0].on_peer([&](const Member&, PeerEvent event) { events.push_back(event); });
    send(0, 1, "before");
    cluster.run_for(100ms);
    cluster.crash(1);
    const SendResult lost = send(0, 1, "after");
    cluster.run_for(29s);
    EXPECT_FALSE(outcomes.contains(lost.id));
    cluster.run_for(2s);
    EXPECT_EQ(outcomes.at(lost.id), Outcome::Unknown);
    EXPECT_EQ(events, (std::vector{PeerEvent::Connected, PeerEvent::TimedOut}));
    cluster.run_for(1min);
    EXPECT_EQ(cluster[0].stats().connections, 0);
}

TEST_F(NodeTest, ARestartIsNoticedFromTheNextMessageAndNothingOldReachesTheNewLife) {
    cluster.form(2);
    send(0, 1, "first life");
    cluster.run_for(100ms);
    cluster.start(1);
    const SendResult old = send(0, 1, "meant for the first life");
    EXPECT_LE(cluster.time_to_agree().value(), 150ms);
    cluster.run_for(10ms);
    EXPECT_NE(outcomes.at(old.id), Outcome::Delivered);
    send(0, 1, "second life");
    cluster.run_for(100ms);
    EXPECT_EQ(inbox[1], (Texts{"node-0: first life", "node-0: second life"}));
}

// Two leavers that accused each other would each answer the other without end.
TEST_F(NodeTest, AFarewellToASuspectCarriesNoAccusation) {
    cluster.form(2);
    cluster.crash(1);
    for (int turn = 0; turn < 500 && cluster[0].member("node-1")->state == MemberState::Alive;
         ++turn) {
        cluster.run_for(10ms);
    }
    std::vector<MemberState> told;
    cluster[0].observe_membership([&](const MembershipEvent& event) {
        const auto* sent = std::get_if<event::GossipSent>(&event.detail);
        if (sent && !cluster[0].self().live()) {
            for (const event::Rumour& rumour : sent->rumours) {
                told.push_back(rumour.state);
            }
        }
    });
    cluster[0].leave();
    cluster.run_for(5s);
    ASSERT_FALSE(told.empty());
    EXPECT_EQ(told, std::vector(told.size(), MemberState::Left));
}

TEST_F(NodeTest, ARefusedSendLeavesTheDeadlineAsItWas) {
    cluster.form(2);
    cluster[1].pause();
    fill_send_buffer(0, 1);
    cluster.run_for(1s);
    const std::optional<Time> deadline = cluster[0].next_deadline();
    ASSERT_GT(deadline, cluster.net.now());
    EXPECT_EQ(send(0, 1, std::string(50'000, 'x')).status, SendStatus::WouldBlock);
    EXPECT_EQ(send(0, 1, std::string(Config{}.max_message + 1, 'x')).status, SendStatus::TooLarge);
    EXPECT_EQ(cluster[0].next_deadline(), deadline);
}

TEST_F(NodeTest, ASlowOrDeadPeerDelaysNoOtherAndAPausedOneStaysAMember) {
    cluster.form(4);
    Texts writable;
    cluster[0].on_writable([&](const Member& member) { writable.push_back(member.name); });
    cluster[1].pause();
    cluster.crash(2);
    const std::size_t queued = fill_send_buffer(0, 1);
    fill_send_buffer(0, 2);
    EXPECT_EQ(send(0, 1, std::string(50'000, 'x')).status, SendStatus::WouldBlock);
    send(0, 3, "prompt");
    cluster.run_for(4ms);
    EXPECT_EQ(inbox[3], Texts{"node-0: prompt"});

    cluster.start(4).join({Cluster::address(1)});
    cluster.run_for(200ms);
    EXPECT_EQ(cluster[4].member("node-3")->state, MemberState::Alive) << "its table was held up";
    cluster.run_for(1min);
    EXPECT_EQ(cluster.disagreement(), "");
    EXPECT_TRUE(inbox[1].empty());
    cluster[1].resume();
    cluster.run_for(2s);
    EXPECT_EQ(inbox[1].size(), queued);
    EXPECT_EQ(std::ranges::count(writable, "node-1"), 1);
}

TEST_F(NodeTest, AckedMessagesStandInForAProbe) {
    cluster.form(2);
    cluster.net.drop_if(
        [](const DatagramId&, ByteSpan bytes) { return bytes[0] == std::byte{0x46}; });
    for (int i = 0; i < 500; ++i) {
        send(0, 1, "ping");
        send(1, 0, "pong");
        cluster.run_for(20ms);
    }
    EXPECT_TRUE(cluster.log.empty());
}

TEST_F(NodeTest, LeavingFinishesAcceptedMessagesAndWaitsForNoDeadMember) {
    cluster.form(3);
    cluster.net.set_default({.loss = 0.2, .delay = 1ms});
    cluster.crash(2);
    const SendResult hopeless = send(0, 2, "to the dead");
    const std::size_t queued = fill_send_buffer(0, 1);
    cluster[0].leave();
    EXPECT_EQ(cluster[0].state(), NodeState::Leaving);
    EXPECT_EQ(send(0, 1, "late").status, SendStatus::Closed);
    ASSERT_TRUE(cluster.run_for(10s, [&] { return cluster[0].state() == NodeState::Left; }));
    EXPECT_EQ(inbox[1].size(), queued);
    EXPECT_EQ(outcomes.size(), queued + 1);
    EXPECT_NE(outcomes.at(hopeless.id), Outcome::Delivered);
    EXPECT_EQ(cluster[1].member("node-0")->state, MemberState::Left);
    EXPECT_FALSE(cluster[0].next_deadline());
}

TEST_F(NodeTest, AbortReportsOutcomesAndSaysNothing) {
    cluster.form(2);
    const SendResult unsent = send(0, 1, "never");
    cluster[0].abort();
    EXPECT_TRUE(outcomes.empty());
    cluster.run_for(5s);
    EXPECT_EQ(outcomes.at(unsent.id), Outcome::Dropped);
    EXPECT_EQ(cluster[0].state(), NodeState::Left);
    EXPECT_EQ(cluster[1].member("node-0")->state, MemberState::Dead);
}

TEST_F(NodeTest, HandlersDoNotNestAndMayReplyOrReplaceThemselves) {
    cluster.form(2);
    Texts calls;
    cluster[1].on_message([&](const Member& from, const Message&) {
        cluster[1].on_message([&](const Member&, const Message&) { calls.emplace_back("second"); });
        cluster[1].step();
        cluster[1].send(from.name, Class::ReliableOrdered, bytes_of("reply"));
        calls.emplace_back("first");
    });
    send(0, 1, "a");
    send(0, 1, "b");
    cluster.run_for(100ms);
    EXPECT_EQ(calls, (Texts{"first", "second"}));
    EXPECT_EQ(inbox[0], Texts{"node-1: reply"});
}

TEST_F(NodeTest, AHandlersExceptionLosesNothing) {
    cluster.form(5);
    Texts seen;
    Node& joiner = cluster.start(5);
    joiner.on_member([&](const Member& member) {
        seen.push_back(member.name);
        throw std::runtime_error("member");
    });
    joiner.on_message([&](const Member&, const Message& message) {
        seen.push_back(text_of(message.payload));
        throw std::runtime_error("message");
    });
    joiner.join({Cluster::address(0)});
    std::size_t thrown = 0;
    for (int i = 0; i < 30; ++i) {
        if (i == 20) {
            send(0, 5, "x");
            send(0, 5, "y");
        }
        try {
            cluster.run_for(100ms);
        } catch (const std::runtime_error&) {
            ++thrown;
        }
    }
    EXPECT_EQ(seen, (Texts{"node-0", "node-1", "node-2", "node-3", "node-4", "x", "y"}));
    EXPECT_EQ(thrown, seen.size());
}

TEST_F(NodeTest, TheObserverGivesProbesAndVerdictsWithTheirReasons) {
    cluster.form(2);
    std::vector<ProbeCause> failures;
    std::vector<VerdictReason> reasons;
    cluster[0].observe_membership([&](const MembershipEvent& event) {
        if (const auto* ended = std::get_if<event::ProbeEnded>(&event.detail)) {
            if (ended->result == ProbeResult::Failed) {
                failures.push_back(ended->cause);
            }
        } else if (const auto* verdict = std::get_if<event::Verdict>(&event.detail)) {
            reasons.push_back(verdict->reason);
        }
    });
    cluster.crash(1);
    cluster.run_for(5s);
    cluster.start(1).join({Cluster::address(0)});
    cluster.run_for(1s);
    EXPECT_EQ(failures,
              (std::vector{ProbeCause::Round, ProbeCause::Suspicion, ProbeCause::Suspicion}));
    EXPECT_EQ(reasons, (std::vector{VerdictReason::ProbeFailed, VerdictReason::SuspicionExpired,
                                    VerdictReason::Introduced}));
}

TEST_F(NodeTest, AnObserverOfChangesHearsNothingUntilSomethingHappens) {
    cluster.form(2);
    cluster.run_for(10s);
    std::size_t events = 0;
    std::vector<MemberState> verdicts;
    const auto record = [&](const MembershipEvent& event) {
        ++events;
        if (const auto* verdict = std::get_if<event::Verdict>(&event.detail)) {
            verdicts.push_back(verdict->state);
        }
    };
    cluster[0].observe_membership(record, MembershipEvents::Changes);
    cluster.run_for(60s);
    EXPECT_EQ(events, 0U);
    cluster.crash(1);
    cluster.run_for(5s);
    EXPECT_EQ(verdicts, (std::vector{MemberState::Suspect, MemberState::Dead}));
}

TEST_F(NodeTest, ConfirmationsShortenASuspicionAndIsolationSlowsProbes) {
    cluster.form(8);
    std::vector<Time> expiries;
    unsigned slowdown = 1;
    cluster[0].observe_membership([&](const MembershipEvent& event) {
        if (const auto* timed = std::get_if<event::SuspicionTimed>(&event.detail)) {
            expiries.push_back(timed->deadline);
        } else if (const auto* health = std::get_if<event::HealthChanged>(&event.detail)) {
            slowdown = health->slowdown;
        }
    });
    cluster.crash(7);
    cluster.run_for(6s);
    EXPECT_EQ(expiries.at(0) - expiries.back(), 4s);
    EXPECT_EQ(slowdown, 1);
    cluster.partition({0});
    cluster.run_for(3s);
    EXPECT_EQ(slowdown, SwimConfig{}.max_slowdown);
    cluster.net.heal();
    cluster.run_for(10s);
    EXPECT_EQ(slowdown, 1);
}

TEST(Determinism, ASeedGivesOneRunWhetherOrNotItIsObserved) {
    const auto run = [](bool observed) {
        Cluster cluster(7, {.loss = 0.2, .delay = 2ms, .jitter = 1ms});
        std::string wire;
        cluster.net.tap([&](const DatagramEvent& event) { wire += text_of(event.bytes); });
        cluster.on_start = [&](std::size_t, Node& node) {
            if (observed) {
                node.observe([](const Event&) {});
                node.observe_membership([](const MembershipEvent&) {});
            }
        };
        cluster.form(8);
        cluster.crash(3);
        cluster.run_for(10s);
        return wire;
    };
    EXPECT_TRUE(run(false) == run(true));
}

} // namespace
} // namespace taut::rig
