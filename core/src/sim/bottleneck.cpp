#include "sim/bottleneck.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace taut::sim {
namespace {

constexpr std::uint64_t bit_nanoseconds_per_byte = 8'000'000'000;

/// The clock stops here, and a queue that reaches further takes no more, so no time overflows.
constexpr Time horizon = std::chrono::years(100);

void require_of_capacity(bool holds, const char* rule) {
    if (!holds) {
        throw std::invalid_argument(std::string("Capacity") + rule);
    }
}

Duration sending_time(std::uint64_t bytes, std::uint64_t rate) {
    return Duration(static_cast<std::int64_t>(bytes * bit_nanoseconds_per_byte / rate));
}

/// A link pauses at the end of each `pause_every`.
Time after_pause(const Impairments& link, Time time) {
    if (link.pause == Duration::zero()) {
        return time;
    }
    const Duration left = link.pause_every - time % link.pause_every;
    return left <= link.pause ? time + left : time;
}

/// Chances are numbered through all repeats of the trace.
std::uint64_t first_chance_from(const std::vector<Duration>& trace, Time time) {
    // The instant at which one repeat ends and the next begins has chances of both.
    const std::int64_t repeats = std::max(time - Duration(1), Time{}) / trace.back();
    const auto chance = std::ranges::lower_bound(trace, time - repeats * trace.back());
    return static_cast<std::uint64_t>(repeats) * trace.size() +
           static_cast<std::uint64_t>(chance - trace.begin());
}

Time time_of_chance(const std::vector<Duration>& trace, std::uint64_t chance) {
    return static_cast<std::int64_t>(chance / trace.size()) * trace.back() +
           trace[static_cast<std::size_t>(chance % trace.size())];
}

} // namespace

void validate(const Capacity& capacity) {
    const auto& [changes, trace] = capacity;
    require_of_capacity(changes.empty() || trace.empty(),
                        " must have changes or a trace, not both");
    require_of_capacity(changes.size() + trace.size() <= Capacity::max_entries,
                        " must have at most 4,000,000 entries");
    require_of_capacity(std::ranges::is_sorted(changes, {}, &RateChange::at),
                        "::changes must be in order of time");
    for (const RateChange& change : changes) {
        require_of_capacity(change.at >= Time{} && change.at <= horizon,
                            "::changes must be at times from 0 to 100 years");
        require_of_capacity(change.queue.value_or(0) <= max_queue,
                            "::changes must have queues of at most 256 MiB");
    }
    require_of_capacity(changes.empty() || changes.back().rate != 0U,
                        "::changes must not end with a rate of 0");
    require_of_capacity(std::ranges::is_sorted(trace), "::trace must be in order of time");
    require_of_capacity(trace.empty() || (trace.front() >= Duration::zero() &&
                                          trace.back() >= std::chrono::milliseconds(1) &&
                                          trace.back() <= std::chrono::hours(24)),
                        "::trace must start at 0 or later, and last from 1 ms to 24 hours");
}

Passage Bottleneck::admit(const Impairments& link, Time now, std::size_t size) {
    if (link.police_rate && !passes_policer(link, now, size)) {
        return {.fate = Fate::Policed};
    }
    const bool must_wait = last_.departure > now;
    if (!has_room(link, now, size) && must_wait) {
        return {.fate = Fate::QueueFull};
    }
    const Time start = after_pause(link, std::max(now, last_.departure));
    last_ = capacity_.trace.empty() ? send_at_rate(link, start, size) : send_by_trace(start, size);
    if (const Time resumed = after_pause(link, last_.departure); resumed > last_.departure) {
        last_ = {.departure = resumed, .sending = last_.sending};
    }
    if (!is_steady(link)) {
        waiting_.push_back({last_.departure, size});
        waiting_bytes_ += size;
    }
    return {.departure = last_.departure, .queued = last_.departure - now - last_.sending};
}

/// A token bucket, kept as the time at which it will be full again.
bool Bottleneck::passes_policer(const Impairments& link, Time now, std::size_t size) {
    const std::uint64_t rate = link.police_rate.value_or(1);
    const Time full_at = std::max(now, bucket_full_at_) + sending_time(size, rate);
    if (bucket_full_at_ > now && full_at - now > sending_time(link.police_burst, rate)) {
        return false;
    }
    bucket_full_at_ = full_at;
    return true;
}

/// At a steady rate, the time to drain the queue tells how full it is.
bool Bottleneck::is_steady(const Impairments& link) const {
    return capacity_.changes.empty() && capacity_.trace.empty() && link.pause == Duration::zero() &&
           link.bottleneck == 0;
}

bool Bottleneck::has_room(const Impairments& link, Time now, std::size_t size) {
    if (is_steady(link)) {
        return !link.rate || last_.departure - now + sending_time(size, *link.rate) <=
                                 sending_time(link.queue, *link.rate);
    }
    while (!waiting_.empty() && waiting_.front().departure <= now) {
        waiting_bytes_ -= waiting_.pop_front().size;
    }
    bool has_rate = link.rate || !capacity_.trace.empty();
    std::size_t queue = link.queue;
    if (const auto next = first_change_after(now); next != capacity_.changes.begin()) {
        has_rate = std::prev(next)->rate.has_value();
        queue = std::prev(next)->queue.value_or(queue);
    }
    return last_.departure <= horizon && waiting_bytes_ + size <= (has_rate ? queue : max_queue);
}

Bottleneck::Change Bottleneck::first_change_after(Time time) const {
    return std::ranges::upper_bound(capacity_.changes, time, {}, &RateChange::at);
}

Bottleneck::Slot Bottleneck::send_at_rate(const Impairments& link, Time start,
                                          std::size_t size) const {
    std::uint64_t work = size * bit_nanoseconds_per_byte;
    Slot slot{.departure = start};
    for (auto next = first_change_after(start);; ++next) {
        const std::optional<std::uint64_t> rate =
            next == capacity_.changes.begin() ? link.rate : std::prev(next)->rate;
        if (!rate) {
            return slot;
        }
        const Duration stretch =
            (next == capacity_.changes.end() ? Time::max() : next->at) - slot.departure;
        if (*rate > 0) {
            const Duration needed(static_cast<std::int64_t>(work / *rate));
            if (needed <= stretch) {
                return {slot.departure + needed, slot.sending + needed};
            }
            work -= static_cast<std::uint64_t>(stretch.count()) * *rate;
            slot.sending += stretch;
        }
        slot.departure += stretch;
    }
}

/// As in Mahimahi, datagrams share a chance or take several, and a chance not taken is gone.
Bottleneck::Slot Bottleneck::send_by_trace(Time start, std::size_t size) const {
    const auto first_byte_from = [&](Time time) {
        return first_chance_from(capacity_.trace, time) * Capacity::bytes_per_chance;
    };
    const std::uint64_t end = first_byte_from(start) +
                              (start == last_.departure ? last_.used_of_instant : 0) +
                              std::max<std::size_t>(size, 1);
    const Time departure = time_of_chance(capacity_.trace, (end - 1) / Capacity::bytes_per_chance);
    return {.departure = departure, .used_of_instant = end - first_byte_from(departure)};
}

} // namespace taut::sim
