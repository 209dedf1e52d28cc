// A subscriber or a server whose handlers cannot keep up.

#include "messaging/rig.h"
#include "services/messaging/rests.h"

namespace taut::rig {
namespace {

struct SlowHandlers : testing::Test {
    SlowHandlers() { mesh.form(2); }

    void work() { mesh.net.advance(10ms); }

    /// Calls `produce` once for each millisecond that passes, and `probe` for every hundredth.
    void drive(Duration duration, const std::function<void()>& produce,
               const std::function<void(std::size_t)>& probe) {
        start = mesh.now();
        for (std::size_t tick = 0; mesh.now() < start + duration; mesh.net.advance(1ms)) {
            for (; start + tick * 1ms <= mesh.now(); ++tick) {
                produce();
                if (tick % 100 == 0) {
                    probe(tick / 100);
                }
            }
            mesh[0].step();
            mesh[1].step();
        }
    }

    Cluster mesh{1, radio, {.session = {.send_buffer = 100'000}}};
    Time start{};
};

struct ASlowTopic : SlowHandlers, testing::WithParamInterface<std::tuple<int, int>> {};

TEST_P(ASlowTopic, HoldsUpNoOtherTopicAndNoRequest) {
    const auto [slow_size, quick_size] = GetParam();
    std::size_t handled = 0;
    const Subscription slow = mesh[1].subscribe("slow", [&](auto&, auto, const Message& message) {
        EXPECT_EQ(std::stoul(text_of(message.payload)), handled++);
        work();
    });
    const Listener quick(mesh, 1, "quick");
    mesh[1].serve("echo",
                  [](const Member&, ByteSpan bytes, const Responder& r) { r.reply(bytes); });
    mesh.run_for(1s);
    std::size_t accepted = 0;
    std::size_t replies = 0;
    drive(
        5s,
        [&, size = slow_size] {
            accepted +=
                mesh[0].publish("slow", ordered, bytes_of(numbered(accepted, size))).accepted;
        },
        [&, size = quick_size](std::size_t number) {
            mesh[0].publish("quick", ordered, bytes_of(numbered(number, size)));
            mesh[0].request("node-1", "echo", test::Bytes(512), 400ms, [&](const Reply& reply) {
                EXPECT_EQ(reply.status, RequestStatus::Replied);
                ++replies;
            });
        });
    EXPECT_GE(handled, 400U);
    EXPECT_GE(replies, 47U);
    ASSERT_GE(quick.texts.size(), 47U);
    EXPECT_LE(std::ranges::max(quick.delays(start, 100ms)), 300);
}

INSTANTIATE_TEST_SUITE_P(, ASlowTopic,
                         testing::Combine(testing::Values(16, 2000), testing::Values(16, 5000)));

/// The simulator charges nothing for passing over a backlog, so this plays the clock.
TEST(ARestingTopic, IsNotBlamedForTheTimeThatPassingOverItTook) {
    detail::messaging::Rests rests;
    rests.on_time_used_up(1, 1, 10ms);
    for (int held = 0; held < 100'000; ++held) {
        ASSERT_TRUE(rests.passes_over(1, 1));
    }
    EXPECT_FALSE(rests.passes_over(1, 2));
    rests.end(24ms);
    for (Time now = 24ms; now < 70ms; now += 10ms) {
        rests.on_time_used_up(1, 1, now);
        EXPECT_TRUE(rests.empty()) << ms(now);
    }
    rests.on_time_used_up(1, 1, 84ms);
    EXPECT_FALSE(rests.empty());
}

TEST_F(SlowHandlers, OfAServiceHoldUpNoTopic) {
    mesh[1].serve("slow", [&](auto&&...) { work(); });
    const Listener quick(mesh, 1, "quick");
    mesh.run_for(1s);
    drive(
        3s, [&] { mesh[0].request("node-1", "slow", {}, 60s, {}); },
        [&](std::size_t number) { mesh[0].publish("quick", ordered, bytes_of(numbered(number))); });
    ASSERT_GE(quick.texts.size(), 28U);
    EXPECT_LE(std::ranges::max(quick.delays(start, 100ms)), 150);
}

TEST_F(SlowHandlers, KeepNoRequestFromTimingOut) {
    mesh[1].on_message([&](auto&&...) { work(); });
    Responder held;
    mesh[0].serve("never", [&](const Member&, ByteSpan, Responder r) { held = std::move(r); });
    std::optional<Time> ended;
    drive(
        2s, [&] { mesh[0].send("node-1", ordered, {}); },
        [&](std::size_t number) {
            if (number == 5) {
                mesh[1].request("node-0", "never", {}, 500ms, [&](auto&) { ended = mesh.now(); });
            }
        });
    ASSERT_TRUE(ended);
    EXPECT_NEAR(ms(*ended - start), 1000, 40);
}

TEST_F(SlowHandlers, AreGivenTheNewestValueOfAKeyInEveryClass) {
    for (const Class cls : {Class::Unreliable, unordered, ordered}) {
        mesh.run_for(1s); // What the last round left is dropped.
        std::size_t published = 0;
        std::size_t handled = 0;
        const Subscription slow = mesh[1].subscribe("a", [&](auto&, auto, const Message& message) {
            EXPECT_LE(published - std::stoul(text_of(message.payload)), 100U) << int(cls);
            ++handled;
            work();
        });
        mesh.run_for(1s);
        drive(
            2s, [&] { mesh[0].publish("a", cls, bytes_of(numbered(published++)), {.key = 1}); },
            [](std::size_t /*number*/) {});
        EXPECT_GE(handled, 100U);
    }
}

} // namespace
} // namespace taut::rig
