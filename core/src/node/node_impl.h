#pragma once

#include "node/node_driver.h"

namespace taut {

class Node::Impl final : public detail::NodeDriver {
    using NodeDriver::NodeDriver;
};

} // namespace taut
