#include <algorithm>

#include "scenario/read_settings.h"
#include "scenario/reader.h"

namespace taut::lab {
namespace {

constexpr std::size_t max_pairs = 10'000;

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

std::size_t read_place(const Value& value, const std::vector<std::string>& nodes) {
    const auto found = std::ranges::find(nodes, value.text());
    if (found == nodes.end()) {
        value.expected("a node of the mesh, such as " + quote(nodes.front()));
    }
    return static_cast<std::size_t>(found - nodes.begin());
}

MeshConfig::Pairs read_pairs(const Value& value, const std::vector<std::string>& nodes) {
    MeshConfig::Pairs pairs;
    for (const Value& item : value.items(0, max_pairs)) {
        const std::vector<Value> ends = item.items(2, 2);
        const std::size_t first = read_place(ends[0], nodes);
        const std::size_t second = read_place(ends[1], nodes);
        if (first == second) {
            ends[1].expected("a node other than the first");
        }
        pairs.emplace_back(first, second);
    }
    return pairs;
}

std::optional<MeshConfig::Pairs> read_topology(const Object& object,
                                               const std::vector<std::string>& nodes) {
    if (const auto found = object.find("topology"); found && found->is_list()) {
        return read_pairs(*found, nodes);
    }
    const Names shapes = {"full", "chain", "ring", "star"};
    const std::string_view shape = shapes[object.choice("topology", 0, shapes)];
    if (shape == "full") {
        return std::nullopt;
    }
    MeshConfig::Pairs pairs;
    for (std::size_t node = 1; node < nodes.size(); ++node) {
        pairs.emplace_back(shape == "star" ? 0 : node - 1, node);
    }
    if (shape == "ring" && nodes.size() > 2) {
        pairs.emplace_back(0, nodes.size() - 1);
    }
    return pairs;
}

std::vector<std::optional<NatKind>> read_nats(const Object& object,
                                              const std::vector<std::string>& nodes) {
    std::vector<std::optional<NatKind>> nats(nodes.size());
    for (const Value& item : object.list("nat", max_nodes)) {
        const Object nat(item);
        nat.allow({"node", "type"});
        std::optional<NatKind>& kind = nats[read_place(nat.require("node"), nodes)];
        if (kind) {
            item.fail("this node already has a NAT");
        }
        kind = static_cast<NatKind>(
            nat.choice("type", 1, {"fullCone", "portRestricted", "symmetric"}));
    }
    if (std::ranges::find(nats, std::optional<NatKind>()) == nats.end()) {
        object.fail("it needs a node with no NAT, for the others to join through");
    }
    return nats;
}

} // namespace

MeshConfig read_mesh(const Object& object) {
    object.allow({"nodes", "topology", "nat", "joinOverMs", "session", "swim"});
    const std::vector<std::string> nodes = read_node_names(object.require("nodes"));
    return {
        .nodes = nodes,
        .topology = read_topology(object, nodes),
        .nats = read_nats(object, nodes),
        .join_over = object.time("joinOverMs", {}),
        .session = read_session(object.object("session"), SettingsUse::MeshSession),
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
