#include "visitor.h"

#include <csignal>
#include <sstream>

#include "common/program.h"
#include "common/resolve.h"
#include "node_setup.h"
#include "taut/metrics.h"

namespace taut::tools {
namespace {

constexpr Duration patience_in_leaving = std::chrono::seconds(2);

Endpoint address_to_bind(const NodeOptions& options) {
    if (!options.bind.empty()) {
        return resolve(options.bind);
    }
    if (options.join.empty()) {
        throw std::invalid_argument("--join or --bind is required (see --help)");
    }
    const Endpoint first = resolve(options.join.front());
    if (first.is_loopback()) {
        return first.is_ipv4() ? Endpoint(0x7f000001, 0)
                               : Endpoint::from_address(first.address(), 0);
    }
    return first.is_ipv4() ? Endpoint() : Endpoint::from_address({}, 0);
}

NodeConfig visitor_config(NodeOptions options, KeyedSocket& socket) {
    if (!options.name && !options.protection.identity) {
        std::ostringstream name;
        name << made_up_name_start << std::hex << (socket.transport().random() >> 24);
        options.name = name.str();
    }
    options.no_relay = true;
    return node_config(options, socket);
}

} // namespace

Visitor::Visitor(const NodeOptions& options)
    : options_(options), socket_(address_to_bind(options), options.cluster, options.protection),
      node(socket_.transport(), visitor_config(options, socket_)) {
    std::signal(SIGPIPE, SIG_IGN);
    for (const int signal : {SIGINT, SIGTERM}) {
        loop.on_signal(signal, [this] { ++signals_; });
    }
    loop.add(node);
    serve_members(node);
}

void Visitor::join() {
    if (options_.join.empty()) {
        return;
    }
    std::optional<JoinResult> result;
    node.on_join([&](JoinResult news) { result = news; });
    introducers_ = resolve_introducers(options_, socket_);
    node.join(introducers_);
    const bool ended = run_until([&] { return result.has_value(); });
    node.on_join({});
    if (node.state() == NodeState::NameTaken) {
        throw std::runtime_error("a live member is already named " + node.self().name);
    }
    if (!ended) {
        throw std::runtime_error("stopped before it had joined");
    }
    if (result != JoinResult::Joined) {
        throw std::runtime_error("no introducer has answered (is one running, with the same "
                                 "--cluster and " +
                                 keys_.needed_of_peer() + "?)");
    }
}

std::optional<std::string> Visitor::introducer() const {
    for (const Endpoint& address : introducers_) {
        for (const Member& member : node.members()) {
            if (member.live() && member.endpoint == address) {
                return member.name;
            }
        }
    }
    return std::nullopt;
}

bool Visitor::stopped() {
    return interrupted() || streams.out().failed() || node.state() != NodeState::Running;
}

bool Visitor::run_for(Duration time) {
    run_until([] { return false; }, time);
    return !stopped();
}

bool Visitor::run_until(const std::function<bool()>& done, std::optional<Duration> limit) {
    const UdpTransport& clock = node.transport();
    const Time start = clock.now();
    while (!done()) {
        const std::optional<Duration> left =
            limit ? std::optional(*limit - (clock.now() - start)) : std::nullopt;
        if (stopped() || (left && *left <= Duration{})) {
            return false;
        }
        loop.run_once(left);
        keys_.report_plaintext(node.stats());
    }
    return true;
}

int Visitor::finish(int status) {
    if (node.state() != NodeState::Running) {
        plain_printer.problem("another live member is named " + node.self().name);
        status = exit_failure;
    }
    node.leave();
    const UdpTransport& clock = node.transport();
    const Time limit = clock.now() + patience_in_leaving;
    while (node.state() == NodeState::Leaving && signals_ < 2 && clock.now() < limit) {
        loop.run_once(limit - clock.now());
    }
    node.abort();
    node.step();
    while (!streams.empty() && !interrupted()) {
        loop.run_once();
    }
    streams.hand_over();
    if (streams.out().failed()) {
        print_error("taut", "cannot write to standard output");
        return exit_failure;
    }
    return status;
}

} // namespace taut::tools
