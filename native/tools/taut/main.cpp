// The command line of `taut`. CLI11 is slow to compile, so no other file of this program has it.

#include "common/command_line.h"
#include "keygen.h"
#include "keys/ca.h"
#include "node_command.h"
#include "sim.h"
#include "visit_commands.h"

namespace taut::tools {
namespace {

/// What the chosen subcommand does, set while parsing. It gives the exit status.
using Action = std::function<int()>;

void add_node(CLI::App& app, Action& action) {
    const auto options = std::make_shared<NodeOptions>();
    CLI::App* const node = app.add_subcommand("node", "Run one member of a mesh");
    node->footer(
        "Each line of standard input is sent to every member, except:\n"
        "  @NAME TEXT       send to one member; NAME may be in \"quotes\"\n"
        "  /send JSON       send any bytes: {\"to\":\"b\",\"channel\":1,\"base64\":\"AP8=\"}\n"
        "  /members         list the members, with RTT, loss, rate and route\n"
        "  /metadata TEXT   change this node's metadata\n"
        "  /keys            show the keys' ids, and what was refused\n"
        "  /leave           leave, as on SIGINT or SIGTERM\n\n"
        "SIGHUP makes a node read its --key-file again, or the bulletins beside its --identity.");
    node->add_option_function<std::string>(
        "--name", [options](const std::string& name) { options->name = name; },
        "Unique in the cluster; an --identity has its own");
    node->add_option("--bind", options->bind, "HOST:PORT to listen at")->required();
    node->add_option("--join", options->join, "HOST:PORT of a member; may be repeated");
    node->add_option("--advertise", options->advertise, "HOST:PORT that the others should use");
    node->add_option("--metadata", options->metadata, "Up to 512 bytes for the others to see");
    node->add_option("--cluster", options->cluster, "Clusters with different names never mix");
    add_protection_flags(*node, options->protection);
    node->add_option("--preset", options->preset, "The timing of membership; lan by default")
        ->check(CLI::IsMember({"lan", "slow-link", "patient"}));
    node->add_option("--suspicion-timeout", options->suspicion_seconds,
                     "Seconds that a member may pause and not be declared dead");
    add_quantity(*node, "--max-rate", "BITS", "Cap on all that it sends, such as 800k", bit_rate(),
                 [options](double bits) { options->max_rate = static_cast<std::uint64_t>(bits); });
    CLI::Option* const no_relay =
        node->add_flag("--no-relay", options->no_relay, "Carry nothing for other members");
    add_quantity(*node, "--relay-rate", "BITS", "Cap on what it carries for others, such as 2M",
                 bit_rate(),
                 [options](double bits) { options->relay_rate = static_cast<std::uint64_t>(bits); })
        ->excludes(no_relay);
    node->add_option("--metrics", options->metrics_file, "Keep Prometheus's metrics in this file")
        ->type_name("FILE");
    node->add_option("--record", options->record_file,
                     "Keep a recording for the visualizer in this new file")
        ->type_name("FILE");
    node->add_flag("--watch", options->watch, "Print the table of members every second");
    node->add_flag("--literal", options->literal, "Send lines that start with / or @ as they are");
    node->add_flag("--json", options->json, "Print a JSON object on each line");
    node->callback([&action, options] { action = [options] { return run_node(*options); }; });
}

CLI::Option* add_seconds(CLI::App& command, const char* flag, const char* help,
                         const std::function<void(Duration)>& store) {
    const Quantity seconds{"a time from 1ms to 86400s, such as 2.5 or 200ms",
                           0.001,
                           86'400,
                           {{"", 1}, {"s", 1}, {"ms", 0.001}}};
    return add_quantity(command, flag, "SECONDS", help, seconds, [store](double number) {
        store(std::chrono::round<Duration>(std::chrono::duration<double>(number)));
    });
}

/// A command that joins a mesh for a while, with the flags that all such have.
struct Visit {
    Visit(CLI::App& app, Action& action, const char* name, const char* help,
          int (*run)(const VisitOptions&))
        : command(*app.add_subcommand(name, help)) {
        NodeOptions& node = options->node;
        command.add_option("--join", node.join, "HOST:PORT of a member; may be repeated")
            ->allow_extra_args(false);
        command.add_option("--bind", node.bind, "HOST:PORT to listen at; any port by default");
        command.add_option("--name", node.name, "Its own name in the cluster; random by default");
        command.add_option("--cluster", node.cluster, "Clusters with different names never mix");
        add_protection_flags(command, node.protection);
        command.add_option("--preset", node.preset, "The timing of membership; lan by default")
            ->check(CLI::IsMember({"lan", "slow-link", "patient"}));
        command.callback(
            [&action, run, held = options] { action = [run, held] { return run(*held); }; });
    }

    void add_timeout(const char* help) const {
        add_seconds(command, "--timeout", help,
                    [held = options](Duration timeout) { held->timeout = timeout; });
    }

    std::shared_ptr<VisitOptions> options = std::make_shared<VisitOptions>();
    CLI::App& command;
};

void add_publish(CLI::App& app, Action& action) {
    const Visit visit(app, action, "publish", "Publish a text, or each line of input", run_publish);
    VisitOptions& options = *visit.options;
    CLI::App& command = visit.command;
    command.add_option("topic", options.topic, "Such as robot/7/pose")->required();
    command.add_option("text", options.text, "Without it, each line of standard input");
    command.add_option("--class", options.cls, "0, 1 or 2; 2 by default")->check(CLI::Range(0, 2));
    command.add_option("--key", options.send.key, "A newer line replaces one that waits");
    add_seconds(command, "--ttl", "Drop a line that is not delivered in this time",
                [&options](Duration ttl) { options.send.ttl = ttl; });
    command.add_flag("--retain", options.send.retain,
                     "Stay until stopped, and give later subscribers the last line");
    command.add_option("--subscribers", options.subscribers, "Wait for this many; 1 by default")
        ->check(CLI::Range(0, 65'536));
    visit.add_timeout("How long to wait for them; 5 by default");
}

void add_subscribe(CLI::App& app, Action& action) {
    const Visit visit(app, action, "subscribe", "Print what is published", run_subscribe);
    VisitOptions& options = *visit.options;
    visit.command.add_option("pattern", options.topic, "Such as 'robot/*/pose'")->required();
    visit.command.add_option("--count", options.count, "End after this many")
        ->check(CLI::PositiveNumber);
    visit.command.add_flag("--json", options.node.json, "Print a JSON object on each line");
}

void add_request(CLI::App& app, Action& action) {
    const Visit visit(app, action, "request", "Ask a member, and print its reply", run_request);
    VisitOptions& options = *visit.options;
    visit.command.footer("The exit status is 0 for a reply, 3 for the handler's error, 4 for no "
                         "such service,\n5 if it certainly did not run, and 6 if it may have.");
    visit.command.add_option("member", options.member, "Its name")->required();
    visit.command.add_option("service", options.topic, "Such as arm/move")->required();
    visit.command.add_option("text", options.text, "The request; - is all of standard input");
    visit.add_timeout("How long to wait for the reply; 5 by default");
}

void add_members(CLI::App& app, Action& action) {
    const Visit visit(app, action, "members", "List the members, with RTT, loss, rate and route",
                      run_members);
    visit.command.footer(
        "RATE is what the path is thought to carry. SENT and RECEIVED are what it\n"
        "did carry in the last second.");
    visit.command
        .add_option("--of", visit.options->member, "Whose table; by default that of --join")
        ->type_name("NAME");
    visit.command.add_flag("--watch", visit.options->node.watch,
                           "Again every second, until stopped");
    visit.command.add_flag("--json", visit.options->node.json, "Print each list as a line of JSON");
    visit.add_timeout("How long to wait for a table; 5 by default");
}

void add_keygen(CLI::App& app, Action& action) {
    CLI::App& keygen = *app.add_subcommand("keygen", "Print a new key, for --key-file");
    keygen.footer("  (umask 077; taut keygen > mesh.key)");
    keygen.callback([&action] { action = run_keygen; });
}

void add_ca(CLI::App& app, Action& action) {
    using Command = CaOptions::Command;
    const auto options = std::make_shared<CaOptions>();
    CLI::App& ca = *app.add_subcommand("ca", "Issue and revoke a fleet's identities");
    ca.require_subcommand(1);
    const CLI::Validator not_empty(
        [](const std::string& text) { return text.empty() ? "it is empty" : ""; }, "");
    const auto file = [&](CLI::App& command, const char* name, std::string& value,
                          const char* help) {
        return command.add_option(name, value, help)->type_name("FILE")->check(not_empty);
    };
    const auto add = [&](Command which, const char* name, const char* help) -> CLI::App& {
        CLI::App& command = *ca.add_subcommand(name, help);
        if (which != Command::Init) {
            file(command, "--ca", options->authority, "From taut ca init")->required();
        }
        if (which == Command::Issue || which == Command::Revoke) {
            command.add_option("--name", options->name, "The member's")->required();
        }
        if (which == Command::Init || which == Command::Issue) {
            file(command, "--out", options->out, "Made private, and never overwritten")->required();
        } else {
            command.add_option("--join", options->join,
                               "HOST:PORT of a member to tell, which tells the rest");
            command.add_option("--cluster", options->cluster, "That member's");
        }
        command.callback([&action, options, which] {
            options->command = which;
            action = [options] { return run_ca(*options); };
        });
        return command;
    };
    file(add(Command::Init, "init", "Make an authority"), "--replaces", options->authority,
         "The authority that the new one takes over from");
    add(Command::Issue, "issue", "Make one member's identity, for --identity");
    add(Command::Revoke, "revoke", "Put a member out, and print the bulletin that says so")
        .add_flag("--for-good", options->for_good, "The name can never be issued again");
    add(Command::Retire, "retire", "Put out all that replaced authorities issued, likewise");
}

void add_sim(CLI::App& app, Action& action) {
    const auto options = std::make_shared<SimOptions>();
    CLI::App& sim = *app.add_subcommand("sim", "Run a scenario on the simulated network");
    const auto add = [&sim](const char* name, const char* type, auto& value, const char* help) {
        return sim.add_option(name, value, help)->type_name(type);
    };
    add("scenario", "FILE", options->scenario, "A scenario in JSON; - is standard input")
        ->required();
    sim.add_flag("--json", options->json, "Print the report, or a sweep's rows, as JSON");
    auto* check =
        sim.add_flag("--check", options->check, "Only check it, and print it with its defaults");
    auto* link =
        sim.add_flag("--link", options->link, "Only print what opens it in the visualizer");
    add("--capacity", "FILE", options->capacity, "Have the links follow a Mahimahi trace");
    auto* seed = add("--seed", "N", options->seed, "Replace the scenario's seed");
    auto* seeds = add("--seeds", "N", options->seeds, "Sweep this many seeds, and print CSV");
    auto* vary =
        add("--vary", "PATH=A,B", options->vary, "Sweep a setting, such as link.loss=0,0.1");
    auto* trace = add("--trace", "FILE", options->trace, "Write the events as JSON lines");
    add("--events", "A,B", options->events, "Keep only these types of event")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->needs(trace);
    sim.add_flag("--bytes", options->bytes, "Add each packet's bytes and frames")->needs(trace);
    auto* pcap = add("--pcap", "FILE", options->pcap, "Write the packets for Wireshark");
    trace->excludes(seeds, vary);
    pcap->excludes(seeds, vary);
    check->excludes(seed, seeds, vary, trace, pcap);
    link->excludes(check, seeds, vary, trace, pcap, sim.get_option("--json"));
    sim.callback([&action, options] { action = [options] { return run_sim(*options); }; });
}

int run(int argc, char** argv) {
    CLI::App app("Reliable UDP for small messages on lossy, closed meshes.", "taut");
    app.require_subcommand(0, 1);
    Action action = [&app] {
        std::cerr << app.help();
        return exit_usage;
    };
    add_node(app, action);
    add_publish(app, action);
    add_subscribe(app, action);
    add_request(app, action);
    add_members(app, action);
    add_sim(app, action);
    add_keygen(app, action);
    add_ca(app, action);

    const auto status = parse_command_line(app, argc, argv);
    return status ? *status : action();
}

} // namespace
} // namespace taut::tools

int main(int argc, char** argv) {
    return taut::tools::run_program("taut", [&] { return taut::tools::run(argc, argv); });
}
