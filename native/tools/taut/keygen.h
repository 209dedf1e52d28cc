#pragma once

namespace taut::tools {

/// `taut keygen`: prints a new key, and gives the exit status.
int run_keygen();

} // namespace taut::tools
