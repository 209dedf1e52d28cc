#include "rig/narrows.h"

#include <algorithm>

#include "common/quantity.h"
#include "common/text.h"
#include "results/table.h"
#include "rig/forwarder.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

constexpr Duration usual_queue = 100ms;

/// A queue has room for a packet behind the one that is leaving, however slow the link.
std::size_t queue_bytes(double rate, Duration time) {
    return std::max(static_cast<std::size_t>(rate / 8 * in_ms(time) / 1000), 2 * Forwarder::mtu);
}

RateChange read_change(const std::string& text, Duration& queue) {
    const std::size_t first = text.find(':');
    if (first == std::string::npos) {
        throw std::invalid_argument("a change is SECONDS:RATE or SECONDS:RATE:QUEUE_MS, not '" +
                                    text + "'");
    }
    const std::size_t second = text.find(':', first + 1);
    const double seconds = tools::Quantity{"a change's seconds from 0 to 86400", 0, 86'400}.read(
        text.substr(0, first));
    const double rate = tools::bit_rate().read(text.substr(first + 1, second - first - 1));
    if (second != std::string::npos) {
        const tools::Quantity milliseconds{"a queue from 0 to 60000 ms", 0, 60'000};
        queue = std::chrono::round<Duration>(milliseconds.read(text.substr(second + 1)) * 1ms);
    }
    return {std::chrono::round<Duration>(seconds * 1s), static_cast<std::uint64_t>(rate),
            queue_bytes(rate, queue)};
}

Capacity read_trace(const std::filesystem::path& file) {
    if (std::filesystem::file_size(file) > Capacity::max_text) {
        throw std::invalid_argument(file.string() + " is longer than a trace may be, 64 MiB");
    }
    try {
        return Capacity::from_mahimahi(read_file(file));
    } catch (const std::invalid_argument& mistake) {
        throw std::invalid_argument(file.string() + ": " + mistake.what());
    }
}

double mean_rate(const std::vector<Duration>& trace) {
    return static_cast<double>(trace.size() * Capacity::bytes_per_chance) * 8000 /
           in_ms(trace.back());
}

std::string in_mbit(double rate) {
    return field(rate / 1e6, 3) + " Mbit/s";
}

} // namespace

Conditions narrowed(const Impairments& impairments, const Narrows& narrows) {
    if (narrows.trace && (narrows.rate || !narrows.changes.empty())) {
        throw std::invalid_argument("a direction takes a trace, or a rate and changes, not both");
    }
    if (narrows.queue && !narrows.rate && !narrows.trace && narrows.changes.empty()) {
        throw std::invalid_argument("a queue needs a rate or a trace in the same direction");
    }
    Conditions conditions{impairments};
    Duration queue = narrows.queue.value_or(usual_queue);
    if (narrows.trace) {
        conditions.capacity = read_trace(*narrows.trace);
        conditions.impairments.queue = queue_bytes(mean_rate(conditions.capacity.trace), queue);
    } else if (narrows.rate) {
        conditions.impairments.rate = narrows.rate;
        conditions.impairments.queue = queue_bytes(static_cast<double>(*narrows.rate), queue);
    }
    for (const std::string& change : narrows.changes) {
        conditions.capacity.changes.push_back(read_change(change, queue));
    }
    sim::validate(conditions.impairments);
    sim::validate(conditions.capacity);
    return conditions;
}

std::string describe(const Conditions& conditions) {
    const auto& [impairments, capacity] = conditions;
    const std::string queue =
        ", queue " + tools::format_bytes(static_cast<double>(impairments.queue));
    std::string text = "no limit to the rate";
    if (!capacity.trace.empty()) {
        text = "a trace of " + in_mbit(mean_rate(capacity.trace)) + " on average" + queue;
    } else if (impairments.rate) {
        text = in_mbit(static_cast<double>(*impairments.rate)) + queue;
    }
    for (const RateChange& change : capacity.changes) {
        text += "; " + in_mbit(static_cast<double>(change.rate.value())) + " from " +
                tools::format_seconds(change.at);
    }
    return impairments.mtu ? text + "; MTU " + std::to_string(*impairments.mtu) : text;
}

} // namespace taut::bench
