#pragma once

#include <string>

#include "taut/node.h"

namespace taut {

/// The node's figures, and those for each other member, in Prometheus's text format 0.0.4.
/// docs/metrics.md lists them.
std::string prometheus_text(const Node& node);

/// Lets `taut members` show the table as this node sees it, by serving `taut/members`. The node
/// must then stay where it is.
void serve_members(Node& node);

} // namespace taut
