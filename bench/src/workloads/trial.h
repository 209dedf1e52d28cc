#pragma once

#include "workloads/ends.h"
#include "workloads/latency.h"

namespace taut::bench {

/// One case's flows at work, on whatever carries their pipes.
class Trial {
public:
    /// `phase`, from 0 to 1, shifts the first sends, so that trials do not all send at once.
    Trial(const LatencyCase& what, const std::vector<PipePair>& pipes, Time start, double phase,
          const Timing& timing);
    Trial(const Trial&) = delete;
    Trial& operator=(const Trial&) = delete;

    /// Two for each pair of pipes, in their order.
    const std::vector<std::unique_ptr<End>>& ends() const { return ends_; }

    /// `wire_bytes` were sent within the counted window.
    Record record(const std::string& backend, std::uint64_t wire_bytes) const;

private:
    LatencyCase case_;
    Tally tally_;
    std::vector<std::unique_ptr<End>> ends_;
};

} // namespace taut::bench
