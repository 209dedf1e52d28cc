#include "congestion/support/cell.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "base/random.h"

namespace taut::test {
namespace {

constexpr double packet_bits = 8 * 1228;

Duration time_for(double packets, double rate) {
    return Duration(static_cast<Duration::rep>(1e9 * packets * packet_bits / rate));
}

template <typename Value>
Value pick(detail::Random& random, std::initializer_list<Value> values) {
    return values.begin()[random.below(values.size())];
}

/// Payload for each IP byte, when messages fill packets as well as they can.
double efficiency(std::size_t message) {
    constexpr double room = 1180;
    constexpr double headers = 48;
    const auto bytes = static_cast<double>(message);
    const double each = std::max<double>(static_cast<int>(room / (bytes + 2)), 0);
    return each > 0 ? each * bytes / (each * (bytes + 2) + headers) : 1168.0 / 1228;
}

} // namespace

Cell::Cell(std::uint64_t number, double most_packets) : seed(number) {
    detail::Random random(detail::derive(number, 0));
    const auto time = [&random](std::initializer_list<Duration> values) {
        return pick(random, values);
    };
    do {
        rate = pick(random, {9.6 * kbit, 64 * kbit, 256 * kbit, 1 * mbit, 4 * mbit, 20 * mbit,
                             100 * mbit, 1000 * mbit, 10'000 * mbit});
        rtt = time({100us, 2ms, 10ms, 30ms, 100ms, 300ms, 600ms, 2s});
        queue = std::max(time({2ms, 10ms, 30ms, 100ms, 300ms, 2s}), time_for(3.1, rate));
        queue = std::min(queue, time_for(20'000, rate));
        link = link_of(rate, rtt, queue, pick(random, {0.0, 0.0, 0.01, 0.05, 0.1, 0.2}));
        link.fade = link.loss > 0 ? time({0ms, 0ms, 20ms}) : 0ms;
        link.jitter = std::min(time({0ms, 0ms, 2ms, 10ms, 40ms}), rtt / 4);
        link.keep_order = random.chance(0.5);
        link.reorder = pick(random, {0.0, 0.0, 0.02});
        link.pause = time({0ms, 0ms, 0ms, 50ms, 300ms});
        link.pause_every = 10 * std::max<Duration>(link.pause, 100ms);
        warm_up = std::max({30 * (rtt + link.reorder_delay * (link.reorder > 0 ? 1 : 0)),
                            time_for(200, rate), link.pause > 0ms ? link.pause_every : 0ms,
                            link.fade * 100, std::min<Duration>(5s, time_for(20'000, rate))});
    } while (3 * warm_up > time_for(most_packets, rate));
    message = pick<std::size_t>(random, {32, 512, 1100, 4000, 30'000});
    if (time_for(static_cast<double>(message) / 1200, rate) > warm_up / 20) {
        message = 4000;
    }
}

Cell::Result Cell::run(const Observer& observer) const {
    Testbed bed(link, seed);
    Testbed::Connection& connection = bed.connect();
    connection.sender.observe(observer);
    const Testbed::Flow& flow = bed.start(connection, {.bytes = message});
    bed.run(warm_up);
    bed.measure(2 * warm_up);
    const double awake = 1 - in_seconds(link.pause) / in_seconds(link.pause_every);
    const double ideal = rate * awake * (1 - link.loss) * efficiency(message);
    return {bed.goodput(flow) / ideal, bed.overflow(), bed.queue()};
}

std::string Cell::describe() const {
    std::ostringstream text;
    const auto add = [&text](const char* name, Duration time) {
        if (time > Duration{}) {
            text << ", " << name << ' ' << 1000 * in_seconds(time) << " ms";
        }
    };
    text << "seed " << seed << ": " << rate / mbit << " Mbit/s";
    add("round trip", rtt);
    add("queue", queue);
    text << ", loss " << 100 * link.loss << '%';
    add("fades", link.fade);
    add(link.keep_order ? "jitter in order" : "jitter", link.jitter);
    add("pauses", link.pause);
    text << (link.reorder > 0 ? ", reordering" : "") << ", messages of " << message << " B";
    return text.str();
}

} // namespace taut::test
