#pragma once

#include <string>
#include <string_view>

namespace taut::tools {

/// What follows the visualizer's address in a link that opens `scenario`: format 1 of
/// web/src/state/permalink.ts. Throws `std::invalid_argument` for one that the page would refuse.
std::string link_to(std::string_view scenario);

} // namespace taut::tools
