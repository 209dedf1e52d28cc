#include <algorithm>

#include "scenario/reader.h"

namespace taut::lab {
namespace {

const Names action_names = {"send", "link",  "partition", "heal", "pause", "crash", "restart",
                            "join", "leave", "drop",      "cut",  "mend",  "move"};

Names operator+(Names first, const Names& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Names action_keys(ActionType type) {
    const std::array<Names, 13> own = {{
        {"flow"},
        Names{"flow", "from", "to"} + link_keys(),
        {"flow", "nodes"},
        {"flow", "when"},
        {"flow", "node", "forMs"},
        {"flow", "node"},
        {"flow", "node"},
        {"node", "via"},
        {"node"},
        {"flow", "packet", "message", "from", "nth", "count"},
        {"flow", "from", "to", "oneWay"},
        {"flow", "from", "to", "oneWay"},
        {"flow", "node"},
    }};
    return Names{"type", "atMs", "spreadMs"} + own[static_cast<std::size_t>(type)];
}

/// Reads the names in one action, and sees that they all belong to the same network.
class NodeReader {
public:
    NodeReader(const Scenario& scenario, Action& action) : scenario_(scenario), action_(action) {}

    void add(const Value& value) {
        const std::string name = value.text();
        const bool of_pair = name == sender_name || name == receiver_name;
        const Flow* flow = action_.flow ? flow_named(scenario_, *action_.flow) : nullptr;
        const bool pairs_exist =
            flow ? !flow->over_mesh() : !std::ranges::all_of(scenario_.flows, &Flow::over_mesh);
        const bool mesh_exists = flow ? flow->over_mesh() : scenario_.mesh.has_value();
        if (!of_pair && !mesh_exists) {
            value.expected("\"sender\" or \"receiver\"");
        }
        if (!of_pair || !pairs_exist) {
            read_mesh_node(value, scenario_);
        }
        if (!action_.nodes.empty() && of_pair == scenario_.mesh_nodes.contains(action_.nodes[0])) {
            value.fail("a flow's own nodes and the mesh's are on separate networks");
        }
        action_.nodes.push_back(name);
    }

    void add_route(const Object& object) {
        add(object.require("from"));
        add(object.require("to"));
        if (action_.nodes[0] == action_.nodes[1]) {
            object.require("to").expected("a node other than \"from\"");
        }
    }

private:
    const Scenario& scenario_;
    Action& action_;
};

PacketName read_packet_name(const Value& value, const Scenario& scenario) {
    const std::optional<PacketName> name = PacketName::parse(value.text());
    if (!name || name->sent > max_time) {
        value.expected("the \"id\" of a packet event");
    }
    const Flow* flow = flow_named(scenario, name->world);
    const auto exists = [&](const std::string& node) {
        if (name->world == mesh_name) {
            return name->copy == 0 && scenario.mesh_nodes.contains(node);
        }
        return flow && !flow->over_mesh() && flow->carrier == flow->index &&
               name->copy < flow->copies && (node == sender_name || node == receiver_name);
    };
    if (!exists(name->route.from) || !exists(name->route.to)) {
        value.expected("a packet of this scenario's flows and nodes");
    }
    return *name;
}

void read_drop(const Object& object, const Scenario& scenario, Action& action) {
    if (const auto packet = object.find("packet")) {
        object.allow({"type", "atMs", "spreadMs", "packet"});
        action.packet = read_packet_name(*packet, scenario);
        return;
    }
    if (const auto message = object.find("message")) {
        action.message = static_cast<std::uint32_t>(message->whole(0, max_messages));
    }
    if (const auto from = object.find("from")) {
        NodeReader(scenario, action).add(*from);
    } else if (!action.message) {
        object.fail("a drop needs \"packet\", \"message\" or \"from\"");
    }
    if (const auto nth = object.find("nth")) {
        action.nth = nth->whole(1, max_seed);
    }
    if (const auto count = object.find("count")) {
        action.count = count->whole(1, max_seed);
    }
}

void read_join(const Object& object, const Scenario& scenario, Action& action) {
    const Value node = object.require("node");
    action.nodes = {read_name(node)};
    if (!scenario.mesh) {
        object.fail("a join needs a \"mesh\"");
    }
    if (scenario.mesh_nodes.contains(action.nodes[0])) {
        node.fail("the mesh already has this node; \"restart\" brings one back");
    }
    const std::size_t most = scenario.wires_each_link() ? max_wired_nodes : max_nodes;
    if (scenario.mesh_nodes.size() >= most) {
        node.fail("the mesh would pass the limit of " + std::to_string(most) + " nodes");
    }
    if (const auto via = object.find("via")) {
        action.via = read_mesh_node(*via, scenario);
    }
}

void read_heal(const Object& object, const Scenario& scenario, Action& action) {
    if (const auto when = object.find("when")) {
        action.when_suspected = when->choice({"now", "suspected"}) == 1;
        if (action.when_suspected && (!scenario.mesh || action.flow)) {
            when->fail("\"suspected\" needs a \"mesh\", and no \"flow\"");
        }
    }
}

void check_send(const Object& object, const Scenario& scenario, const Action& action) {
    const auto takes_it = [&action](const Flow& flow) {
        return flow.workload.type == WorkloadType::Live &&
               action.flow.value_or(flow.name) == flow.name;
    };
    if (std::ranges::none_of(scenario.flows, takes_it)) {
        object.fail("a send needs a flow whose workload is \"live\"");
    }
}

void read_own_keys(const Object& object, const Scenario& scenario, Action& action) {
    NodeReader nodes(scenario, action);
    switch (action.type) {
    case ActionType::Send:
        return check_send(object, scenario, action);
    case ActionType::Link:
        if (object.find("from") || object.find("to")) {
            nodes.add_route(object);
        }
        action.link = read_link_change(object);
        if (action.flow && scenario.sharing != Sharing::None &&
            (action.link.rate_mbps || action.link.queue)) {
            object.fail("with \"shared\", the rate and the queue are not one flow's to change");
        }
        return;
    case ActionType::Partition:
        for (const Value& item : object.require("nodes").items(1, max_nodes)) {
            nodes.add(item);
        }
        return;
    case ActionType::Heal:
        return read_heal(object, scenario, action);
    case ActionType::Pause:
        action.pause = object.require("forMs").time();
        return nodes.add(object.require("node"));
    case ActionType::Cut:
    case ActionType::Mend:
        action.one_way = object.find("oneWay") && object.require("oneWay").boolean();
        return nodes.add_route(object);
    case ActionType::Move:
    case ActionType::Crash:
    case ActionType::Restart:
        return nodes.add(object.require("node"));
    case ActionType::Join:
        return read_join(object, scenario, action);
    case ActionType::Leave:
        action.nodes = {read_mesh_node(object.require("node"), scenario)};
        return;
    case ActionType::Drop:
        return read_drop(object, scenario, action);
    }
}

} // namespace

std::string_view name_of(ActionType type) {
    return action_names[static_cast<std::size_t>(type)];
}

Action read_action(const Object& object, const Scenario& scenario) {
    Action action;
    action.type = static_cast<ActionType>(object.require("type").choice(action_names));
    object.allow(action_keys(action.type));
    if (const auto at = object.find("atMs")) {
        action.at = at->time();
    }
    if (const auto spread = object.find("spreadMs")) {
        action.spread = spread->time();
    }
    if (const auto flow = object.find("flow")) {
        action.flow = flow->text();
        const Flow* named = flow_named(scenario, *action.flow);
        if (!named) {
            flow->expected("the name of a flow");
        }
        action.carrier = named->carrier;
    }
    read_own_keys(object, scenario, action);
    return action;
}

Action read_link_exception(const Object& object, const Scenario& scenario) {
    object.allow(Names{"from", "to", "capacity"} + link_keys());
    Action action{.type = ActionType::Link, .link = read_link_change(object)};
    NodeReader(scenario, action).add_route(object);
    return action;
}

void note_joiner(Scenario& scenario, const Action& action) {
    if (action.type == ActionType::Join) {
        scenario.mesh_nodes.insert(action.nodes.front());
    }
}

} // namespace taut::lab
