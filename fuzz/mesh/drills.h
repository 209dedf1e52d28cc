#pragma once

#include "cluster.h"

namespace taut::mesh {

/// Detours come in several kinds, and so are drawn more often.
inline constexpr std::array<std::string_view, 11> drill_names{
    "hole",   "restart", "leave",  "overload", "move",      "isolation",
    "detour", "detour",  "detour", "calm",     "reordering"};

/// Exercises a recovered cluster, where nothing excuses a slow or a lost message. Every run shows
/// that its members serve each other, and then does one drill: the one that is named, or if that is
/// empty the one that its seed picks.
void run_drills(Cluster& cluster, std::string_view wanted);

} // namespace taut::mesh
