// What one topic or one subscriber may cost another, and the limits that a topic's messages have.

#include <map>

#include "messaging/rig.h"

namespace taut::rig {
namespace {

constexpr Impairments narrow{.delay = 15ms, .rate = 1'000'000, .queue = 37'500, .overhead = 28};

TEST(TopicIsolation, ALossHoldsUpOnlyItsOwnTopic) {
    Cluster mesh(1, radio);
    mesh.form(2);
    const Listener hit(mesh, 1, "hit");
    const Listener others(mesh, 1, "other/*");
    mesh.run_for(1s);
    mesh.net.drop_if([until = mesh.now() + 200ms](const DatagramId& id, ByteSpan bytes) {
        return id.sent < until && text_of(bytes).find("doomed") != std::string::npos;
    });
    mesh[0].publish("hit", ordered, bytes_of("doomed"));
    mesh.run_for(1ms);
    const Time start = mesh.now();
    mesh[0].publish("hit", ordered, bytes_of("next"));
    for (std::size_t i = 0; i < 40; ++i) {
        mesh[0].publish("other/" + std::to_string(i), ordered, bytes_of("0"));
    }
    mesh.run_for(2s);
    EXPECT_EQ(hit.texts, (Texts{"doomed", "next"}));
    EXPECT_GE(ms(hit.times.at(0) - start), 200);
    ASSERT_EQ(others.texts.size(), 40U);
    EXPECT_LE(ms(others.times.back() - start), 16);
}

TEST(TopicIsolation, ThousandsThatAreHeldBehindLossesComeOutInOrder) {
    for (const std::size_t topics : {1, 5}) {
        Cluster mesh(1, radio);
        mesh.form(2);
        const Listener listener(mesh, 1, "*");
        mesh.run_for(1s);
        mesh.net.set_default({.loss = 0.05, .delay = 15ms});
        constexpr std::size_t count = 10'000;
        for (std::size_t i = 0; i < count; ++i) {
            mesh[0].publish(std::to_string(i % topics), ordered, bytes_of(numbered(i)));
        }
        mesh.run_for(1s);
        ASSERT_EQ(listener.texts.size(), count);
        std::vector<std::size_t> had(topics);
        for (const int number : listener.numbers()) {
            ASSERT_EQ(number / topics, had[number % topics]++);
        }
    }
}

TEST(TopicIsolation, BacklogsDoNotHoldUpAQuietTopicAndShareEvenly) {
    for (const auto& [heavy, size] :
         {std::pair(1U, 200U), {1U, 100'000U}, {8U, 1000U}, {6U, 20'000U}}) {
        SCOPED_TRACE(testing::Message() << heavy << " topics of " << size);
        Cluster mesh(1, narrow);
        mesh.form(2);
        const Listener bulk(mesh, 1, "bulk/*");
        const Listener pose(mesh, 1, "pose");
        mesh.run_for(1s);
        for (std::size_t i = 0; i < heavy; ++i) {
            for (std::size_t n = 0; n < 1'000'000 / size; ++n) {
                mesh[0].publish("bulk/" + std::to_string(i), ordered, bytes_of(numbered(n, size)));
            }
        }
        mesh.run_for(2s);
        const Time start = mesh.now();
        for (std::size_t i = 0; i < 200; ++i) {
            ASSERT_TRUE(mesh[0].publish("pose", ordered, bytes_of(numbered(i, 64))));
            mesh.run_for(20ms);
        }
        EXPECT_LE(p99(pose.delays(start, 20ms)), 80);
        EXPECT_GE(bulk.texts.size() * size, 500'000U);
        for (std::size_t i = 0; i < heavy; ++i) {
            const auto share = std::ranges::count(bulk.topics, "bulk/" + std::to_string(i));
            EXPECT_GE(share * heavy * 10, bulk.texts.size() * 6);
        }
    }
}

TEST(TopicIsolation, FramesPassAnyNumberOfTopicsWithFarLongerMessages) {
    for (const std::size_t heavy : {2, 3, 5}) {
        SCOPED_TRACE(heavy);
        Cluster mesh(1, narrow);
        mesh.form(2);
        const Listener maps(mesh, 1, "map/*");
        const Listener camera(mesh, 1, "camera");
        mesh.run_for(1s);
        for (std::size_t n = 0; n < 3 * heavy; ++n) {
            mesh[0].publish("map/" + std::to_string(n % heavy), ordered,
                            bytes_of(numbered(n, 400'000)));
        }
        mesh.run_for(2s);
        const Time start = mesh.now();
        for (std::size_t i = 0; i < 15; ++i) {
            mesh[0].publish("camera", ordered, bytes_of(numbered(i, 20'000)));
            mesh.run_for(1s);
        }
        ASSERT_EQ(camera.texts.size(), 15U);
        EXPECT_LE(std::ranges::max(camera.delays(start, 1s)), 700); // A third of the link: 500.
        EXPECT_GE(maps.texts.size(), 2U);
    }
}

TEST(TopicIsolation, FullQueuesLeaveRoomForAnotherTopicsBurst) {
    Cluster mesh(1, narrow, {.session = {.send_buffer = 100'000}});
    mesh.form(2);
    const Listener listener(mesh, 1, "*");
    mesh.run_for(1s);
    for (std::size_t topic = 0; topic < 20; ++topic) {
        while (mesh[0].publish(std::to_string(topic), ordered, test::Bytes(10'000))) {
        }
    }
    for (std::size_t i = 0; i < 20; ++i) {
        EXPECT_TRUE(mesh[0].publish("quiet", ordered, test::Bytes(64)));
    }
}

TEST(TopicIsolation, ABacklogEndsWithItsSubscriptionAndShowsInStatsUntilThen) {
    Cluster mesh(1, narrow);
    mesh.form(2);
    Listener listener(mesh, 1, "a");
    std::map<Outcome, std::size_t> outcomes;
    mesh[0].on_published([&](MessageId, const Member&, Outcome outcome) { ++outcomes[outcome]; });
    mesh.run_for(1s);
    for (std::size_t i = 0; i < 1000; ++i) {
        ASSERT_TRUE(mesh[0].publish("a", ordered, test::Bytes(1000)));
    }
    mesh.run_for(3s);
    const Stats backlogged = *mesh[0].stats("node-1");
    EXPECT_EQ(backlogged.messages_sent, 1000U);
    EXPECT_GT(backlogged.send_buffered, 600'000U);
    EXPECT_NEAR(ms(backlogged.send_delay), 5500, 1000);

    listener.subscription.cancel();
    mesh.run_for(500ms);
    const Stats after = *mesh[0].stats("node-1");
    EXPECT_EQ(after.send_buffered, 0U);
    EXPECT_GT(after.messages_shed, 600U);
    EXPECT_EQ(after.messages_dropped, outcomes[Outcome::Dropped]);
    EXPECT_EQ(outcomes[Outcome::Delivered], listener.texts.size());
    EXPECT_EQ(after.messages_dropped + after.messages_delivered, 1000U);
}

TEST(TopicIsolation, AChannelGivesItsPriority) {
    for (const std::size_t rivals : {1, 5}) {
        Cluster mesh(1, narrow);
        mesh.form(2);
        mesh[0].set_priority(1, 3);
        const Listener high(mesh, 1, "high");
        const Listener low(mesh, 1, "low/*");
        mesh.run_for(1s);
        for (std::size_t n = 0; n < 1000; ++n) {
            const std::string text = numbered(n, 1000);
            mesh[0].publish("high", unordered, bytes_of(text), {.channel = 1});
            for (std::size_t i = 0; i < rivals; ++i) {
                mesh[0].publish("low/" + std::to_string(i), unordered, bytes_of(text));
            }
        }
        mesh.run_for(5s);
        EXPECT_GE(high.texts.size() * rivals, 6 * low.texts.size()); // By weight it is 8.
        EXPECT_GE(low.texts.size(), 20U);
    }
}

TEST(TopicIsolation, ASlowSubscriberIsRefusedAloneAndEndsWithTheLastValue) {
    Cluster mesh(1, radio, {.session = {.send_buffer = 20'000, .receive_buffer = 20'000}});
    mesh.form(3);
    const Listener slow(mesh, 1, "a");
    const Listener quick(mesh, 2, "a");
    Texts writable;
    mesh[0].on_writable([&](const Member& member) { writable.push_back(member.name); });
    mesh.run_for(1s);
    mesh[1].pause();
    const Time start = mesh.now();
    std::size_t refusals = 0;
    for (std::size_t i = 0; i < 300; ++i) {
        const std::string text = numbered(i, 500);
        for (const Refused& refused :
             mesh[0].publish("a", ordered, bytes_of(text), {.retain = true}).refused) {
            EXPECT_EQ(refused.member, "node-1");
            EXPECT_EQ(refused.status, SendStatus::WouldBlock);
            ++refusals;
        }
        mesh.run_for(10ms);
    }
    EXPECT_GT(refusals, 100U);
    EXPECT_TRUE(writable.empty());
    mesh[1].resume();
    mesh.run_for(2s);
    EXPECT_EQ(quick.texts.size(), 300U);
    EXPECT_LE(p99(quick.delays(start, 10ms)), 16);
    EXPECT_EQ(slow.texts.size(), 300 - refusals + 1);
    EXPECT_TRUE(slow.is_rising());
    EXPECT_EQ(slow.numbers().back(), 299);
    EXPECT_EQ(writable, Texts{"node-1"});
}

TEST(TopicIsolation, QuietTopicsWaitWhileEveryChannelIsFull) {
    Cluster mesh(1, radio, {.session = {.send_buffer = 1000}});
    mesh.form(2);
    const Listener listener(mesh, 1, "*");
    mesh.run_for(1s);
    mesh[1].pause();
    for (std::size_t i = 0; i < 20; ++i) {
        ASSERT_TRUE(mesh[0].publish(std::to_string(i), ordered, test::Bytes(800)));
        mesh.run_for(20ms);
    }
    mesh[1].resume();
    mesh.run_for(1s);
    EXPECT_EQ(listener.texts.size(), 20U);
}

TEST(TopicLimits, FramesStayFreshOnANarrowLink) {
    for (const Class cls : {Class::Unreliable, unordered, ordered}) {
        for (const SendOptions& options : {SendOptions{.key = 1}, SendOptions{.ttl = 500ms}}) {
            SCOPED_TRACE(testing::Message() << int(cls) << (options.key ? " key" : " ttl"));
            Cluster mesh(1, narrow);
            mesh.form(2);
            const Listener camera(mesh, 1, "camera");
            mesh.run_for(1s);
            const Time start = mesh.now();
            for (std::size_t i = 0; i < 100; ++i) {
                ASSERT_TRUE(mesh[0].publish("camera", cls, bytes_of(numbered(i, 30'000)), options));
                mesh.run_for(200ms);
            }
            EXPECT_GE(camera.texts.size(), 68U);
            EXPECT_LE(p99(camera.delays(start, 200ms)), 700);
        }
    }
}

TEST(TopicLimits, ClassZeroThatOutrunsTheLinkGivesWay) {
    Cluster mesh(1, narrow);
    mesh.form(2);
    const Listener camera(mesh, 1, "camera");
    mesh.run_for(1s);
    const Time start = mesh.now();
    for (std::size_t i = 0; i < 300; ++i) {
        ASSERT_TRUE(mesh[0].publish("camera", Class::Unreliable, bytes_of(numbered(i, 30'000))));
        mesh.run_for(33ms);
    }
    EXPECT_GE(camera.texts.size(), 34U);
    EXPECT_LE(p99(camera.delays(start, 33ms)), 1500);
}

TEST(TopicLimits, EachMessageOfABurstKeepsItsBytesAndItsOutcomeWhenSomeAreWithdrawn) {
    Cluster mesh(1, radio);
    mesh.form(2);
    const Listener listener(mesh, 1, "a");
    std::map<MessageId, std::string> published;
    std::set<std::string> delivered;
    mesh[0].on_published([&](MessageId id, const Member&, Outcome outcome) {
        if (const auto text = published.extract(id); outcome == Outcome::Delivered) {
            delivered.insert(text.mapped());
        }
    });
    mesh.run_for(1s);
    mesh.net.set_default(narrow);
    for (std::size_t i = 0; i < 3000; ++i) {
        const std::string text = numbered(i, 4 + mesh.random.below(i % 100 == 0 ? 600 : 60));
        const SendOptions options{.ttl = i > 1500 && i % 2 == 0 ? std::optional<Duration>(i * 250us)
                                                                : std::nullopt};
        published[mesh[0].publish("a", ordered, bytes_of(text), options).id] = text;
    }
    mesh.run_for(5s);
    EXPECT_TRUE(published.empty());
    EXPECT_TRUE(listener.is_rising());
    EXPECT_TRUE(delivered == std::set(listener.texts.begin(), listener.texts.end()));
    EXPECT_GE(delivered.size(), 2250U);
    EXPECT_LT(delivered.size(), 3000U);
}

TEST(TopicLimits, KeysAreTheirTopicsOwn) {
    Cluster mesh(1, radio);
    mesh.form(2);
    const Listener listener(mesh, 1, "*");
    mesh.run_for(1s);
    for (const char* const text : {"stale", "fresh"}) {
        for (const char* const topic : {"a", "b"}) {
            for (const std::uint64_t key : {std::uint64_t{1}, UINT64_MAX}) {
                mesh[0].publish(topic, unordered, bytes_of(text), {.key = key});
            }
        }
    }
    mesh.run_for(1s);
    EXPECT_EQ(listener.texts, Texts(4, "fresh"));
}

TEST(TopicLimits, AKeyHoldsBetweenClassesAndStarvesNoOtherKey) {
    for (const std::size_t keys : {1, 3}) {
        for (const std::size_t classes : {1, 3}) {
            SCOPED_TRACE(testing::Message() << keys << " keys in " << classes << " classes");
            Cluster mesh(1, radio);
            mesh.form(2);
            const Listener listener(mesh, 1, "a");
            mesh.run_for(1s);
            mesh.net.set_default({.loss = 0.1, .delay = 15ms, .jitter = 5ms});
            for (std::size_t i = 0; i < 900; ++i) {
                const auto cls = static_cast<Class>(2 - mesh.random.below(classes));
                mesh[0].publish("a", cls, bytes_of(numbered(i)), {.key = i % keys});
                mesh.run_for(5ms);
            }
            std::vector<int> newest(keys, -1);
            for (const int number : listener.numbers()) {
                ASSERT_GT(number, std::exchange(newest[number % keys], number));
            }
            EXPECT_GE(listener.texts.size(), 500U);
        }
    }
}

TEST(TopicLimits, AnExpiredMessageDoesNotTakeThoseBehindItAlong) {
    Cluster mesh(1, radio);
    mesh.form(2);
    const Listener listener(mesh, 1, "a");
    mesh.run_for(1s);
    mesh.net.set_default({.loss = 0.1, .delay = 15ms});
    const Time start = mesh.now();
    for (std::size_t i = 0; i < 1000; ++i) {
        mesh[0].publish("a", ordered, bytes_of(numbered(i)), {.ttl = 25ms});
        mesh.run_for(5ms);
    }
    EXPECT_TRUE(listener.is_rising());
    EXPECT_GE(listener.texts.size(), 800U);
    EXPECT_LE(std::ranges::max(listener.delays(start, 5ms)), 25 + 15 + 1);
}

/// Random publications over a bad link with outages, held against what the subscriber saw.
TEST(TopicLimits, OutcomesAreTrueAndOrderHoldsWhateverTheLinkDoes) {
    constexpr Impairments bad{
        .loss = 0.15, .delay = 15ms, .jitter = 10ms, .dup = 0.05, .rate = 4'000'000};
    for (std::uint64_t seed = 1; seed <= seeds(60); ++seed) {
        SCOPED_TRACE(seed);
        const std::size_t buffer = seed % 2 == 0 ? 8000 : 1'000'000;
        Cluster mesh(
            seed, radio,
            {.session = {.peer_timeout = 2s, .send_buffer = buffer, .receive_buffer = buffer}});
        mesh.form(2);
        const Listener listener(mesh, 1, "*");
        std::map<MessageId, int> awaited;
        std::map<int, Outcome> outcomes;
        mesh[0].on_published([&](MessageId id, const Member&, Outcome outcome) {
            outcomes[awaited.at(id)] = outcome;
            awaited.erase(id);
        });
        mesh.run_for(1s);
        detail::Random& dice = mesh.random;
        for (int number = 0; number < 1500; ++number) {
            if (number % 250 == 0) {
                mesh.net.set_default(dice.below(4) == 0 ? severed : bad);
            }
            // An even topic is class 2. An odd one is class 1, with one key.
            const std::uint64_t topic = dice.below(8);
            SendOptions options{.channel = static_cast<unsigned>(dice.below(3))};
            if (dice.below(3) == 0) {
                options.ttl = std::chrono::milliseconds(1 + dice.below(200));
            }
            if (topic % 2 == 1 || dice.below(4) == 0) {
                options.key = 7;
            }
            const std::string text =
                numbered(number, 8 + dice.below(dice.below(20) == 0 ? 30'000 : 600));
            const PublishResult result =
                mesh[0].publish(std::to_string(topic), topic % 2 == 0 ? ordered : unordered,
                                bytes_of(text), options);
            if (result.accepted > 0) {
                awaited[result.id] = number;
            }
            mesh.run_for(std::chrono::milliseconds(dice.below(4) == 0 ? dice.below(80) : 0));
        }
        mesh.net.set_default(radio);
        mesh.run_for(30s);
        EXPECT_TRUE(awaited.empty());
        const std::vector<int> numbers = listener.numbers();
        std::map<std::string, int> newest;
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            ASSERT_GT(numbers[i] + 1, std::exchange(newest[listener.topics[i]], numbers[i] + 1));
        }
        const std::set<int> seen(numbers.begin(), numbers.end());
        EXPECT_GT(seen.size(), 100U);
        for (const auto& [number, outcome] : outcomes) {
            ASSERT_TRUE(outcome == Outcome::Unknown ||
                        seen.contains(number) == (outcome == Outcome::Delivered));
        }
    }
}

} // namespace
} // namespace taut::rig
