#pragma once

#include "scenario/scenario.h"
#include "json/document.h"

namespace taut::lab {

// Each of these checks all that it reads, and throws an `InputError` at the first mistake.

Scenario read_scenario(const Object& root);

/// Reads an action that is to follow those of `scenario`.
Action read_action(const Object& object, const Scenario& scenario);

/// Reads an item of `links`, which is a `link` action in all but name.
Action read_link_exception(const Object& object, const Scenario& scenario);

/// The keys that a `link` action may change.
Names link_keys();
LinkChange read_link_change(const Object& object);
Link read_link(const Object& object);

Flow read_flow(const Object& object, const Scenario& scenario);
MeshConfig read_mesh(const Object& object);

/// Null if there is none.
const Flow* flow_named(const Scenario& scenario, std::string_view name);

/// The name of a new flow or node.
std::string read_name(const Value& value);

/// The name of one of the mesh's nodes.
std::string read_mesh_node(const Value& value, const Scenario& scenario);

/// Lets later actions name the node that this one adds, if it is a `join`.
void note_joiner(Scenario& scenario, const Action& action);

} // namespace taut::lab
