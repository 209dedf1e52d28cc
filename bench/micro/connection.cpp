#include <benchmark/benchmark.h>

#include <array>
#include <vector>

#include "taut/session.h"
#include "taut/sim_net.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// A saturated class 2 flow: both ends and SimNet, per message delivered. The holes that the
/// sender tracks number about the window times the loss.
void saturated_flow(benchmark::State& state) {
    const std::vector<std::byte> message(state.range(0));
    const Config config{.window_pkts = static_cast<std::size_t>(state.range(1))};
    SimNet net(1, {.loss = static_cast<double>(state.range(2)) / 100, .delay = 15ms});
    Session sender(net.endpoint({1, 1}), {2, 2}, config);
    Session receiver(net.endpoint({2, 2}), {1, 1}, config);
    std::uint64_t delivered = 0;
    receiver.on_message([&](const Message&) { ++delivered; });

    const std::vector<Steppable*> both = {&sender, &receiver};
    const auto run_a_millisecond = [&] {
        while (sender.send(Class::ReliableOrdered, message)) {
        }
        net.run_for(both, 1ms);
    };
    while (net.now() < 500ms) {
        run_a_millisecond();
    }

    // Deliveries come in bursts, so a batch is ten round trips.
    const std::uint64_t before = delivered;
    for ([[maybe_unused]] auto iteration : state) {
        for (int i = 0; i < 300; ++i) {
            run_a_millisecond();
        }
    }
    using benchmark::Counter;
    state.counters["per_message"] =
        Counter(static_cast<double>(delivered - before), Counter::kIsRate | Counter::kInvert);
}
BENCHMARK(saturated_flow)
    ->ArgNames({"bytes", "window", "loss"})
    ->Args({32, 4096, 0})
    ->ArgsProduct({{512}, {64, 640, 4096, 40'960}, {0, 5, 20}})
    ->Unit(benchmark::kMillisecond);

void request_and_reply(benchmark::State& state) {
    const std::array<std::byte, 512> message{};
    SimNet net(1);
    Session client(net.endpoint({1, 1}), {2, 2});
    Session server(net.endpoint({2, 2}), {1, 1});
    bool answered = false;
    client.on_message([&](const Message&) { answered = true; });
    server.on_message([&](const Message& request) { server.send(request.cls, request.payload); });
    for ([[maybe_unused]] auto iteration : state) {
        client.send(Class::ReliableOrdered, message);
        client.flush();
        answered = false;
        while (!answered) {
            server.step();
            client.step();
            net.advance(100us);
        }
    }
}
BENCHMARK(request_and_reply);

/// SimNet alone: every endpoint sends 512 bytes to a different peer in each millisecond.
void simulated_datagrams(benchmark::State& state) {
    SimNet net(1, {.loss = 0.05, .delay = 5ms, .jitter = 2ms, .fade = state.range(1) * 1ms});
    std::vector<UdpTransport*> ports;
    for (std::uint32_t host = 1; host <= state.range(0); ++host) {
        ports.push_back(&net.endpoint({host, 1}));
    }
    const std::array<std::byte, 512> bytes{};
    std::array<Datagram, 16> batch;
    std::size_t round = 0;
    for ([[maybe_unused]] auto iteration : state) {
        const std::size_t offset = 1 + round++ % (ports.size() - 1);
        for (std::size_t i = 0; i < ports.size(); ++i) {
            batch[0] = {ports[(i + offset) % ports.size()]->local_endpoint(), bytes};
            ports[i]->send(std::span(batch).first(1));
            benchmark::DoNotOptimize(ports[i]->recv(batch));
        }
        net.advance(1ms);
    }
    state.SetItemsProcessed(static_cast<std::int64_t>(net.stats().datagrams));
}
BENCHMARK(simulated_datagrams)->ArgNames({"endpoints", "fade"})->ArgsProduct({{2, 1000}, {0, 20}});

} // namespace
} // namespace taut::bench
