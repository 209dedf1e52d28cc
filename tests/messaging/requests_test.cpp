#include <map>

#include "messaging/rig.h"

namespace taut::rig {
namespace {

using enum RequestStatus;
using Results = std::vector<std::pair<RequestStatus, std::string>>;

struct Requests : testing::Test {
    Requests() { mesh.form(3); }

    RequestId ask(std::string_view name, Duration timeout = 1s, std::string_view text = "ping",
                  std::string_view member = "node-1") {
        return mesh[0].request(member, name, bytes_of(text), timeout, [this](const Reply& reply) {
            results.emplace_back(reply.status, text_of(reply.payload) + std::string(reply.error));
            ended = mesh.now();
        });
    }

    void serve_echo(std::size_t node = 1) {
        mesh[node].serve("echo",
                         [this](const Member&, ByteSpan payload, const Responder& responder) {
                             ++runs;
                             responder.reply(payload);
                         });
    }

    void serve_later() {
        mesh[1].serve("later", [this](const Member&, ByteSpan, Responder responder) {
            ++runs;
            deferred = std::move(responder);
        });
    }

    RequestStatus only_status() const {
        EXPECT_EQ(results.size(), 1U);
        return results.at(0).first;
    }

    Cluster mesh{1, radio};
    Results results;
    Time ended{};
    int runs = 0;
    Responder deferred;
};

TEST_F(Requests, EndInTheReplyOfAnotherMemberOrOfTheNodeItself) {
    serve_echo(0);
    serve_echo(1);
    ask("echo", 1s, "other");
    ask("echo", 1s, "self", "node-0");
    EXPECT_EQ(runs, 0);
    mesh.run_for(2s);
    EXPECT_EQ(results, (Results{{Replied, "self"}, {Replied, "other"}}));
}

TEST_F(Requests, EndInTheHandlersError) {
    mesh[1].serve("fails", [](const Member&, ByteSpan, const Responder& r) { r.fail("jammed"); });
    mesh[1].serve("throws", [](auto&&...) { throw std::runtime_error("thrown"); });
    mesh[1].serve("forgets", [](auto&&...) {});
    mesh[1].serve("floods", [](const Member&, ByteSpan, const Responder& responder) {
        EXPECT_FALSE(responder.reply(test::Bytes(1 << 20)));
    });
    for (const char* const name : {"fails", "throws", "forgets", "floods"}) {
        ask(name);
        mesh.run_for(200ms);
    }
    EXPECT_EQ(results, (Results{{Failed, "jammed"},
                                {Failed, "thrown"},
                                {Failed, "the handler gave no answer"},
                                {Failed, "the answer is too long for max_message"}}));
}

TEST_F(Requests, EndInNoServiceWhetherOrNotTheMemberServesAnything) {
    ask("echo");
    mesh.run_for(200ms);
    serve_echo();
    ask("other");
    mesh[1].serve("echo", {});
    ask("echo");
    mesh.run_for(2s);
    EXPECT_EQ(results, Results(3, {NoService, "the member has no such service"}));
}

TEST_F(Requests, ThatCannotBeSentAreNotRunAndSayWhy) {
    ask("echo", 1s, "", "nobody");
    ask("a//b");
    ask("echo", 0s);
    ask("echo", 1s, std::string(1 << 20, 'x'));
    EXPECT_TRUE(results.empty());
    mesh.run_for(1ms);
    EXPECT_EQ(results, (Results{{NotRun, "no member has that name"},
                                {NotRun, "that is not the name of a service"},
                                {NotRun, "the timeout is not positive"},
                                {NotRun, "the request is too long for max_message"}}));
}

TEST_F(Requests, ThatNeverLeftAreNotRunEvenWhenTheLinkReturns) {
    mesh.start(3).join({Cluster::address(2)});
    serve_echo(3);
    ASSERT_TRUE(mesh.time_to_agree());
    ASSERT_EQ(mesh[0].stats("node-3")->packets_sent, 0U);
    mesh.partition({3});
    ask("echo", 300ms, "", "node-3");
    const Time start = mesh.now();
    mesh.run_for(400ms);
    mesh.net.heal();
    mesh.run_for(3s);
    EXPECT_EQ(only_status(), NotRun);
    EXPECT_EQ(ended - start, 300ms);
    EXPECT_EQ(runs, 0);
}

TEST_F(Requests, TellTheirHandlerHowLongItHas) {
    std::vector<double> left;
    for (const std::size_t node : {0, 1}) {
        mesh[node].serve("s", [&, node](auto&&...) {
            left.push_back(ms(mesh[node].expiry_in_hand().value() - mesh.now()));
        });
        ask("s", 1s, "", Cluster::name(node));
    }
    mesh.run_for(1s);
    ASSERT_EQ(left.size(), 2U);
    EXPECT_EQ(left[0], 1000);
    EXPECT_NEAR(left[1], 1000 - 45 + 15, 1); // A handshake and a trip, and a trip of slack.
    EXPECT_FALSE(mesh[1].expiry_in_hand());
}

TEST_F(Requests, MayBeAnsweredLaterAndOnlyOnce) {
    serve_later();
    ask("later", 5s);
    mesh.run_for(2s);
    EXPECT_TRUE(deferred.reply(bytes_of("done")));
    EXPECT_FALSE(deferred.fail("again"));
    mesh.run_for(5s);
    EXPECT_EQ(results, (Results{{Replied, "done"}}));
    EXPECT_FALSE(deferred.cancelled());
}

TEST_F(Requests, ThatTimeOutInTheHandlerAreUnknownAndItIsTold) {
    serve_later();
    const Time start = mesh.now();
    ask("later");
    mesh.run_for(2s);
    EXPECT_EQ(only_status(), Unknown);
    EXPECT_EQ(ended - start, 1s);
    EXPECT_TRUE(deferred.cancelled());
    EXPECT_FALSE(deferred.reply({}));
}

TEST_F(Requests, TimeOutInTheHandlerEvenIfTheCallerIsGone) {
    serve_later();
    ask("later");
    mesh.run_for(200ms);
    int told = 0;
    deferred.on_cancel([&] { ++told; });
    mesh.crash(0);
    mesh.run_for(790ms);
    EXPECT_FALSE(deferred.cancelled());
    mesh.run_for(30ms);
    EXPECT_TRUE(deferred.cancelled());
    EXPECT_EQ(told, 1);
}

TEST_F(Requests, MayBeOwnedByTheirOwnHandlerForCancelling) {
    serve_later();
    const std::vector<std::function<void(const Responder&)>> endings{
        [](const Responder& responder) { responder.reply({}); },
        [&](const Responder&) { mesh.run_for(1s); }, [&](const Responder&) { mesh.crash(1); }};
    for (const auto& end : endings) {
        ask("later");
        mesh.run_for(200ms);
        const auto witness = std::make_shared<int>();
        deferred.on_cancel([witness, own = deferred] {});
        end(std::exchange(deferred, {}));
        EXPECT_EQ(witness.use_count(), 1);
    }
}

TEST_F(Requests, ThatAreDeclinedAreNotRun) {
    mesh[1].serve("busy", [](const Member&, ByteSpan, const Responder& responder) {
        EXPECT_TRUE(responder.decline("charging"));
        EXPECT_FALSE(responder.reply({}));
    });
    ask("busy");
    mesh.run_for(200ms);
    EXPECT_EQ(results, (Results{{NotRun, "charging"}}));
}

TEST_F(Requests, AreAnsweredByAHandlerThatLeavesFirst) {
    mesh[1].serve("stop", [&](const Member&, ByteSpan, const Responder& responder) {
        mesh[1].leave();
        EXPECT_TRUE(responder.reply(bytes_of("stopping")));
    });
    ask("stop");
    EXPECT_TRUE(mesh.run_for(5s, [&] { return mesh[1].state() == NodeState::Left; }));
    EXPECT_EQ(results, (Results{{Replied, "stopping"}}));
}

TEST_F(Requests, InABurstAreAllAnsweredThoughThatIsManyBuffers) {
    const std::string text(100'000, 'x');
    mesh[1].serve("map", [&](auto&, auto, const Responder& r) { r.reply(bytes_of(text)); });
    for (std::size_t i = 0; i < 50; ++i) {
        ask("map", 10s, i % 2 == 0 ? text : "");
    }
    mesh.run_for(10s, [&] { return results.size() == 50; });
    EXPECT_TRUE(results == Results(50, {Replied, text}));
}

TEST(RequestsWithoutRoomForTheirAnswers, AreNotRunOrFailAndNoneIsLeftUnknown) {
    for (const bool defers : {false, true}) {
        Cluster mesh(1, radio, {.session = {.send_buffer = 20'000}});
        mesh.form(2);
        std::vector<Responder> deferred;
        std::size_t runs = 0;
        mesh[1].serve("map", [&](auto&, auto, const Responder& responder) {
            ++runs;
            defers ? deferred.push_back(responder) : void(responder.reply(test::Bytes(5000)));
        });
        std::map<RequestStatus, std::size_t> ends;
        for (std::size_t i = 0; i < 50; ++i) {
            mesh[0].request("node-1", "map", {}, 10s, [&](const Reply& r) { ++ends[r.status]; });
        }
        mesh.run_for(200ms);
        for (const Responder& responder : deferred) {
            responder.reply(test::Bytes(5000));
        }
        mesh.run_for(3s);
        EXPECT_GT(ends[Replied], 0U);
        EXPECT_GT(ends[defers ? Failed : NotRun], 0U);
        EXPECT_EQ(ends[Replied] + ends[Failed], runs);
        EXPECT_EQ(ends[NotRun], 50 - runs);
    }
}

TEST_F(Requests, AreCancelledBeforeOrAfterTheyLeave) {
    serve_later();
    EXPECT_TRUE(mesh[0].cancel(ask("later")));
    const RequestId second = ask("later");
    mesh.run_for(200ms);
    int told = 0;
    deferred.on_cancel([&] { ++told; });
    EXPECT_TRUE(mesh[0].cancel(second));
    EXPECT_FALSE(mesh[0].cancel(second));
    mesh.run_for(2s);
    EXPECT_EQ(results, (Results{{NotRun, "the request was cancelled"},
                                {Unknown, "the request was cancelled"}}));
    EXPECT_EQ(runs, 1);
    EXPECT_EQ(told, 1);
}

TEST_F(Requests, CancelledInAnOutageAreNotRunAfterIt) {
    serve_echo();
    mesh.partition({1});
    const RequestId id = ask("echo", 10s);
    mesh.run_for(300ms);
    mesh[0].cancel(id);
    mesh.run_for(100ms);
    mesh.net.heal();
    mesh.run_for(3s);
    EXPECT_EQ(results.size(), 1U);
    EXPECT_EQ(runs, 0);
}

TEST_F(Requests, AreUnknownSoonAfterTheServerRestartsAndAreNotRunAgain) {
    serve_later();
    ask("later", 60s);
    mesh.run_for(200ms);
    mesh.start(1).join({Cluster::address(2)});
    serve_later();
    EXPECT_FALSE(deferred.reply({}));
    mesh.run_for(5s);
    EXPECT_EQ(only_status(), Unknown);
    EXPECT_EQ(runs, 1);
}

TEST_F(Requests, HaveAllEndedWhenTheCallerHasLeft) {
    serve_later();
    ask("later", 60s);
    mesh[0].serve("own", [held = Responder()](const Member&, ByteSpan, Responder r) mutable {
        held = std::move(r);
    });
    ask("own", 60s, "", "node-0");
    mesh.run_for(200ms);
    mesh[0].leave();
    ASSERT_TRUE(mesh.run_for(5s, [&] { return mesh[0].state() == NodeState::Left; }));
    EXPECT_EQ(results, Results(2, {Unknown, "the connection ended before an answer"}));
    mesh.run_for(1s);
    EXPECT_TRUE(deferred.cancelled());
}

TEST(RequestsAtRandom, EachEndsOnceInTimeWithATrueResultAndNoneRunsTwice) {
    std::map<RequestStatus, int> totals;
    for (std::uint64_t seed = 1; seed <= seeds(60); ++seed) {
        SCOPED_TRACE(seed);
        Cluster mesh(seed, radio, {.session = {.peer_timeout = 2s}});
        std::map<std::string, int> runs;
        mesh.on_start = [&](std::size_t /*i*/, Node& node) {
            node.serve("echo", [&](const Member&, ByteSpan payload, const Responder& responder) {
                ++runs[text_of(payload)];
                responder.reply(payload);
            });
        };
        mesh.form(3);
        constexpr Impairments bad{.loss = 0.2, .delay = 15ms, .jitter = 10ms, .dup = 0.1};
        constexpr std::size_t count = 600;
        std::map<std::string, RequestStatus> results;
        detail::Random& dice = mesh.random;
        for (std::size_t i = 0; i < count; ++i) {
            if (i % 40 == 0) {
                mesh.net.set_default(dice.below(4) == 0 ? severed : bad);
            }
            if (dice.below(200) == 0) {
                mesh.start(1).join({Cluster::address(2)});
            }
            const std::string text = numbered(i, 8 + dice.below(3000));
            const Duration timeout = std::chrono::milliseconds(10 + dice.below(3000));
            const RequestId id = mesh[0].request(
                "node-1", "echo", bytes_of(text), timeout,
                [&, text, due = mesh.now() + timeout](const Reply& reply) {
                    EXPECT_TRUE(results.emplace(text, reply.status).second);
                    EXPECT_LE(mesh.now(), due);
                    EXPECT_TRUE(reply.status != Replied || text_of(reply.payload) == text);
                });
            mesh.run_for(std::chrono::milliseconds(dice.below(100)));
            if (dice.below(10) == 0) {
                mesh[0].cancel(id);
            }
        }
        mesh.net.set_default(radio);
        mesh.run_for(20s);
        ASSERT_EQ(results.size(), count);
        for (const auto& [text, status] : results) {
            ++totals[status];
            ASSERT_LE(runs[text], status == NotRun ? 0 : 1);
            ASSERT_GE(runs[text], status == Replied ? 1 : 0);
        }
    }
    EXPECT_EQ(totals.size(), 3U);
    EXPECT_GT(totals[Replied], totals[Unknown]);
}

} // namespace
} // namespace taut::rig
