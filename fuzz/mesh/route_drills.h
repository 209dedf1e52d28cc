#pragma once

#include "cluster.h"

namespace taut::mesh {

/// Cuts the link that a stream takes, and then crashes its relay, as far as a chain remains.
void drill_detour(Cluster& cluster, Life& from, Life& to);

/// One end of a stream changes its address.
void drill_move(Cluster& cluster, Life& from, Life& to);

/// Where all hear all, idle routes must become direct, and routing must then cost nothing.
void drill_calm(Cluster& cluster);

/// A datagram for `relay` to pass on comes in the name of `from`, but from nobody's address.
void drill_outsider(Cluster& cluster, Life& from, Life& relay, Life& to);

/// No chain is left to `to`, so `from` must be told.
void drill_isolation(Cluster& cluster, Life& from, Life& to);

} // namespace taut::mesh
