#pragma once

#include "keys/keyed_socket.h"
#include "node_command.h"
#include "taut/node.h"

namespace taut::tools {

NodeConfig node_config(const NodeOptions& options, const KeyedSocket& socket);

/// Every address of each name, since one name often stands for several introducers.
std::vector<Endpoint> resolve_introducers(const NodeOptions& options, const KeyedSocket& socket);

} // namespace taut::tools
