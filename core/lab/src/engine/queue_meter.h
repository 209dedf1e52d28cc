#pragma once

#include <map>

#include "json/writer.h"

namespace taut::lab {

/// How long a flow's packets waited in a link's queue, and how many found it full.
class QueueMeter {
public:
    void count_wait(Duration wait);
    void count_overflow() { ++overflowed_; }

    void write(JsonWriter& out) const;

private:
    std::optional<Duration> percentile(std::uint64_t percent) const;

    /// Packets, by their wait rounded down by under 1%, so that memory does not grow with the run.
    std::map<std::uint64_t, std::uint64_t> waits_;
    std::uint64_t queued_ = 0;
    std::uint64_t overflowed_ = 0;
    std::optional<Duration> longest_;
};

} // namespace taut::lab
