#pragma once

#include "engine/host.h"

namespace taut::lab {

/// A flow's figures over time.
class Series {
public:
    /// What has happened since the last sample.
    struct Interval {
        std::uint64_t payload_bytes = 0;
        std::uint64_t sent_bytes = 0;
        std::uint64_t queued = 0;
        double nanoseconds_waited = 0;
        std::uint64_t overflowed = 0;
    };

    Interval& interval() { return interval_; }

    /// Ends an interval of this `length`, and gives its `sample` event.
    void sample(Trace& trace, const Flow& flow, Duration length, const Pace& pace, bool keep);

    void write(JsonWriter& out) const { out.begin_list().raw(points_.text()).end_list(); }

private:
    Interval interval_;
    JsonWriter points_;
};

} // namespace taut::lab
