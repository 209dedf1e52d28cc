#include "messaging/rig.h"

namespace taut::rig {
namespace {

struct Topics : testing::Test {
    explicit Topics(NodeConfig base = {}) : mesh(1, radio, std::move(base)) { mesh.form(3); }

    PublishResult say(std::string_view topic, std::string_view text, Class cls = ordered,
                      const SendOptions& options = {}) {
        return mesh[0].publish(topic, cls, bytes_of(text), options);
    }
    void settle() { mesh.run_for(500ms); }

    Cluster mesh;
};

TEST_F(Topics, ReachEveryMatchingSubscriptionInEveryClass) {
    const Listener own(mesh, 0, "robot/7/pose");
    const Listener poses(mesh, 1, "robot/*/pose");
    const Listener all(mesh, 1, "*/*/*");
    const Listener other(mesh, 2, "robot/*");
    settle();
    for (const Class cls : {Class::Unreliable, unordered, ordered}) {
        const PublishResult result = say("robot/7/pose", "here", cls);
        EXPECT_TRUE(result);
        EXPECT_EQ(result.accepted, 2U);
    }
    say("robot/7/camera", "");
    EXPECT_TRUE(own.texts.empty());
    settle();
    EXPECT_EQ(own.texts, Texts(3, "here"));
    EXPECT_EQ(poses.topics, Texts(3, "robot/7/pose"));
    EXPECT_EQ(poses.senders, Texts(3, "node-0"));
    EXPECT_EQ(all.texts.size(), 4U);
    EXPECT_TRUE(other.texts.empty());
    EXPECT_EQ(mesh[0].subscribers("robot/7/pose"), (Texts{"node-0", "node-1"}));
}

TEST_F(Topics, AFirstPublicationFindsThoseWhoSubscribedBefore) {
    const Listener first(mesh, 1, "a");
    settle();
    const Listener second(mesh, 1, "b");
    settle();
    say("a", "1");
    say("b", "2");
    settle();
    EXPECT_EQ(first.texts, Texts{"1"});
    EXPECT_EQ(second.texts, Texts{"2"});
}

TEST_F(Topics, NothingIsSentWhereNobodyListens) {
    Listener listener(mesh, 1, "a");
    settle();
    listener.subscription.cancel();
    mesh.run_for(2s);
    const auto sent = [&] {
        return mesh[0].stats("node-1")->packets_sent + mesh[0].stats("node-2")->packets_sent;
    };
    const std::uint64_t before = sent();
    EXPECT_EQ(say("a", "1").accepted, 0U);
    EXPECT_TRUE(say("b", "1"));
    settle();
    EXPECT_EQ(sent(), before);
}

TEST_F(Topics, ANameIsNotRepeated) {
    const std::string topic(200, 'n');
    const Listener listener(mesh, 1, "*");
    settle();
    std::size_t named = 0;
    mesh.net.tap([&](const DatagramEvent& event) {
        named += event.fate == Fate::InFlight && event.bytes.size() > topic.size() ? 1 : 0;
    });
    for (std::size_t i = 0; i < 50; ++i) {
        say(topic, "x", Class::Unreliable);
        mesh.run_for(20ms);
    }
    EXPECT_EQ(listener.topics, Texts(50, topic));
    EXPECT_LE(named, 2U);
}

TEST_F(Topics, BadInputIsRefused) {
    for (const char* const topic : {"", "/a", "a/", "a//b", "a/*", "a*"}) {
        EXPECT_EQ(say(topic, "x").status, SendStatus::BadOptions) << topic;
    }
    EXPECT_EQ(say(std::string(256, 'a'), "x").status, SendStatus::BadOptions);
    EXPECT_EQ(say("a", "x", ordered, {.channel = 16}).status, SendStatus::BadOptions);
    EXPECT_EQ(say("a", "x", ordered, {.ttl = 0s}).status, SendStatus::BadOptions);
    EXPECT_EQ(say("a", std::string(1 << 20, 'x')).status, SendStatus::TooLarge);
    for (const char* const pattern : {"", "a/**", "*a", "a*/b", "a//*"}) {
        EXPECT_THROW(Listener(mesh, 0, pattern), std::invalid_argument) << pattern;
    }
    mesh[0].leave();
    EXPECT_EQ(say("a", "x").status, SendStatus::Closed);
}

TEST_F(Topics, TheLongestMessageArrivesUnderTheLongestName) {
    const Listener listener(mesh, 1, "*");
    settle();
    const std::string text((1 << 20) - messaging_overhead, 'x');
    EXPECT_TRUE(say(std::string(max_topic_size, 'n'), text, ordered, {.retain = true}));
    mesh.run_for(3s);
    EXPECT_TRUE(listener.texts == Texts{text});
}

TEST_F(Topics, SubscriptionsAreLimited) {
    std::vector<Subscription> held;
    const auto subscribe_many = [&] {
        for (std::size_t i = 0; i < 4000; ++i) {
            held.push_back(mesh[1].subscribe(numbered(i, 246), [](auto&&...) {}));
        }
    };
    EXPECT_THROW(subscribe_many(), std::length_error);
    EXPECT_EQ(held.size(), 3072U);
    mesh.run_for(3s);
    EXPECT_EQ(say(numbered(3071, 246), "x").accepted, 1U);
}

TEST_F(Topics, ARetainedValueGoesOnceToEachLateSubscription) {
    say("a/1", "old", Class::Unreliable, {.retain = true});
    say("a/1", "new", Class::Unreliable, {.retain = true});
    say("a/2", "expired", ordered, {.ttl = 1ms, .retain = true});
    say("a/3", "cleared", ordered, {.retain = true});
    mesh[0].clear_retained("a/3");
    settle();
    const Listener first(mesh, 1, "a/*");
    const Listener own(mesh, 0, "a/*");
    settle();
    const Listener second(mesh, 1, "a/*");
    mesh.start(3).join({Cluster::address(1)});
    const Listener joiner(mesh, 3, "*/*");
    mesh.run_for(3s);
    for (const Listener* listener : {&first, &own, &second, &joiner}) {
        EXPECT_EQ(listener->texts, Texts{"new"});
    }
}

TEST_F(Topics, SubscriptionsSurviveThePublishersRestart) {
    const Listener listener(mesh, 1, "*");
    settle();
    say("a", "1");
    settle();
    mesh.start(0).join({Cluster::address(2)});
    mesh.run_for(5s);
    say("b", "2");
    settle();
    EXPECT_EQ(listener.topics, (Texts{"a", "b"}));
}

TEST_F(Topics, ARestartedSubscriberGetsOnlyWhatItsNewLifeAsksFor) {
    const Listener before(mesh, 1, "a");
    settle();
    say("a", "1");
    settle();
    mesh.start(1).join({Cluster::address(2)});
    const Listener after(mesh, 1, "b");
    mesh.run_for(5s);
    EXPECT_EQ(say("a", "2").accepted, 0U);
    EXPECT_TRUE(say("b", "3"));
    settle();
    EXPECT_EQ(after.texts, Texts{"3"});
}

struct Forgetful : Topics {
    static NodeConfig config() {
        NodeConfig base{.session = {.peer_timeout = 3s}};
        base.swim.forget_after = 10s;
        return base;
    }
    Forgetful() : Topics(config()) {}
};

TEST_F(Forgetful, SubscriptionsSurvivePartitionsOfAnyLength) {
    const Listener listener(mesh, 1, "a");
    settle();
    Texts expected;
    for (const Duration length : {1s, 6s, 12s, 40s}) {
        mesh.partition({1});
        mesh.run_for(length / 2);
        const Listener meanwhile(mesh, 1, "b");
        mesh.run_for(length / 2);
        expected.push_back(numbered(expected.size()));
        say("a", expected.back(), ordered, {.retain = true});
        mesh.net.heal();
        ASSERT_TRUE(mesh.time_to_agree());
        mesh.run_for(2s);
        expected.push_back(numbered(expected.size()));
        say("a", expected.back());
        say("b", "x");
        settle();
        EXPECT_EQ(listener.texts, expected) << ms(length);
        EXPECT_EQ(meanwhile.texts, Texts{"x"}) << ms(length);
    }
}

TEST_F(Forgetful, ARetainedValueIsNotGivenAgainAfterAPartition) {
    say("a", "kept", ordered, {.retain = true});
    const Listener listener(mesh, 1, "*");
    settle();
    say("b", "old", ordered, {.retain = true});
    settle();
    mesh.partition({1});
    mesh.run_for(40s);
    ASSERT_FALSE(mesh[1].member("node-0"));
    say("b", "new", ordered, {.retain = true});
    const Listener meanwhile(mesh, 1, "a");
    mesh.net.heal();
    ASSERT_TRUE(mesh.time_to_agree());
    mesh.run_for(2s);
    EXPECT_EQ(listener.texts, (Texts{"kept", "old", "new"}));
    EXPECT_EQ(meanwhile.texts, Texts{"kept"});
}

TEST_F(Topics, RetainedValuesThatHaveExpiredTakeNoRoom) {
    const std::string text(1'000'000, 'x');
    const SendOptions options{.ttl = 100ms, .retain = true};
    std::size_t kept = 0;
    while (say("map/" + std::to_string(kept), text, ordered, options)) {
        ++kept;
    }
    EXPECT_EQ(kept, 67U);
    settle();
    EXPECT_TRUE(say("map/next", text, ordered, options));
}

TEST_F(Topics, ASubscriptionMayOwnItselfOrOutlastItsNode) {
    int calls = 0;
    auto owned = std::make_shared<Subscription>();
    const std::weak_ptr<Subscription> watched = owned;
    *owned = mesh[1].subscribe("a", [&calls, owned](auto&&...) {
        ++calls;
        *owned = {};
    });
    owned.reset();
    Listener outlasting(mesh, 1, "a");
    settle();
    say("a", "1");
    say("a", "2");
    settle();
    EXPECT_EQ(calls, 1);
    EXPECT_TRUE(watched.expired());
    mesh.crash(1);
    outlasting.subscription.cancel();
    EXPECT_EQ(outlasting.texts, (Texts{"1", "2"}));
}

TEST_F(Forgetful, ASubscriberThatSleptUntilItWasForgottenIsAskedAgain) {
    const Listener listener(mesh, 1, "a");
    settle();
    say("a", "1");
    settle();
    mesh.pause(1);
    mesh.run_for(40s);
    ASSERT_FALSE(mesh[0].member("node-1"));
    mesh.wake(1);
    ASSERT_TRUE(mesh.time_to_agree());
    mesh.run_for(2s);
    say("a", "2");
    settle();
    EXPECT_EQ(listener.texts, (Texts{"1", "2"}));
}

TEST_F(Topics, TheyGoThroughARelay) {
    set_both_ways(mesh, 0, 1, severed);
    const Listener listener(mesh, 1, "a");
    mesh.run_for(5s);
    say("a", "1");
    settle();
    EXPECT_EQ(mesh[0].route("node-1")->via, Texts{"node-2"});
    EXPECT_EQ(listener.texts, Texts{"1"});
}

TEST_F(Topics, ADeadSubscriberIsNamedAsRefused) {
    const Listener listener(mesh, 1, "a");
    settle();
    mesh.crash(1);
    mesh.run_for(10s);
    const PublishResult result = say("a", "1");
    ASSERT_EQ(result.refused.size(), 1U);
    EXPECT_EQ(result.refused[0].member, "node-1");
    EXPECT_EQ(result.refused[0].status, SendStatus::MemberDown);
}

TEST_F(Topics, LeavingFinishesWhatWasAccepted) {
    const Listener listener(mesh, 1, "a");
    settle();
    for (std::size_t i = 0; i < 300; ++i) {
        ASSERT_TRUE(say("a", numbered(i, 1000)));
    }
    mesh[0].leave();
    EXPECT_TRUE(mesh.run_for(5s, [&] { return mesh[0].state() == NodeState::Left; }));
    EXPECT_EQ(listener.texts.size(), 300U);
}

TEST_F(Topics, TheyLeaveTheApplicationsOwnHandlersAlone) {
    std::vector<MessageId> outcomes;
    Texts messages;
    mesh[0].on_outcome([&](MessageId id, Outcome /*outcome*/) { outcomes.push_back(id); });
    mesh[1].on_message(
        [&](const Member&, const Message& m) { messages.push_back(text_of(m.payload)); });
    const Listener listener(mesh, 1, "a");
    settle();
    say("a", "published");
    const MessageId id = mesh[0].send("node-1", ordered, bytes_of("sent")).id;
    settle();
    EXPECT_EQ(outcomes, std::vector{id});
    EXPECT_EQ(messages, Texts{"sent"});
    EXPECT_EQ(listener.texts, Texts{"published"});
}

TEST_F(Topics, AHandlerMayThrowOrEndItsOwnSubscription) {
    Texts seen;
    Subscription own;
    own = mesh[1].subscribe("a", [&](const Member&, std::string_view, const Message& message) {
        seen.push_back(text_of(message.payload));
        if (seen.size() == 1) {
            throw std::runtime_error("handler");
        }
        own.cancel();
    });
    const Listener other(mesh, 1, "a");
    settle();
    for (const char* const text : {"1", "2", "3"}) {
        say("a", text);
    }
    EXPECT_THROW(settle(), std::runtime_error);
    settle();
    EXPECT_EQ(seen, (Texts{"1", "2"}));
    EXPECT_EQ(other.texts, (Texts{"1", "2", "3"}));
}

TEST_F(Topics, TenThousandAreSubscribedToByNameAndRetained) {
    constexpr std::size_t count = 10'000;
    std::vector<int> calls(count);
    std::vector<Subscription> held;
    for (std::size_t i = 0; i < count; ++i) {
        const std::string topic = "sensor/" + std::to_string(i);
        say(topic, "x", ordered, {.retain = true});
        held.push_back(mesh[1].subscribe(topic, [&calls, i](auto&&...) { ++calls[i]; }));
    }
    mesh.run_for(3s);
    EXPECT_EQ(std::ranges::count(calls, 1), std::ssize(calls));
}

TEST_F(Topics, NamesThatAreUsedOnceDoNotRunOut) {
    std::size_t calls = 0;
    const Subscription all = mesh[1].subscribe("job/*", [&](auto&&...) { ++calls; });
    const Listener steady(mesh, 1, "steady");
    settle();
    std::size_t expected = 0;
    for (std::size_t i = 0; i < max_topics + 2000; ++i) {
        const bool is_heard = i % 100 == 0;
        ASSERT_TRUE(say((is_heard ? "job/" : "unheard/") + std::to_string(i), "x"));
        expected += is_heard ? 1 : 0;
        if (i % 1000 == 0) {
            say("steady", numbered(i));
            mesh.run_for(20ms);
        }
    }
    settle();
    EXPECT_EQ(calls, expected);
    EXPECT_EQ(steady.texts.size(), 68U);
    EXPECT_TRUE(steady.is_rising());
}

} // namespace
} // namespace taut::rig
