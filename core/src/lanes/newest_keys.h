#pragma once

#include <memory>

#include "base/block_pool.h"
#include "wire/frames.h"

namespace taut::detail {

/// The order of the newest message handed over for each recent key.
///
/// Keys live in two generations. When the young one fills, the old one is forgotten.
class NewestKeys {
public:
    static std::size_t generation_size(std::size_t receive_buffer) {
        return std::max<std::size_t>(receive_buffer / 256, 64);
    }

    /// False if a newer message with this key has been handed over, or for class 0 may have been.
    /// Otherwise this one is now the newest.
    bool admit(wire::Lane lane, const wire::Key& key, BlockPool& pool, std::size_t generation_size);

    bool empty() const { return !known_; }

private:
    using Name = std::pair<std::uint8_t, std::uint64_t>; ///< A channel and a key.
    using Generation = PooledMap<Name, std::uint64_t>;

    struct Generations {
        explicit Generations(BlockPool& pool)
            : young(PoolAllocator<int>(pool)), old(PoolAllocator<int>(pool)) {}

        Generation young;
        Generation old;
    };

    std::uint64_t* find(const Name& name);
    void forget_old();

    std::unique_ptr<Generations> known_;
    std::vector<std::uint64_t> newest_forgotten_; ///< By channel.
};

} // namespace taut::detail
