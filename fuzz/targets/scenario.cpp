// Scenario text is refused with an `InputError`, or else it runs, and replays to the same report.

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "scenario/reader.h"
#include "support/target.h"
#include "taut/lab.h"

namespace taut::fuzz {
namespace {

// A valid scenario may take hours, so only small ones are run, and only for a while.
constexpr std::size_t most_hosts = 16;
constexpr std::size_t most_payload = 20'000;
constexpr std::size_t most_events = 600;

struct OutOfBudget : std::exception {};

std::optional<std::string> validated(std::string_view text) {
    try {
        return lab::validate(text);
    } catch (const lab::InputError& error) {
        const std::string_view message = error.what();
        require(!message.empty() && message.size() < 2000, "an error is a short message");
        require(std::ranges::none_of(message, [](unsigned char c) { return c < ' ' || c == 127; }),
                "an error holds no control character");
        return std::nullopt;
    }
}

bool is_small(std::string_view text) {
    lab::Document document(text, "scenario");
    const lab::Scenario scenario = lab::read_scenario(document.root());
    std::size_t hosts = scenario.mesh_nodes.size();
    std::size_t payload = 0;
    for (const lab::Flow& flow : scenario.flows) {
        hosts += 2 * flow.copies;
        payload += flow.workload.bytes;
    }
    return hosts <= most_hosts && payload <= most_payload;
}

/// Says whether the run reached its end.
bool run_briefly(lab::Simulation& simulation) {
    simulation.stream_events([events = std::size_t{0}](std::string_view /*event*/) mutable {
        if (++events > most_events) {
            throw OutOfBudget();
        }
    });
    try {
        simulation.advance(simulation.duration());
        return true;
    } catch (const OutOfBudget&) {
        return false;
    }
}

void run_scenario(ByteSpan input) {
    const auto complete = validated(text_of(input));
    if (!complete) {
        return;
    }
    require(validated(*complete) == complete, "filling in the defaults again changes nothing");
    if (!is_small(*complete)) {
        return;
    }
    lab::Simulation original(text_of(input), R"({"trace": {}})");
    if (run_briefly(original)) {
        lab::Simulation replay(*complete, R"({"trace": {}})");
        require(run_briefly(replay) && replay.report() == original.report() &&
                    replay.views() == original.views(),
                "a scenario runs the same with its defaults filled in");
    }
}

// The examples act after thousands of events. These reach every action within the budget.
constexpr std::array brief_scenarios{
    R"({"durationMs":90,"link":{"delayMs":5,"jitterMs":2,"loss":0.1,"duplicate":0.1,"corrupt":0.1},
"flows":[{"transport":{"type":"taut","redundancy":1,"maxDatagram":200,"peerTimeoutMs":30},
"workload":{"type":"stream","bytes":300,"ttlMs":20,"channels":2,"latest":true}}],
"actions":[{"atMs":20,"type":"drop","message":2},{"atMs":40,"type":"restart","node":"receiver"}]})",
    R"({"durationMs":900,"link":{"delayMs":5,"loss":0.2,"fadeMs":9,"rateMbps":1,"queueBytes":3000},
"flows":[{"transport":{"type":"tcp","tuned":true},"workload":{"type":"bulk","bytes":900,"messages":9}}],
"actions":[{"atMs":20,"type":"pause","node":"receiver","forMs":30}]})",
    R"({"durationMs":700,"flows":[{"transport":{"type":"tcp"},
"workload":{"type":"requestReply","messages":4,"pauseMs":9,"giveUpMs":50}}],
"actions":[{"atMs":9,"type":"crash","node":"receiver"},{"atMs":30,"type":"restart","node":"receiver"}]})",
    R"({"durationMs":99,"flows":[{"name":"a","copies":2,"workload":{"type":"live","class":0}}],
"links":[{"from":"sender","to":"receiver","delayMs":7}],
"actions":[{"type":"send","spreadMs":5},{"type":"link","loss":0.5},{"type":"drop","from":"sender"}]})",
    R"({"durationMs":300,"mesh":{"nodes":2,"swim":{"probeIntervalMs":60,"probeTimeoutMs":5}},
"flows":[{"from":"n1","to":"n2","workload":{"type":"stream","messages":2}}],
"actions":[{"atMs":20,"type":"partition","nodes":["n2"]},{"atMs":21,"type":"heal","when":"suspected"}]})",
    R"({"durationMs":90,"mesh":{"nodes":["a","b"],"joinOverMs":5,"swim":{"preset":"slowLink"}},
"actions":[{"atMs":20,"type":"join","node":"c","via":"a"},{"atMs":40,"type":"leave","node":"b"},
{"atMs":50,"type":"crash","node":"a"},{"atMs":60,"type":"restart","node":"a"}]})",
};

std::vector<Bytes> scenario_seeds() {
    std::vector<Bytes> seeds;
    for (const auto& example : std::filesystem::directory_iterator(TAUT_EXAMPLE_SCENARIOS)) {
        std::stringstream text;
        text << std::ifstream(example.path()).rdbuf();
        seeds.push_back(copy_of(bytes_of(text.str())));
    }
    for (const std::string_view scenario : brief_scenarios) {
        seeds.push_back(copy_of(bytes_of(scenario)));
        seeds.push_back(copy_of(bytes_of(lab::validate(scenario))));
    }
    std::ranges::sort(seeds); // A folder is listed in no fixed order.
    return seeds;
}

} // namespace

const Target scenario_target{run_scenario, scenario_seeds};

} // namespace taut::fuzz
