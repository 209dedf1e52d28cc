#include "workloads/trial.h"

namespace taut::bench {
namespace {

constexpr std::uint64_t ip_and_udp_headers = 28;

class SimulatedEnd final : public Steppable {
public:
    SimulatedEnd(End& end, UdpTransport& transport) : end_(end), transport_(transport) {}

    void step() override { end_.step(); }
    std::optional<Time> next_deadline() const override { return end_.next_deadline(); }
    UdpTransport& transport() const override { return transport_; }

private:
    End& end_;
    UdpTransport& transport_;
};

std::uint64_t ip_bytes(const SimStats& stats) {
    return stats.bytes + ip_and_udp_headers * stats.datagrams;
}

} // namespace

Record simulate_latency(const LatencyCase& what, std::uint64_t seed, const Timing& timing) {
    const auto& settings = std::get<TautSettings>(what.contender->settings);
    SimNet net(seed, what.row->link);
    std::vector<PipePair> pipes;
    std::vector<UdpTransport*> transports;
    for (int flow = 1; flow <= what.row->flows; ++flow) {
        const Endpoint a(address_of_host(0), static_cast<std::uint16_t>(flow));
        const Endpoint b(address_of_host(1), static_cast<std::uint16_t>(flow));
        transports.insert(transports.end(), {&net.endpoint(a), &net.endpoint(b)});
        pipes.push_back({make_taut_pipe(net.endpoint(a), b, settings),
                         make_taut_pipe(net.endpoint(b), a, settings)});
    }

    const Trial trial(what, pipes, net.now(), 0, timing);
    std::deque<SimulatedEnd> ends;
    std::vector<Steppable*> actors;
    actors.reserve(transports.size());
    for (std::size_t i = 0; i < transports.size(); ++i) {
        actors.push_back(&ends.emplace_back(*trial.ends()[i], *transports[i]));
    }
    net.run_for(actors, timing.warm_up);
    const std::uint64_t before = ip_bytes(net.stats());
    net.run_for(actors, timing.counted);
    const std::uint64_t wire_bytes = ip_bytes(net.stats()) - before;
    net.run_for(actors, timing.drain);
    return trial.record("simnet", wire_bytes);
}

} // namespace taut::bench
