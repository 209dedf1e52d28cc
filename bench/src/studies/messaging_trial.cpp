#include "studies/messaging_trial.h"

#include <poll.h>

#include <cstring>
#include <future>
#include <thread>

#include "rig/cores.h"
#include "rig/lodger.h"
#include "studies/figures.h"
#include "workloads/trial.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// The first end dials the second.
std::array<MeshRole, 2> roles_of(int flow, const Host& second_host, bool asks) {
    const auto port = static_cast<std::uint16_t>(mesh_port + 2 * flow);
    return {MeshRole{"a",
                     "b",
                     {{second_host.ipv4(), port}},
                     static_cast<std::uint16_t>(port + 1),
                     asks ? Manner::Ask : Manner::Publish},
            MeshRole{"b", "a", {}, port, asks ? Manner::Answer : Manner::Publish}};
}

Duration limit_for(const Timing& timing) {
    return longest_handshake + timing.total() + 5s;
}

std::vector<PipePair> connect_flows(const LatencyCase& what, const Link& link, Duration limit) {
    const auto* const zenoh = std::get_if<ZenohSettings>(&what.contender->settings);
    const auto make_pipe = [&](const Host& host, const MeshRole& role) {
        return zenoh ? make_zenoh_pipe(host, role, *zenoh, limit)
                     : make_node_pipe(host, role, std::get<TautSettings>(what.contender->settings));
    };
    if (zenoh) {
        prepare_for_zenoh(link.a(), {dotted(link.b().ipv4()), "dev", device_name}, *zenoh);
        prepare_for_zenoh(link.b(), {dotted(link.a().ipv4()), "dev", device_name}, *zenoh);
    }
    std::vector<PipePair> pairs;
    std::vector<Pipe*> pipes;
    for (int flow = 0; flow < what.row->flows; ++flow) {
        const auto [first, second] = roles_of(flow, link.b(), !what.row->is_stream());
        PipePair& pair = pairs.emplace_back();
        pair.b = make_pipe(link.b(), second);
        pair.a = make_pipe(link.a(), first);
        pipes.insert(pipes.end(), {pair.a.get(), pair.b.get()});
    }
    establish_all(pipes, 1ms);
    return pairs;
}

double taut_messages_per_s(const Host& host, const TautSettings& settings, std::size_t size,
                           const Timing& timing) {
    const auto [first, second] = roles_of(0, host, false);
    const auto sending = make_node_pipe(host, first, settings);
    const auto receiving = make_node_pipe(host, second, settings);
    establish_all({sending.get(), receiving.get()});
    const Time begin = monotonic_now() + timing.warm_up;
    auto sender_thread = std::async(std::launch::async, [&] {
        const OwnCore core(0, OwnCore::Urgency::Ordinary);
        BulkSender sender(*sending, size);
        Reactor reactor;
        reactor.add(sender);
        reactor.run_until(begin + timing.counted);
    });
    const OwnCore core(1, OwnCore::Urgency::Ordinary);
    BulkReceiver receiver(*receiving, size);
    Reactor reactor;
    reactor.add(receiver);
    reactor.run_until(begin);
    const std::uint64_t before = receiver.count();
    reactor.run_until(begin + timing.counted);
    sender_thread.get();
    return static_cast<double>(receiver.count() - before) / in_seconds(timing.counted);
}

std::uint64_t count_so_far(Pipe& counter) {
    std::optional<std::uint64_t> count;
    counter.on_message = [&count](ByteSpan record) {
        std::memcpy(&count.emplace(), record.data(), sizeof(std::uint64_t));
    };
    counter.send(std::array<std::byte, 2>{});
    pollfd answer{.fd = counter.fd(), .events = POLLIN, .revents = 0};
    checked(::poll(&answer, 1, 1000), "poll");
    counter.step();
    if (!count) {
        throw std::runtime_error("taut_zenoh_peer gave no count");
    }
    return *count;
}

/// Its own processes send and count, since a record for each message would slow it.
double zenoh_messages_per_s(const Host& host, const ZenohSettings& settings, std::size_t size,
                            const Timing& timing) {
    prepare_for_zenoh(host, {"local", "127.0.0.1", "dev", "lo"}, settings);
    const auto [first, second] = roles_of(0, host, false);
    const Duration limit = limit_for(timing);
    const auto counter = make_zenoh_worker(host, second, settings, limit, "count");
    establish_all({counter.get()}, 1ms);
    const auto sender =
        make_zenoh_worker(host, first, settings, limit, "flood:" + std::to_string(size));
    establish_all({sender.get()}, 1ms);
    std::this_thread::sleep_for(timing.warm_up);
    const std::uint64_t before = count_so_far(*counter);
    const Time begin = monotonic_now();
    std::this_thread::sleep_for(timing.counted);
    const std::uint64_t after = count_so_far(*counter);
    return static_cast<double>(after - before) / in_seconds(monotonic_now() - begin);
}

} // namespace

Findings run_messaging_trial(const LatencyCase& what, std::uint64_t seed, const Timing& timing) {
    Link link(Backend::Tun, seed);
    link.impair({.delay = what.row->link.delay});
    Reactor links;
    link.board()->add_forwarders_to(links);
    const Precedence precedence; // Zenoh's processes inherit it.
    const Lodger carrier(Lodger::Thread::Links, links);
    const std::vector<PipePair> pipes = connect_flows(what, link, limit_for(timing));
    link.impair(what.row->link);

    const Time start = monotonic_now() + 10ms;
    const Trial trial(what, pipes, start, 0, timing);
    Reactor reactor;
    for (const auto& end : trial.ends()) {
        reactor.add(*end);
    }
    std::uint64_t wire_bytes = 0;
    Duration longest_round{};
    {
        const Lodger ends(Lodger::Thread::Ends, reactor);
        std::this_thread::sleep_for(start + timing.warm_up - monotonic_now());
        const std::uint64_t before = link.wire_bytes();
        std::this_thread::sleep_for(start + timing.warm_up + timing.counted - monotonic_now());
        wire_bytes = link.wire_bytes() - before;
        std::this_thread::sleep_for(start + timing.total() - monotonic_now());
        longest_round = std::max(ends.check(), carrier.check());
    }
    Record figures = trial.record(name_of(Backend::Tun), wire_bytes);
    figures["rig_late_ms"] = field(in_ms(longest_round), 3);
    return {figures};
}

Findings run_topic_throughput_trial(const Contender& contender, std::size_t size,
                                    const Timing& timing) {
    const Host host = Host::anonymous(INADDR_LOOPBACK);
    host.run({"ip", "link", "set", "lo", "up"});
    const auto* const zenoh = std::get_if<ZenohSettings>(&contender.settings);
    const double rate =
        zenoh ? zenoh_messages_per_s(host, *zenoh, size, timing)
              : taut_messages_per_s(host, std::get<TautSettings>(contender.settings), size, timing);
    return {{{"messages_per_s", field(rate)}}};
}

} // namespace taut::bench
