#include "node_command.h"

#include <algorithm>
#include <csignal>
#include <iostream>

#include "common/program.h"
#include "common/resolve.h"
#include "node_console.h"

namespace taut::tools {
namespace {

NodeConfig node_config(const NodeOptions& options, const Endpoint& local) {
    NodeConfig config{.name = options.name, .metadata = options.metadata};
    config.session.cluster = options.cluster;
    if (options.preset == "slow-link") {
        config.swim = SwimConfig::slow_link();
    } else if (options.preset == "patient") {
        config.swim = SwimConfig::patient();
    }
    if (options.suspicion_seconds) {
        const std::chrono::duration<double> timeout(*options.suspicion_seconds);
        if (!(timeout.count() >= 0.001 && timeout.count() <= 86'400)) {
            throw std::invalid_argument("--suspicion-timeout must be 0.001 to 86400 seconds");
        }
        config.swim.suspicion_timeout = std::chrono::duration_cast<Duration>(timeout);
    }
    if (!options.advertise.empty()) {
        config.advertise = resolve_peer(options.advertise, local);
    }
    return config;
}

/// Every address of each name, since one name often stands for several introducers.
std::vector<Endpoint> resolve_introducers(const NodeOptions& options, const Endpoint& local) {
    std::vector<Endpoint> addresses;
    for (const std::string& text : options.join) {
        addresses.push_back(resolve_peer(text, local));
        for (const Endpoint& address : resolve_all(text)) {
            if (can_reach(local, address) && !address.is_wildcard()) {
                addresses.push_back(address);
            }
        }
    }
    return addresses;
}

void report_to(const NodePrinter& printer, NodeConsole& console, const NodeKeys& keys, Node& node) {
    node.on_join([&](JoinResult result) {
        printer.join(result, std::ranges::count_if(node.members(), &Member::live),
                     keys.needed_of_peer());
        if (result == JoinResult::Joined) {
            console.start();
        }
    });
    node.on_member([&](const Member& member) {
        printer.change(member);
        console.resume();
    });
    node.on_message([&](const Member& from, const Message& text) { printer.message(from, text); });
    node.on_outcome([&](MessageId id, Outcome outcome) { console.on_outcome(id, outcome); });
    node.on_writable([&](const Member&) { console.resume(); });
    node.on_conflict([&](const NameConflict& conflict) { printer.conflict(conflict); });
}

} // namespace

int run_node(const NodeOptions& options) {
    // A closed output should end in a leave, and a background job's input is merely empty.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGTTIN, SIG_IGN);

    KeyedSocket socket(resolve(options.bind), options.cluster, options.key_file);
    const Endpoint local = socket.udp().local_endpoint();
    const std::vector<Endpoint> introducers = resolve_introducers(options, local);
    Node node(socket.transport(), node_config(options, local));
    EventLoop loop;
    const NodePrinter printer(options.json);
    NodeKeys keys(socket, printer);
    NodeConsole console(loop, node, keys, printer, options.literal);
    report_to(printer, console, keys, node);

    bool aborted = false;
    const auto leave = [&] {
        aborted = node.state() == NodeState::Leaving; // A second signal means "now".
        console.stop();
        aborted ? node.abort() : node.leave();
    };
    loop.on_signal(SIGINT, leave);
    loop.on_signal(SIGTERM, leave);
    if (options.key_file) {
        loop.on_signal(SIGHUP, [&keys] { keys.reload(); });
    }
    loop.add(node);

    printer.listening(node.self());
    // Input waits for the join, or its first lines would go to nobody.
    introducers.empty() ? console.start() : node.join(introducers);
    while (node.state() == NodeState::Running || node.state() == NodeState::Leaving) {
        if (!std::cout && node.state() == NodeState::Running) {
            print_error("taut", "cannot write to standard output");
            leave();
        }
        loop.run_once();
    }
    if (aborted || node.state() == NodeState::NameTaken) {
        return exit_failure;
    }
    printer.left();
    return std::cout ? 0 : exit_failure;
}

} // namespace taut::tools
