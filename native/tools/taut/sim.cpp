#include "sim.h"

#include <charconv>
#include <filesystem>
#include <set>
#include <sstream>

#include <nlohmann/json.hpp>

#include "common/program.h"
#include "common/progress_bar.h"
#include "sim_files.h"
#include "sim_link.h"
#include "sim_text.h"
#include "taut/capacity.h"
#include "taut/lab.h"

namespace taut::tools {
namespace {

using Json = nlohmann::ordered_json;

std::uint64_t parse_decimal(const std::string& flag, const std::string& text) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size()) {
        throw std::invalid_argument(flag + ": expected a whole number, found \"" + text + '"');
    }
    return number;
}

std::string to_text(const Json& json, int indent = -1) {
    return json.dump(indent, ' ', true, Json::error_handler_t::replace);
}

/// Gives the scenario with its defaults.
Json checked_scenario(const std::string& path, const std::string& text) {
    try {
        return Json::parse(lab::validate(text));
    } catch (const lab::InputError& error) {
        throw lab::InputError((path == "-" ? "standard input" : path) + ": " + error.what());
    }
}

/// The scenario with the trace at `path` in it.
std::string with_capacity(const std::string& scenario, const std::string& path) {
    const std::string trace = read_text(path, lab::max_input_bytes);
    try {
        Capacity::from_mahimahi(trace);
    } catch (const std::invalid_argument& error) {
        throw lab::InputError(path + ": " + error.what());
    }
    Json json = Json::parse(scenario);
    json["link"]["capacity"] = trace;
    return to_text(json);
}

void print_warnings(const Json& warnings, const std::string& run = "") {
    for (const Json& warning : warnings) {
        print_error("taut", "warning: " + run + warning.get<std::string>());
    }
}

/// Gives each warning once, with the first run that has it.
void print_new_warnings(const Json& row, std::set<std::string>& printed) {
    Json fresh = Json::array();
    for (const Json& warning : row["report"].value("warnings", Json::array())) {
        if (printed.insert(warning.get<std::string>()).second) {
            fresh.push_back(warning);
        }
    }
    const std::string value = row["value"].is_null() ? "" : "value " + to_text(row["value"]) + ", ";
    print_warnings(fresh, value + "seed " + to_text(row["seed"]) + ": ");
}

Json seed_option(const SimOptions& options) {
    return options.seed ? Json{{"seed", parse_decimal("--seed", *options.seed)}} : Json::object();
}

Json sweep_plan(const SimOptions& options) {
    Json plan = seed_option(options);
    plan["seeds"] = parse_decimal("--seeds", options.seeds.value_or("1"));
    if (!options.vary) {
        return plan;
    }
    const std::size_t equals = options.vary->find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == options.vary->size()) {
        throw std::invalid_argument("--vary: expected a path and values, such as link.loss=0,0.1");
    }
    plan["parameter"] = options.vary->substr(0, equals);
    std::istringstream values(options.vary->substr(equals + 1));
    for (std::string word; std::getline(values, word, ',');) {
        const Json value = Json::parse(word, nullptr, false);
        plan["values"].push_back(value.is_primitive() ? value : Json(word));
    }
    return plan;
}

void run_sweep(const SimOptions& options, const std::string& scenario, OutputFile& out) {
    ProgressBar bar;
    std::set<std::string> warned;
    const auto on_row = [&](std::string_view text, std::size_t done, std::size_t total) {
        const Json row = Json::parse(text);
        bar.clear();
        print_new_warnings(row, warned);
        if (!options.json) {
            out.write(format_csv(row, done == 1));
            out.flush();
        }
        bar.update({.label = "runs", .done = done, .total = total});
    };
    const std::string rows = lab::sweep(scenario, to_text(sweep_plan(options)), on_row);
    bar.clear();
    if (options.json) {
        out.write(rows + '\n');
    }
}

void refuse_to_overwrite(const SimOptions& options) {
    const auto same = [](const std::string& a, const std::string& b) {
        std::error_code missing;
        return a != "-" && std::filesystem::equivalent(a, b, missing);
    };
    for (const auto& output : {options.trace, options.pcap}) {
        if (output && same(*output, options.scenario)) {
            throw std::invalid_argument(*output + " is the scenario, and would be overwritten");
        }
    }
    if (options.trace && options.pcap &&
        std::filesystem::weakly_canonical(std::filesystem::absolute(*options.trace)) ==
            std::filesystem::weakly_canonical(std::filesystem::absolute(*options.pcap))) {
        throw std::invalid_argument("--trace and --pcap need different files");
    }
    if (options.json && (options.trace == "-" || options.pcap == "-")) {
        throw std::invalid_argument("--json needs standard output; give the other output a file");
    }
}

/// Asks for what the trace file and the timeline need between them.
std::string run_options(const SimOptions& options) {
    Json json = seed_option(options);
    json["trace"]["bytes"] = options.bytes;
    if (!options.trace || !options.events.empty()) {
        std::vector<std::string> types = options.events;
        if (!options.json) {
            types.insert(types.end(), Timeline::types.begin(), Timeline::types.end());
        }
        json["trace"]["types"] = types;
    }
    return to_text(json);
}

/// Parsing every event only to learn its type would take longer than simulating it.
bool is_one_of(std::string_view event, const std::vector<std::string>& types) {
    constexpr std::string_view key = R"("type":")";
    event.remove_prefix(event.find(key) + key.size());
    return std::ranges::find(types, event.substr(0, event.find('"'))) != types.end();
}

void advance_to_end(lab::Simulation& simulation, bool show_progress) {
    const auto whole_seconds = [](Duration time) {
        return static_cast<std::uint64_t>(std::chrono::ceil<std::chrono::seconds>(time).count());
    };
    ProgressBar bar;
    simulation.finish([&] {
        if (show_progress) {
            bar.update({.label = "simulated seconds",
                        .done = whole_seconds(simulation.now()),
                        .total = whole_seconds(simulation.duration())});
        }
    });
}

void run_once(const SimOptions& options, const std::string& scenario, const std::string& title,
              OutputFile& out) {
    refuse_to_overwrite(options);
    lab::Simulation simulation(scenario, run_options(options));
    std::optional<OutputFile> trace(options.trace);
    std::optional<PcapWriter> pcap(options.pcap);
    Timeline timeline;
    simulation.stream_events([&](std::string_view event) {
        if (trace && (options.events.empty() || is_one_of(event, options.events))) {
            trace->write(event);
            trace->write("\n");
        }
        if (is_one_of(event, Timeline::types)) {
            timeline.add(Json::parse(event));
        }
    });
    if (pcap) {
        simulation.capture(std::bind_front(&PcapWriter::add, &*pcap));
    }

    const bool output_is_taken = options.trace == "-" || options.pcap == "-";
    advance_to_end(simulation, !output_is_taken);
    if (trace) {
        trace->flush();
    }
    if (pcap) {
        pcap->flush();
    }
    Json report = Json::parse(simulation.report());
    report.erase("eventsOmitted");
    print_warnings(report.value("warnings", Json::array()));
    if (!output_is_taken) {
        out.write(options.json ? to_text(report) + '\n' : format_summary(title, report, timeline));
    }
}

} // namespace

int run_sim(const SimOptions& options) {
    std::string text = read_text(options.scenario, lab::max_input_bytes);
    Json scenario = checked_scenario(options.scenario, text);
    if (options.capacity) {
        text = with_capacity(text, *options.capacity);
        scenario = checked_scenario(options.scenario, text);
    }
    OutputFile out("-");
    if (options.link) {
        Json linked = Json::parse(text);
        linked.update(seed_option(options));
        print_warnings(lab::foresee_warnings(to_text(linked)));
        out.write(link_to(to_text(linked)) + '\n');
    } else if (options.check) {
        print_warnings(lab::foresee_warnings(text));
        out.write(to_text(scenario, 2) + '\n');
    } else if (options.seeds || options.vary) {
        run_sweep(options, text, out);
    } else {
        run_once(options, text, scenario.value("title", options.scenario), out);
    }
    out.flush();
    return 0;
}

} // namespace taut::tools
