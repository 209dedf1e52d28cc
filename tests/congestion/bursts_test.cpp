// Flows that do not fill their link, and so teach their controller little about it.

#include <gtest/gtest.h>

#include "congestion/support/testbed.h"

namespace taut::test {
namespace {

/// Wide for a few bursts, and then `link`.
Testbed::Connection& connect_and_narrow(Testbed& bed, const Impairments& link, std::size_t burst) {
    Testbed::Connection& connection = bed.connect();
    Testbed::Flow& bursts = bed.start(connection, {.bytes = burst, .per_second = 5});
    bed.run(3s);
    bursts.stopped = true;
    bed.run(300ms);
    bed.change(link, {.delay = link.delay});
    return connection;
}

TEST(Bursts, ALinkThatNarrowedUnderAnUnusedWindowIsNotFlooded) {
    for (const auto& [rate, queue] : {std::pair(100 * kbit, 300ms), std::pair(400 * kbit, 100ms)}) {
        for (const Duration rtt : {0ms, 10ms, 40ms}) {
            for (const double load : {0.8, 0.9, 1.0, 1.3}) {
                Testbed bed({.delay = rtt / 2});
                auto& connection = connect_and_narrow(bed, link_of(rate, rtt, queue), 60'000);
                bed.start(connection,
                          {.bytes = 2000, .per_second = load * rate / 16'000, .channel = 1});
                bed.run(5s);
                bed.start(connection, {.bytes = 2000, .channel = 2});
                bed.run(5s);
                bed.measure(15s);
                EXPECT_LE(bed.overflow(), 0.1) << rate << ' ' << in_seconds(rtt) << ' ' << load;
            }
        }
    }
}

TEST(Bursts, ResendsDoNotFallInStepWithPeriodicMessagesThatFillTheQueue) {
    constexpr std::size_t bytes = 4000;
    for (const double rate : {100 * kbit, 250 * kbit, 1 * mbit}) {
        const auto on_the_link = std::chrono::microseconds(static_cast<int>(8e6 * bytes / rate));
        for (const int load : {60, 70, 80}) {
            const Duration period = on_the_link * 100 / load;
            for (int percent = 85; percent <= 105; ++percent) {
                const Duration rtt = period * percent / 100;
                Testbed bed({.delay = rtt / 2});
                auto& connection =
                    connect_and_narrow(bed, link_of(rate, rtt, on_the_link * 3 / 2), 20'000);
                const Testbed::Flow& flow =
                    bed.start(connection,
                              {.bytes = bytes, .per_second = 1 / in_seconds(period), .channel = 1});
                bed.run(15s);
                bed.measure(15s);
                EXPECT_NEAR(bed.goodput(flow) / (rate * load / 100), 1, 0.4)
                    << rate << ' ' << load << ' ' << percent;
            }
        }
    }
}

} // namespace
} // namespace taut::test
