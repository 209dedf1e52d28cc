#pragma once

#include "studies/study.h"

namespace taut::bench {

struct StudyCase {
    const StudyRow* row;
    const Contender* contender;
    int run;
};

/// Runs each case on a thread of its own, the longest first, and as many at once as `max_load`
/// allows. `on_done` is called on the caller's thread, with the row, transport and run filled in.
void run_side_by_side(std::vector<StudyCase> cases, double max_load,
                      const std::function<void(const StudyCase&, Findings)>& on_done);

/// About how long that takes.
Duration estimated_length(const std::vector<StudyCase>& cases, double max_load);

} // namespace taut::bench
