#pragma once

#include "results/plot.h"
#include "studies/study.h"

namespace taut::bench {

/// The sending rate and queueing delay over time, in the first run of the study's plotted row.
Plot plot_timeline(const Study& study, const Table& series);

} // namespace taut::bench
