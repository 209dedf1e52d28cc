#include <iostream>

#include "commands/measure.h"
#include "commands/report.h"
#include "commands/serve_link.h"
#include "common/command_line.h"

namespace taut::bench {
namespace {

using Action = std::function<void()>;

void add_backend_option(CLI::App& command, std::string& backend) {
    command.add_option("--backend", backend, "What impairs the link")
        ->check(CLI::IsMember({"auto", "tun", "netem"}))
        ->capture_default_str();
}

void add_measurement(CLI::App& app, Action& action, const std::string& name,
                     const std::string& description, const std::vector<Part>& parts) {
    const auto options = std::make_shared<MeasureOptions>(MeasureOptions{.parts = parts});
    CLI::App& command = *app.add_subcommand(name, description);
    command.add_flag("--quick", options->quick, "One run in place of three, and a short one");
    command.add_option("--rows", options->rows, "Only these rows, such as rr-5,'stream*'")
        ->delimiter(',');
    command.add_option("--transports", options->transports, "Only these, such as enet,'taut*'")
        ->delimiter(',');
    command.add_option("--runs", options->runs, "Runs to take the median of; run N has seed N")
        ->check(CLI::Range(1, 1000));
    command.add_option("--load", options->load, "Most packets a second of the cases run at once")
        ->check(CLI::Range(1, 1'000'000));
    if (parts.front() < Part::Links) {
        command
            .add_option("--seconds", options->seconds, "Time counted for latency and throughput")
            ->check(CLI::Range(0.1, 3600.0));
        add_backend_option(command, options->backend);
    }
    CLI::Option* out = command.add_option("--out", options->out, "Folder for the raw CSV");
    CLI::Option* resume =
        command.add_flag("--resume", options->resume, "Keep the results there, and add the rest")
            ->needs(out);
    command.add_flag("--overwrite", options->overwrite, "Replace the results there")
        ->needs(out)
        ->excludes(resume);
    if (parts.front() == Part::Links) {
        command.add_flag("--series", options->series, "Save every link row's course in time")
            ->needs(out);
    }
    command.callback([options, &action] { action = [options] { measure(*options); }; });
}

void add_report(CLI::App& app, Action& action) {
    const auto options = std::make_shared<ReportOptions>();
    CLI::App& command = *app.add_subcommand("report", "Refill the docs' tables and plots from CSV");
    command.add_option("--results", options->results, "The folder of CSV (bench/results)");
    command.add_option("pages", options->pages, "Markdown files (docs/benchmarks.md README.md)");
    command.callback([options, &action] { action = [options] { write_report(*options); }; });
}

void add_tables(CLI::App& app, Action& action) {
    const auto options = std::make_shared<ReportOptions>();
    CLI::App& command = *app.add_subcommand("tables", "Print every saved figure and target");
    command.add_option("--results", options->results, "The folder of CSV (bench/results)");
    command.callback(
        [options, &action] { action = [options] { std::cout << all_tables(options->results); }; });
}

void add_narrows(CLI::App& command, const std::string& prefix, Narrows& narrows) {
    tools::add_quantity(
        command, prefix + "rate", "BITS", "IP bits a second", tools::bit_rate(),
        [&narrows](double bits) { narrows.rate = static_cast<std::uint64_t>(bits); });
    tools::add_quantity(command, prefix + "queue", "MS", "The queue, as time at the rate (100)",
                        {"milliseconds from 0 to 60000", 0, 60'000}, [&narrows](double time) {
                            narrows.queue =
                                std::chrono::round<Duration>(time * std::chrono::milliseconds(1));
                        });
    command.add_option(prefix + "change", narrows.changes, "SECONDS:RATE[:QUEUE], in order")
        ->delimiter(',');
    command.add_option(prefix + "trace", narrows.trace, "A capacity trace in Mahimahi's format")
        ->check(CLI::ExistingFile);
}

void add_link(CLI::App& app, Action& action) {
    const auto options = std::make_shared<LinkOptions>();
    CLI::App& command = *app.add_subcommand("link", "Carry the link of netns_setup.sh");
    const auto add_percent = [&](const char* flag, double& share, const char* description) {
        command
            .add_option_function<double>(
                flag, [&share](double percent) { share = percent / 100; }, description)
            ->check(CLI::Range(0.0, 100.0));
    };
    const auto add_time = [&](const char* flag, Duration& time, const char* description) {
        const auto set = [&time](double milliseconds) {
            time = std::chrono::round<Duration>(milliseconds * std::chrono::milliseconds(1));
        };
        command.add_option_function<double>(flag, set, description)
            ->check(CLI::Range(0.0, 10000.0));
    };
    Impairments& link = options->impairments;
    add_percent("--loss", link.loss, "Per cent lost each way (5)");
    add_time("--fade", link.fade, "Mean outage in ms, or 0 for independent loss (0)");
    add_time("--delay", link.delay, "Milliseconds each way (30)");
    add_time("--jitter", link.jitter, "Milliseconds, plus or minus (10)");
    add_percent("--reorder", link.reorder, "Per cent reordered (1)");
    add_percent("--dup", link.dup, "Per cent duplicated (0.5)");
    add_narrows(command, "--", options->out);
    add_narrows(command, "--back-", options->back);
    command.add_option("--mtu", options->mtu, "Longer IP packets vanish, with no ICMP")
        ->check(CLI::Range(68, 1500));
    command.add_option("--hosts", options->hosts, "How many namespaces (2)")
        ->check(CLI::Range(2, 26));
    command.add_flag("--shared", options->shared, "All hosts take turns on one channel");
    command.add_option("--name", options->name, "The namespaces are NAME-a and NAME-b");
    command.add_option("--seed", options->seed, "For the TUN forwarder's draws (1)");
    add_backend_option(command, options->backend);
    command.callback([options, &action] { action = [options] { serve_link(*options); }; });
}

} // namespace
} // namespace taut::bench

int main(int argc, char** argv) {
    using namespace taut::bench;
    using enum Part;
    CLI::App app("Measures taut beside kernel TCP and other transports.", "taut_bench");
    app.require_subcommand(1);
    Action action;
    add_measurement(app, action, "all", "Every measurement below (needs root)",
                    {Simnet, Latency, Throughput, Links, Routes, Messaging});
    add_measurement(app, action, "links", "Narrow, deep, shared and changing links (needs root)",
                    {Links});
    add_measurement(app, action, "routes", "Relays, NAT and second paths (needs root)", {Routes});
    add_measurement(app, action, "messaging", "Topics and requests, beside Zenoh (needs root)",
                    {Messaging});
    add_measurement(app, action, "latency", "Request-reply and streams on lossy links (needs root)",
                    {Latency});
    add_measurement(app, action, "throughput", "One flow on loopback and on a link (needs root)",
                    {Throughput});
    add_measurement(app, action, "loopback", "Throughput on loopback alone", {Loopback});
    add_measurement(app, action, "simnet", "taut's latency workloads in the simulator", {Simnet});
    add_report(app, action);
    add_tables(app, action);
    add_link(app, action);
    if (const auto status = taut::tools::parse_command_line(app, argc, argv)) {
        return *status;
    }
    return taut::tools::run_program(app.get_name(), [&] {
        action();
        return 0;
    });
}
