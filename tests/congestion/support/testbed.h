#pragma once

#include <deque>
#include <vector>

#include "taut/session.h"
#include "taut/sim_net.h"

namespace taut::test {

using namespace std::chrono_literals;

inline constexpr double kbit = 1e3;
inline constexpr double mbit = 1e6;

/// One way of a link: its rate in IP bits, its round trip, and its queue as time at that rate.
Impairments link_of(double rate, Duration rtt, Duration queue, double loss = 0);

/// The value below which `share` of them lie.
Duration percentile(std::vector<Duration> values, double share);

inline double in_seconds(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

struct Workload {
    std::size_t bytes = 16'000; ///< At least 8.
    double per_second = 0;      ///< 0 for as many as are accepted.
    Class cls = Class::ReliableOrdered;
    unsigned channel = 0;
    std::optional<std::uint64_t> key = std::nullopt;
};

/// Connections whose data shares bottleneck 1, and whose acks share bottleneck 2.
class Testbed {
public:
    /// What one workload has had delivered since `measure`.
    struct Flow {
        Workload workload;
        Session* sender = nullptr;
        Time next{};
        bool stopped = false;
        std::uint64_t bytes = 0;
        std::vector<Duration> latencies{};
    };

    struct Connection {
        Connection(SimNet& net, std::uint16_t port, const Config& config);

        Endpoint from;
        Endpoint to;
        Session sender;
        Session receiver;
    };

    explicit Testbed(const Impairments& both_ways, std::uint64_t seed = 1)
        : Testbed(both_ways, both_ways, seed) {}
    Testbed(const Impairments& out, const Impairments& back, std::uint64_t seed = 1);

    Connection& connect(const Config& config = {}, Duration extra_rtt = {});
    Flow& start(Connection& connection, const Workload& workload = {});
    Flow& start(const Workload& workload = {}) { return start(connect(), workload); }

    /// For datagrams sent from now on.
    void change(const Impairments& out, const Impairments& back);

    void run(Duration duration);

    /// Starts every figure afresh, and runs.
    void measure(Duration duration);

    /// Payload bits per second.
    double goodput(const Flow& flow) const;
    Duration queue(double share = 0.5) const { return percentile(waits_, share); }

    /// The share of the data's bytes that found the queue full or the policer empty.
    double overflow() const;

    SimNet net;

private:
    void lay(const Connection& connection, Duration extra_rtt);
    void offer(Flow& flow);

    Impairments out_;
    Impairments back_;
    std::deque<Connection> connections_;
    std::deque<Flow> flows_;
    std::vector<Steppable*> actors_;
    std::vector<std::byte> payload_;
    Time measured_from_{};
    std::vector<Duration> waits_;
    std::uint64_t bytes_sent_ = 0;
    std::uint64_t bytes_overflowed_ = 0;
};

} // namespace taut::test
