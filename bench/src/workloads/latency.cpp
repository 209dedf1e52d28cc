#include "workloads/latency.h"

#include "rig/cores.h"
#include "workloads/trial.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// A case with its own link, so that the link's byte count is the case's.
struct Lane {
    LatencyCase what;
    Link link;
    std::vector<PipePair> pipes{};
    std::unique_ptr<Trial> trial = nullptr;
    std::uint64_t wire_bytes_before = 0;
    std::uint64_t wire_bytes = 0;
};

/// Handshakes cross the link's delay but not its loss: a lost SYN would cost TCP whole seconds.
void connect_lanes(std::deque<Lane>& lanes) {
    for (Lane& lane : lanes) {
        lane.link.impair({.delay = lane.what.row->link.delay});
    }
    std::vector<Pipe*> pipes;
    for (Lane& lane : lanes) {
        for (int flow = 0; flow < lane.what.row->flows; ++flow) {
            const PipePair& pair = lane.pipes.emplace_back(
                lane.what.contender->make_pipes(lane.link.a(), lane.link.b(), lane.what.row->size));
            pipes.insert(pipes.end(), {pair.a.get(), pair.b.get()});
        }
    }
    establish_all(pipes);
    for (Lane& lane : lanes) {
        lane.link.impair(lane.what.row->link);
    }
}

void run_lanes(std::deque<Lane>& lanes, Reactor& reactor, Time start, const Timing& timing) {
    double position = 0;
    for (Lane& lane : lanes) {
        const double phase = position++ / static_cast<double>(lanes.size());
        lane.trial = std::make_unique<Trial>(lane.what, lane.pipes, start, phase, timing);
        for (const auto& end : lane.trial->ends()) {
            reactor.add(*end);
        }
    }
    reactor.run_until(start + timing.warm_up);
    for (Lane& lane : lanes) {
        lane.wire_bytes_before = lane.link.wire_bytes();
    }
    reactor.run_until(start + timing.warm_up + timing.counted);
    for (Lane& lane : lanes) {
        lane.wire_bytes = lane.link.wire_bytes() - lane.wire_bytes_before;
    }
    reactor.run_until(start + timing.total());
}

} // namespace

LatencyResults measure_latency(const std::vector<LatencyCase>& cases, Backend backend,
                               std::uint64_t seed, const Timing& timing) {
    allow_many_descriptors();
    const Impairments clean{.delay = 15ms};
    Link witness_link(backend, seed);
    std::deque<Lane> lanes;
    std::vector<Switchboard*> boards = {witness_link.board()};
    std::vector<LinkToCheck> checks = {{&witness_link, clean}};
    for (const LatencyCase& what : cases) {
        const Backend suited = what.row->link.fade > 0ms ? Backend::Tun : backend;
        lanes.push_back({what, Link(suited, seed)});
        boards.push_back(lanes.back().link.board());
        checks.push_back({&lanes.back().link, what.row->link});
    }
    Carrier carrier(boards, Carrier::Traffic::Light);
    const OwnCore core(0, OwnCore::Urgency::Urgent);
    check_links(checks, 1s, 700);
    connect_lanes(lanes);

    const Time start = monotonic_now() + 10ms;
    Probe witness(witness_link.a(), witness_link.b(), start + timing.warm_up, timing.counted,
                  static_cast<std::size_t>(timing.counted / 2ms));
    Reactor reactor(latency_tick);
    reactor.add(witness);
    run_lanes(lanes, reactor, start, timing);
    carrier.check();

    const Sounding sounding = witness.sounding();
    const auto added = [&](double quantile) {
        return field(in_ms(sounding.delay_at(quantile) - clean.delay), 3);
    };
    LatencyResults results{.rig = {{"backend", name_of(backend)},
                                   {"links", std::to_string(lanes.size())},
                                   {"added_p50_ms", added(0.5)},
                                   {"added_p99_ms", added(0.99)}}};
    for (const Lane& lane : lanes) {
        results.records.push_back(
            lane.trial->record(name_of(lane.link.backend()), lane.wire_bytes));
    }
    return results;
}

} // namespace taut::bench
