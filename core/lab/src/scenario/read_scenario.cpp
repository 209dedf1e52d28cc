#include <algorithm>

#include "scenario/reader.h"

namespace taut::lab {
namespace {

constexpr std::size_t max_name_length = 64;
constexpr std::size_t max_link_exceptions = 10'000;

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
    const double seconds = std::chrono::duration<double>(duration - workload.start).count();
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
                "link", "links", "flows", "mesh", "actions"});
    for (const std::string_view key : {"$schema", "title", "description"}) {
        if (const auto found = root.find(key)) {
            found->text();
        }
    }

    Scenario scenario;
    scenario.seed = root.whole("seed", 1, 0, max_seed);
    scenario.duration = root.time("durationMs", std::chrono::seconds(10));
    scenario.warmup = root.time("warmupMs", {});
    scenario.link = read_link(root.object("link"));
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
    return scenario;
}

} // namespace taut::lab
