#pragma once

#include <bit>
#include <cstddef>
#include <map>
#include <vector>

namespace taut::detail {

/// Recycles message storage, so that a steady flow allocates nothing. Its spare bytes stay
/// within twice the most that were in use at once since the last `trim`, or `least_limit`.
class BlockPool {
public:
    BlockPool() = default;
    BlockPool(const BlockPool&) = delete;
    BlockPool& operator=(const BlockPool&) = delete;
    ~BlockPool() { trim(); }

    void* allocate(std::size_t size);
    void release(void* block, std::size_t size);

    /// Frees every spare block.
    void trim();

private:
    struct Spare {
        Spare* next;
    };

    static constexpr std::size_t least_limit = std::size_t{64} << 10;

    void free_spares();

    std::vector<Spare*> spares_; ///< A list for each size class.
    std::size_t spare_bytes_ = 0;
    std::size_t used_bytes_ = 0;
    std::size_t peak_bytes_ = 0;
};

template <typename T>
struct PoolAllocator {
    using value_type = T;

    explicit PoolAllocator(BlockPool& source) : pool(&source) {}

    template <typename Other>
    PoolAllocator(const PoolAllocator<Other>& other) // NOLINT(google-explicit-constructor)
        : pool(other.pool) {}

    T* allocate(std::size_t count) { return static_cast<T*>(pool->allocate(count * sizeof(T))); }
    void deallocate(T* block, std::size_t count) { pool->release(block, count * sizeof(T)); }

    friend bool operator==(const PoolAllocator&, const PoolAllocator&) = default;

    BlockPool* pool;
};

template <typename Key, typename Value>
using PooledMap = std::map<Key, Value, std::less<>, PoolAllocator<std::pair<const Key, Value>>>;

} // namespace taut::detail
