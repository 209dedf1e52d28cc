#include "engine/series.h"

namespace taut::lab {

void Series::sample(Trace& trace, const Flow& flow, Duration length, const Pace& pace, bool keep) {
    const Interval past = std::exchange(interval_, {});
    const auto mbps = [length](std::uint64_t bytes) {
        return static_cast<double>(bytes) * 8e3 / static_cast<double>(length.count());
    };
    std::optional<double> wait_ms;
    if (past.queued > 0) {
        wait_ms = past.nanoseconds_waited / static_cast<double>(past.queued) / 1e6;
    }
    const auto write_fields = [&](JsonWriter& out) {
        out.field("goodputMbps", mbps(past.payload_bytes))
            .field("sentMbps", mbps(past.sent_bytes))
            .field("rateMbps", pace.rate / 1e6)
            .field("windowBytes", pace.window)
            .field("srttMs", pace.srtt)
            .field("queueMs", wait_ms)
            .field("overflowed", past.overflowed);
    };
    trace.emit(EventType::Sample, {.flow = flow.name}, write_fields);
    if (keep) {
        write_fields(points_.begin_object().field("atMs", trace.now()));
        points_.end_object();
    }
}

} // namespace taut::lab
