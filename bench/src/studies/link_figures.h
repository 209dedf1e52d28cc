#pragma once

#include "studies/figures.h"
#include "studies/link_trial.h"

namespace taut::bench {

/// What a link trial saw.
struct LinkLogs {
    Flows large; ///< The contender's bulk data or frames.
    Flows small;
    Flows rival;
    std::vector<Passage> out;
    std::vector<Passage> back;
    std::uint64_t socket_overflows = 0;
};

Findings link_findings(const LinkPlan& plan, const LinkLogs& logs);

} // namespace taut::bench
