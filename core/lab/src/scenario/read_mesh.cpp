#include <algorithm>

#include "scenario/reader.h"

namespace taut::lab {
namespace {

std::vector<std::string> read_node_names(const Value& value) {
    std::vector<std::string> names;
    if (!value.is_list()) {
        const std::uint64_t count = value.whole(1, max_nodes);
        while (names.size() < count) {
            names.push_back("n" + std::to_string(names.size() + 1));
        }
        return names;
    }
    for (const Value& item : value.items(1, max_nodes)) {
        std::string name = read_name(item);
        if (std::ranges::find(names, name) != names.end()) {
            item.fail("another node is called " + quote(name));
        }
        names.push_back(std::move(name));
    }
    return names;
}

SwimConfig read_swim(const Object& object) {
    object.allow({"preset", "probeIntervalMs", "probeTimeoutMs", "probeAttempts", "indirectProbes",
                  "suspicionTimeoutMs", "unconfirmedFactor", "maxSlowdown", "gossipIntervalMs",
                  "gossipFanout", "syncIntervalMs", "redialIntervalMs", "forgetAfterMs"});
    const std::array presets = {SwimConfig::lan(), SwimConfig::slow_link(), SwimConfig::patient()};
    SwimConfig swim = presets[object.choice("preset", 0, {"lan", "slowLink", "patient"})];

    const auto time = [&object](std::string_view key, Duration& setting) {
        setting = object.time(key, setting, std::chrono::milliseconds(1));
    };
    const auto count = [&object](std::string_view key, unsigned& setting, unsigned least) {
        setting = static_cast<unsigned>(object.whole(key, setting, least, 16));
    };
    time("probeIntervalMs", swim.probe_interval);
    time("probeTimeoutMs", swim.probe_timeout);
    count("probeAttempts", swim.probe_attempts, 1);
    count("indirectProbes", swim.indirect_probes, 0);
    time("suspicionTimeoutMs", swim.suspicion_timeout);
    count("unconfirmedFactor", swim.unconfirmed_factor, 1);
    count("maxSlowdown", swim.max_slowdown, 1);
    time("gossipIntervalMs", swim.gossip_interval);
    count("gossipFanout", swim.gossip_fanout, 1);
    time("syncIntervalMs", swim.sync_interval);
    time("redialIntervalMs", swim.redial_interval);
    time("forgetAfterMs", swim.forget_after);
    return swim;
}

} // namespace

MeshConfig read_mesh(const Object& object) {
    object.allow({"nodes", "joinOverMs", "session", "swim"});
    return {
        .nodes = read_node_names(object.require("nodes")),
        .join_over = object.time("joinOverMs", {}),
        .session = read_session(object.object("session"), true),
        .swim = read_swim(object.object("swim")),
    };
}

std::string read_mesh_node(const Value& value, const Scenario& scenario) {
    std::string name = value.text();
    if (!scenario.mesh) {
        value.fail("this names a node of the mesh, but the scenario has no \"mesh\"");
    }
    if (!scenario.mesh_nodes.contains(name)) {
        value.expected("a node of the mesh, such as " + quote(scenario.mesh->nodes.front()));
    }
    return name;
}

} // namespace taut::lab
