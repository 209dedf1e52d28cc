#pragma once

#include "dice.h"

namespace taut::mesh {

/// A token bucket that checks a cap from outside.
class Allowance {
public:
    /// False if `size` more bytes break a cap of `rate` bits per second.
    bool spend(Time now, std::size_t size, std::uint64_t rate, bool socket_has_ailed) {
        const double per_second = static_cast<double>(rate) / 8;
        // A full socket lets a batch out late, and all at once.
        const double burst = per_second / 10 + (socket_has_ailed ? 600'000 : 20'000);
        const double earned = std::chrono::duration<double>(now - at_).count() * per_second;
        bytes_ = std::min(burst, bytes_ + earned) - static_cast<double>(size);
        at_ = now;
        return bytes_ >= 0;
    }

private:
    double bytes_ = 0;
    Time at_ = -24h;
};

} // namespace taut::mesh
