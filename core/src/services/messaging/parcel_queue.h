#pragma once

#include <list>

#include "services/messaging/parcel.h"

namespace taut::detail::messaging {

/// What waits for one member under one topic or service, with at most one value for each key.
class ParcelQueue {
public:
    explicit ParcelQueue(BlockPool& pool)
        : parcels_(PoolAllocator<Parcel>(pool)), by_key_(PoolAllocator<int>(pool)) {}

    bool empty() const { return parcels_.empty(); }
    const Parcel& front() const { return parcels_.front(); }
    std::size_t charged() const { return charged_; }
    std::size_t weight() const { return weight_; }

    /// Whether the parcel would take another's place.
    bool replaces(const Parcel& parcel) const {
        return parcel.replayed ? replay_.has_value() : parcel.key && by_key_.contains(*parcel.key);
    }

    /// Gives the receipt of the one that it replaced, if any.
    std::optional<Receipt> push(Parcel parcel);
    Parcel pop();
    std::optional<Receipt> withdraw(std::uint64_t key);

private:
    using List = std::list<Parcel, PoolAllocator<Parcel>>;

    void insert(List::iterator before, Parcel parcel);
    Parcel remove(List::iterator place);

    List parcels_;
    PooledMap<std::uint64_t, List::iterator> by_key_;
    std::optional<List::iterator> replay_;
    std::size_t charged_ = 0;
    std::size_t weight_ = 0;
    std::uint64_t turns_ = 0;
};

} // namespace taut::detail::messaging
