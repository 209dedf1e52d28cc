#include <gtest/gtest.h>

#include <cmath>

#include "workloads/batches.h"
#include "workloads/ends.h"
#include "workloads/latency.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// A pipe whose clock and room the test sets, and which delivers at once to `peer`.
struct ScriptedPipe final : Pipe {
    explicit ScriptedPipe(const Time& time) : clock(time) {}

    bool establish() override { return true; }
    bool send(ByteSpan message) override {
        for (int i = 0; i < copies; ++i) {
            peer->on_message(message);
        }
        return copies > 0;
    }
    void step() override {}
    void flush() override {}
    std::optional<Time> next_deadline() const override { return std::nullopt; }
    Time now() const override { return clock; }
    int fd() const override { return -1; }

    const Time& clock;
    Pipe* peer = nullptr;
    int copies = 1;
};

struct Stream : testing::Test {
    Stream() { out.peer = &in; }

    void run_until(Time end) {
        for (; clock < end; clock += 1ms) {
            sender.step();
        }
    }

    Time clock{};
    ScriptedPipe out{clock};
    ScriptedPipe in{clock};
    Tally tally{{1s, 2s}};
    StreamSender sender{out, 64, {0s, 1000}, tally};
    StreamReceiver receiver{in, 64, {0s, 1000}, tally};
};

TEST_F(Stream, AStalledSenderIsChargedFromWhenEachMessageWasDue) {
    run_until(1500ms);
    out.copies = 0;
    run_until(1600ms);
    EXPECT_EQ(sender.next_deadline(), std::nullopt);
    out.copies = 1;
    run_until(3s);
    EXPECT_EQ(tally.samples(), 1000U);
    EXPECT_EQ(tally.percentile_ms(500), 0);
    EXPECT_EQ(tally.percentile_ms(990), 90);
    EXPECT_EQ(tally.percentile_ms(999), std::nullopt);
}

TEST_F(Stream, MessagesThatNeverArriveCountAsTheSlowest) {
    run_until(1980ms);
    EXPECT_EQ(tally.missing(), 20U);
    EXPECT_EQ(tally.percentile_ms(980), 0);
    EXPECT_TRUE(std::isinf(tally.percentile_ms(990).value()));
}

TEST_F(Stream, ASecondDeliveryFailsTheRun) {
    out.copies = 2;
    EXPECT_THROW(run_until(1ms), std::runtime_error);
}

TEST(SimulatedWorkload, ACleanRequestTakesOneRoundTripAndPaysItsHeaders) {
    const LatencyRow& row = latency_rows().front();
    ASSERT_EQ(row.name, "rr-0");
    const Record record = simulate_latency({&row, &contender_named("taut")}, 1, {1s, 3s, 1s});
    EXPECT_EQ(record.at("samples"), "1600");
    EXPECT_EQ(record.at("p99_ms"), "30");
    EXPECT_GT(std::stod(record.at("wire")), (512.0 + 28) / 512);
    EXPECT_LT(std::stod(record.at("wire")), 1.15);
}

TEST(Batches, HoldEveryCaseAndKeepUnderTheLoad) {
    std::vector<Batch> rows;
    std::size_t cases = 0;
    for (const LatencyRow& row : latency_rows()) {
        Batch& batch = rows.emplace_back();
        for (const std::string& transport : row.transports) {
            batch.push_back({&row, &contender_named(transport)});
        }
        cases += batch.size();
    }
    for (const double max_load : {1.0, 10'000.0, 30'000.0}) {
        std::size_t packed = 0;
        for (const Batch& batch : pack_batches(rows, max_load)) {
            EXPECT_TRUE(batch.size() == 1 || estimated_load(batch) <= max_load + 1);
            packed += batch.size();
        }
        EXPECT_EQ(packed, cases);
    }
}

TEST(SelfCheck, TellsAWrongLossOrDelayFromChance) {
    const auto sounding = [](std::size_t arrived, Duration delay) {
        return Sounding{3000, 1s, std::vector<Duration>(arrived, delay)};
    };
    const Impairments link{.loss = 0.05, .delay = 15ms};
    EXPECT_FALSE(mismatch(sounding(2830, 15300us), link));
    EXPECT_TRUE(mismatch(sounding(3000, 15ms), link));
    EXPECT_TRUE(mismatch(sounding(2700, 15ms), link));
    EXPECT_TRUE(mismatch(sounding(2850, 30ms), link));
    EXPECT_TRUE(mismatch(sounding(2999, 15ms), {.delay = 15ms}));
}

TEST(Pipes, EachCarriesABulkFlowInOrderOnLoopback) {
    for (const char* name : {"tcp", "enet", "taut"}) {
        const Contender& contender = contender_named(name);
        if (contender.obstacle()) {
            continue;
        }
        const PipePair pipes = contender.make_pipes(Host::loopback(), Host::loopback(), 500);
        establish_all({pipes.a.get(), pipes.b.get()});
        BulkSender sender(*pipes.a, 500);
        BulkReceiver receiver(*pipes.b, 500);
        Reactor reactor;
        reactor.add(sender);
        reactor.add(receiver);
        for (int turn = 0; turn < 3000 && receiver.count() < 20'000; ++turn) {
            reactor.run_until(monotonic_now() + 10ms);
        }
        EXPECT_GE(receiver.count(), 20'000U) << name;
    }
}

TEST(TunLink, LosesItsShareRepeatablyAndCountsEveryIpByte) {
    std::optional<Link> link;
    try {
        link.emplace(Backend::Tun, 1);
    } catch (const std::system_error& error) {
        GTEST_SKIP() << error.what();
    }
    const Carrier carrier({link->board()}, Carrier::Traffic::Heavy);
    const auto probe_once = [&] {
        link->impair({.loss = 0.2, .delay = 5ms});
        Probe probe(link->a(), link->b(), monotonic_now(), 50ms, 1000);
        Reactor reactor;
        reactor.add(probe);
        // However busy the machine, wait until nothing more arrives.
        std::size_t arrived = 0;
        do {
            arrived = probe.sounding().delays.size();
            reactor.run_until(monotonic_now() + 300ms);
        } while (probe.sounding().delays.size() > arrived);
        return probe.sounding();
    };
    const Sounding first = probe_once();
    EXPECT_NEAR(first.loss(), 0.2, 0.05);
    EXPECT_GE(first.delay_at(0), 5ms);
    EXPECT_EQ(link->wire_bytes(), 1000 * (28 + sizeof(std::size_t)));
    EXPECT_EQ(probe_once().delays.size(), first.delays.size());
}

} // namespace
} // namespace taut::bench
