#pragma once

#include "world.h"

namespace taut::mesh {

/// Impairs the link from `place` to `other`, or by chance every link, until `end`: with `fault`,
/// and by chance with the plan's other faults of links.
void start_weather(World& world, Fault fault, std::size_t place, std::size_t other, Time end);

} // namespace taut::mesh
