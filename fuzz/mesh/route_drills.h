#pragma once

#include "cluster.h"

namespace taut::mesh {

/// Cuts the link that a stream takes, and then crashes its relay, as far as a chain remains.
void drill_detour(Cluster& cluster, Life& from, Life& to);

/// One end of a stream changes its address.
void drill_move(Cluster& cluster, Life& from, Life& to);

/// No chain is left to `to`, so `from` must be told.
void drill_isolation(Cluster& cluster, Life& from, Life& to);

} // namespace taut::mesh
