#pragma once

#include "cluster.h"

namespace taut::mesh {

/// Exercises a recovered cluster, where nothing excuses a slow or a lost message. Every run shows
/// that its members serve each other, and then does one drill that its seed picks.
void run_drills(Cluster& cluster);

} // namespace taut::mesh
