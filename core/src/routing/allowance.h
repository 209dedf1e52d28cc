#pragma once

#include <algorithm>

#include "base/never.h"

namespace taut::routing {

/// The bytes that a node may spend on its own scouts and searches. A full queue looks like silence,
/// and scouts would only fill it further, so it refills slowly unless answers come promptly.
class Allowance {
public:
    /// How far into the allowance a packet may reach, in eighths.
    enum class Need : std::uint8_t {
        CanWait = 1,
        Optional = 4,
        Usual = 8,
        Pressing = 10,
        Promising = 16
    };

    /// A search goes to every member, so a larger mesh needs more.
    bool allows(Time now, std::size_t members, Need need) {
        const auto size = static_cast<std::int64_t>(std::min<std::size_t>(members, 64));
        const std::int64_t per_second = 1000 + 50 * size;
        const std::int64_t ticks = (now - refilled_) / tick;
        refilled_ += ticks * tick;
        refund(ticks * per_second / (std::chrono::seconds(1) / tick));
        return owed_ < (3000 + 100 * size) * static_cast<std::int64_t>(need) / 8;
    }

    void spend(std::uint64_t bytes) { owed_ += static_cast<std::int64_t>(bytes); }
    void refund(std::int64_t bytes) { owed_ = std::max<std::int64_t>(owed_ - bytes, 0); }

    static constexpr Duration tick = std::chrono::milliseconds(50);

private:
    std::int64_t owed_ = 0;
    Time refilled_{};
};

} // namespace taut::routing
