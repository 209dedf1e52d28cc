#include <future>

#include "studies/figures.h"
#include "studies/mesh_trial.h"
#include "workloads/ends.h"

namespace taut::bench {
namespace {

constexpr std::size_t bulk_size = 512;

/// Keeps the sender and the receiver from hearing each other, as a broken link would.
constexpr const char* cutting_rules = R"(table ip cut {
    chain input {
        type filter hook input priority filter;
        udp sport . udp dport { 7001 . 7002, 7002 . 7001 } drop;
    }
})";

/// Runs a task on a thread of its own.
std::future<void> drive(Task& task, Time end) {
    return std::async(std::launch::async, [&task, end] {
        Reactor reactor;
        reactor.add(task);
        reactor.run_until(end);
    });
}

double mbit_on_loopback(const TautSettings& settings, const Timing& timing, bool relayed) {
    const Host host = Host::anonymous(INADDR_LOOPBACK);
    host.run({"ip", "link", "set", "lo", "up"});
    const auto member = [&](const char* name, const char* peer, std::uint16_t port) {
        return make_node_pipe(host, {name, peer, {{INADDR_LOOPBACK, 7000}}, port}, settings);
    };
    const auto third = member("third", "receiver", 7000);
    const auto sending = member("sender", "receiver", 7001);
    const auto receiving = member("receiver", "sender", 7002);
    establish_all({third.get(), sending.get(), receiving.get()});
    if (relayed) {
        host.run({"nft", cutting_rules});
    }

    BulkReceiver bystander(*third, bulk_size);
    BulkSender sender(*sending, bulk_size);
    BulkReceiver receiver(*receiving, bulk_size);
    const Time begin = monotonic_now() + timing.warm_up;
    std::future<void> third_thread = drive(bystander, begin + timing.counted);
    std::future<void> sender_thread = drive(sender, begin + timing.counted);
    Reactor reactor;
    reactor.add(receiver);
    reactor.run_until(begin);
    const std::uint64_t before = receiver.count();
    reactor.run_until(begin + timing.counted);
    third_thread.get();
    sender_thread.get();
    return static_cast<double>((receiver.count() - before) * bulk_size) * 8e-6 /
           in_seconds(timing.counted);
}

} // namespace

Findings run_forwarding_trial(const Contender& contender, const Timing& timing) {
    const auto& settings = std::get<TautSettings>(contender.settings);
    const double direct = mbit_on_loopback(settings, timing, false);
    const double relayed = mbit_on_loopback(settings, timing, true);
    return {{{"direct_mbit_per_s", cell(direct)},
             {"relayed_share", direct > 0 ? cell(relayed / direct) : ""}}};
}

} // namespace taut::bench
