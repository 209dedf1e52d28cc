#pragma once

#include "studies/study.h"

namespace taut::bench {

// Each of these gives Markdown. Rows without records are left out.

/// A line for each row, and for each transport a cell with the figures of `Study::overview`.
std::string study_overview(const Study& study, const Table& results);

enum class TargetLines : bool { All, Missed };

/// Each target beside every transport's figure, and how many are met. The common target is
/// counted, but has a line only where it is missed.
std::string study_targets(const Study& study, const Table& results,
                          TargetLines shown = TargetLines::All);

} // namespace taut::bench
