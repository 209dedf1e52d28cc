#pragma once

#include <list>

#include "services/messaging/trail.h"

namespace taut::detail::messaging {

/// What waits for one member under one topic or service, with at most one value for each key.
class ParcelQueue {
public:
    explicit ParcelQueue(BlockPool& pool)
        : pool_(pool), places_(PoolAllocator<Place>(pool)), by_key_(PoolAllocator<int>(pool)) {}

    bool empty() const { return places_.empty(); }
    const Parcel& front() const { return places_.front().parcel; }
    Time front_queued() const { return places_.front().queued; }
    std::size_t charged() const { return bytes_ + count_ * message_charge; }
    std::size_t weight() const { return bytes_ + count_ * Parcel::header_weight; }

    /// Whether the parcel would take another's place.
    bool replaces(const Parcel& parcel) const {
        return parcel.replayed ? replay_.has_value() : parcel.key && by_key_.contains(*parcel.key);
    }

    /// Gives the receipt of the one that it replaced, if any. It may give the parcel a store.
    std::optional<Receipt> push(Parcel& parcel, Time now);
    void pop();
    std::optional<Receipt> withdraw(std::uint64_t key);

private:
    struct Place {
        Place(Parcel first, Time now, std::uint64_t turn, BlockPool& pool)
            : parcel(std::move(first)), queued(now), due_turn(turn), trail(pool) {}

        Parcel parcel;
        Time queued;
        std::uint64_t due_turn;
        Trail trail;
    };
    using List = std::list<Place, PoolAllocator<Place>>;

    bool add_to_trail(const Parcel& parcel, Time now);
    std::optional<Receipt> push_apart(Parcel& parcel, Time now);
    void insert(List::iterator before, const Parcel& parcel, Time now, std::uint64_t due_turn);
    Receipt remove(List::iterator place);

    BlockPool& pool_;
    List places_;
    PooledMap<std::uint64_t, List::iterator> by_key_;
    std::optional<List::iterator> replay_;
    std::size_t count_ = 0;
    std::size_t bytes_ = 0;
    std::size_t alike_bytes_ = 0; ///< Charged for the last parcels, as far back as they are alike.
    std::uint64_t turns_ = 0;
};

} // namespace taut::detail::messaging
