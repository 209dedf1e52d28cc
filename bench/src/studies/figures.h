#pragma once

#include "rig/way.h"
#include "studies/flows.h"
#include "workloads/tally.h"

namespace taut::bench {

// What a trial's logs come to. A thing that never happened took infinitely long.

using Flows = std::vector<const FlowLog*>;

/// A figure as a field, which is empty where there is none.
std::string cell(std::optional<double> value);

double in_seconds(Duration duration);

/// Payload that arrived within the window.
double mbit_per_s(const Flows& flows, Window window);
double messages_per_s(const Flows& flows, Window window);

/// The greatest of the flows' rates over the least.
double unevenness(const Flows& flows, Window window);

/// One way, from when they were due, of the messages that were due within the window.
std::optional<double> latency_ms(const Flows& flows, Window window, std::size_t per_mille);

/// The greatest age of a message that arrived within the window.
double oldest_ms(const Flows& flows, Window window);

double seconds_to_first(const FlowLog& flow);

/// The longest time within the window in which nothing arrived.
double longest_gap_ms(const FlowLog& flow, Window window);

/// Messages that arrived twice, or after a later one.
std::size_t disordered(const FlowLog& flow);

/// Messages that were due before `end`, and never arrived.
std::size_t missing(const FlowLog& flow, Duration end);

/// Seconds from the window's beginning until the past half second first carried `mbit` a second.
double seconds_to_reach(const Flows& flows, Window window, double mbit);

/// IP bytes that were sent within the window.
double bytes_sent(const std::vector<Passage>& passages, Window window);

/// The wait of the packets that joined the queue within the window; empty if none did.
std::optional<double> queue_ms(const std::vector<Passage>& passages, Window window,
                               double quantile);

/// The percentage of packets that found a queue full, with `more` that did so further on.
double overflow_percent(const std::vector<Passage>& passages, std::uint64_t more = 0);

/// Seconds from the window's beginning until a whole second in which no packet waited longer than
/// `wait`. The passages must be in order of time.
double seconds_to_drain(const std::vector<Passage>& passages, Window window, Duration wait);

} // namespace taut::bench
