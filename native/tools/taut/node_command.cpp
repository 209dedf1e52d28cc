#include "node_command.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "common/program.h"
#include "common/resolve.h"
#include "metrics_file.h"
#include "node_departure.h"
#include "node_setup.h"
#include "record_file.h"
#include "taut/metrics.h"

namespace taut::tools {
namespace {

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

void print_members_each_second(EventLoop& loop, const Node& node, const NodePrinter& printer) {
    auto show = [&node, &printer, earlier = detail::report_members(node)]() mutable {
        MemberReport report = detail::report_members(node);
        printer.members(report, earlier);
        earlier = std::move(report);
    };
    loop.every(std::chrono::seconds(1), std::move(show));
}

} // namespace

int run_node(const NodeOptions& options) {
    // A closed output should end in a leave, and a background job's input is merely empty.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGTTIN, SIG_IGN);

    KeyedSocket socket(resolve(options.bind), options.cluster, options.protection);
    const std::vector<Endpoint> introducers = resolve_introducers(options, socket);
    Node node(socket.transport(), node_config(options, socket));
    EventLoop loop;
    NodeStreams streams(loop, node);
    const NodePrinter printer(streams, options.json);
    NodeKeys keys(socket, printer);
    NodeConsole console(loop, node, keys, printer, streams, options.literal);
    NodeDeparture departure(loop, node, console, printer);
    report_to(printer, console, keys, node);
    if (socket.sealing() != nullptr) {
        loop.on_signal(SIGHUP, [&keys] { keys.reload(); });
    }
    loop.add(node);
    serve_members(node);
    if (options.watch) {
        print_members_each_second(loop, node, printer);
    }
    std::optional<MetricsFile> metrics;
    if (!options.metrics_file.empty()) {
        metrics.emplace(options.metrics_file, loop, node, printer);
    }
    std::optional<RecordFile> record;
    if (!options.record_file.empty()) {
        record.emplace(options.record_file, loop, node, printer);
    }

    printer.listening(node.self());
    // Input waits for the join, or its first lines would go to nobody.
    introducers.empty() ? console.start() : node.join(introducers);
    bool other_version_reported = false;
    while (node.state() == NodeState::Running || node.state() == NodeState::Leaving) {
        if (streams.out().failed() && node.state() == NodeState::Running) {
            streams.err().write(error_line("taut", "cannot write to standard output"),
                                Outlet::Worth::Notice);
            departure.leave();
        }
        loop.run_once();
        const NodeStats stats = node.stats();
        keys.report_plaintext(stats);
        if (stats.packets_other_version > 0 && !std::exchange(other_version_reported, true)) {
            printer.problem(std::string("ignoring a node that ") + speaks_another_version);
        }
        printer.report_left_out();
        if (console.waits_for_output()) {
            console.resume();
        }
    }
    const bool left = !departure.aborted() && node.state() == NodeState::Left;
    if (left) {
        printer.left();
    }
    departure.finish_writing(streams);
    if (record) {
        record->finish();
    }
    return left && !streams.out().failed() ? 0 : exit_failure;
}

} // namespace taut::tools
