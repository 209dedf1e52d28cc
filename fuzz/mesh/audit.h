#pragma once

#include "ledger.h"

namespace taut::mesh {

/// Checks one flow's buffers, counters and progress. Its sender must have no handler call waiting.
void audit(World& world, Flow& flow);

/// Checks that a `TimedOut` was earned.
void audit_timeout(World& world, const Flow& flow);

/// A generous time for the flow's window and rate cap to carry its backlog.
Duration time_to_carry(const World& world, const Flow& flow);

} // namespace taut::mesh
