#include <algorithm>

#include "scenario/reader.h"

namespace taut::lab {
namespace {

constexpr std::size_t max_name_length = 64;
constexpr std::size_t max_link_exceptions = 10'000;
constexpr std::uint64_t max_capacity_moments = 20'000'000;

bool is_alphanumeric(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

void check_version(const Object& root) {
    const std::uint64_t version = root.whole("version", format_version, 1, max_seed);
    if (version > format_version) {
        root.require("version").fail("this scenario is of version " + std::to_string(version) +
                                     ", which needs a later release of taut");
    }
}

/// How many messages a flow is sure to make. The engine counts the others as they come.
double planned_messages(const Flow& flow, Duration duration) {
    const Workload& workload = flow.workload;
    const double seconds =
        std::chrono::duration<double>(std::min(duration, workload.stop) - workload.start).count();
    const double paced = std::max(0.0, workload.per_second * seconds);
    const double limit = workload.messages ? static_cast<double>(*workload.messages) : paced;
    return flow.copies * (workload.type == WorkloadType::Bulk ? limit : std::min(paced, limit));
}

void read_flows(const Object& root, Scenario& scenario) {
    double messages = 0;
    for (const Value& item : root.list("flows", max_flows)) {
        scenario.flows.push_back(read_flow(Object(item), scenario));
        messages += planned_messages(scenario.flows.back(), scenario.duration);
        if (messages > max_messages) {
            item.fail("the run would pass the limit of 10 million messages");
        }
    }
}

Duration read_sample_interval(const Object& root, Duration duration) {
    const Duration interval = root.time("sampleMs", {});
    if (interval > Duration{} && duration / interval > max_samples) {
        root.require("sampleMs").fail("the run would pass the limit of 100,000 samples");
    }
    return interval;
}

/// Each queue that follows a trace holds a copy of it.
void check_cost_of_links(const Object& root, const Scenario& scenario) {
    const std::uint64_t nodes = scenario.mesh_nodes.size();
    if (scenario.wires_each_link() && nodes > max_wired_nodes) {
        root.fail("with a \"topology\", a \"capacity\" or a shared bottleneck, a mesh has at most "
                  "128 nodes");
    }
    std::uint64_t pairs = 0;
    for (const Flow& flow : scenario.flows) {
        pairs += flow.over_mesh() ? 0 : flow.copies;
    }
    const auto length = [](const auto& capacity) { return capacity ? capacity->trace.size() : 0; };
    const bool is_shared = scenario.sharing != Sharing::None;
    std::uint64_t moments =
        length(scenario.link.capacity) * (is_shared ? 2 + nodes : 2 * pairs + nodes * nodes);
    for (const Action& exception : scenario.link_exceptions) {
        moments += length(exception.link.capacity.value_or(nullptr)) * (is_shared ? 1 : pairs + 1);
    }
    if (moments > max_capacity_moments) {
        root.fail("the links would pass the limit of 20 million lines of \"capacity\" in all");
    }
}

} // namespace

std::string read_name(const Value& value) {
    std::string name = value.text();
    const auto allowed = [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; };
    if (name.empty() || name.size() > max_name_length || !is_alphanumeric(name.front()) ||
        !std::ranges::all_of(name, allowed)) {
        value.expected(
            "a name of up to 64 ASCII letters, digits, - and _, led by a letter or digit");
    }
    if (name == sender_name || name == receiver_name || name == mesh_name) {
        value.fail("the name " + quote(name) + " is reserved");
    }
    return name;
}

Scenario read_scenario(const Object& root) {
    check_version(root); // Before the keys, because a later version may have others.
    root.allow({"$schema", "version", "title", "description", "seed", "durationMs", "warmupMs",
                "sampleMs", "link", "links", "shared", "lossBy", "flows", "mesh", "actions"});
    for (const std::string_view key : {"$schema", "title", "description"}) {
        if (const auto found = root.find(key)) {
            found->text();
        }
    }

    Scenario scenario;
    scenario.seed = root.whole("seed", 1, 0, max_seed);
    scenario.duration = root.time("durationMs", std::chrono::seconds(10));
    scenario.warmup = root.time("warmupMs", {});
    scenario.sample_interval = read_sample_interval(root, scenario.duration);
    scenario.link = read_link(root.object("link"));
    scenario.sharing =
        static_cast<Sharing>(root.choice("shared", 0, {"none", "bottleneck", "channel"}));
    scenario.loses_by_message = root.choice("lossBy", 0, {"time", "message"}) == 1;
    if (root.find("mesh")) {
        scenario.mesh = read_mesh(root.object("mesh"));
        scenario.mesh_nodes.insert(scenario.mesh->nodes.begin(), scenario.mesh->nodes.end());
    }
    read_flows(root, scenario);
    if (scenario.flows.empty() && !scenario.mesh) {
        root.fail("there is nothing to run; add \"flows\" or a \"mesh\"");
    }
    for (const Value& item : root.list("links", max_link_exceptions)) {
        scenario.link_exceptions.push_back(read_link_exception(Object(item), scenario));
    }
    for (const Value& item : root.list("actions", max_actions)) {
        scenario.actions.push_back(read_action(Object(item), scenario));
        note_joiner(scenario, scenario.actions.back());
    }
    check_cost_of_links(root, scenario);
    return scenario;
}

} // namespace taut::lab
