#pragma once

#include "base/block_pool.h"
#include "lanes/overload.h"
#include "lanes/triage.h"

namespace taut::detail {

/// What a lane needs only while it cannot keep up.
struct Shedding {
    explicit Shedding(BlockPool& pool) : superseded(PoolAllocator<int>(pool)) {}

    /// A reliable message that is being finished, although a newer one has its key.
    struct Superseded {
        /// All the packets that carry it are below this. Empty until the next one is written.
        std::optional<std::uint64_t> packets_below;
        std::uint32_t keys_started = 0; ///< As of its last fragment.
    };

    PooledMap<std::uint64_t, Superseded> superseded; ///< By sequence number.
    bool superseded_may_wait = false;                ///< Some may not have started.
    Triage triage;
    Overload overload;
};

} // namespace taut::detail
