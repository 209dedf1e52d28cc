#pragma once

#include "cluster.h"

namespace taut::mesh {

/// Once faults have ended: every outcome comes, every leave finishes and every view agrees.
void await_recovery(Cluster& cluster);

/// Waits until the views are right, and have stayed so for a while.
void await_agreement(Cluster& cluster);

/// With nothing more sent, every buffer empties and no refusal is left unanswered.
void await_rest(Cluster& cluster);

/// For topics: everything ends, and then each member reaches every other.
void await_roll_call(Cluster& cluster);

} // namespace taut::mesh
