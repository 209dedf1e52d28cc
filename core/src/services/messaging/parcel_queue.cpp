#include "services/messaging/parcel_queue.h"

namespace taut::detail::messaging {

std::optional<Receipt> ParcelQueue::push(Parcel parcel) {
    parcel.due_turn = turns_ + parcels_.size();
    auto before = parcels_.end();
    std::optional<Receipt> replaced;
    if (replaces(parcel)) {
        const auto stale = parcel.replayed ? *replay_ : by_key_.at(*parcel.key);
        const bool ordered = parcel.cls == Class::ReliableOrdered;
        // Order puts each new value at the back, where a key that changes often would stay. So
        // one that has missed its turn keeps its queued value.
        if (!ordered || parcel.replayed || stale->due_turn >= turns_) {
            before = ordered ? before : std::next(stale);
            parcel.due_turn = stale->due_turn;
            replaced = remove(stale).receipt;
        }
    }
    insert(before, std::move(parcel));
    return replaced;
}

Parcel ParcelQueue::pop() {
    ++turns_;
    return remove(parcels_.begin());
}

std::optional<Receipt> ParcelQueue::withdraw(std::uint64_t key) {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? std::nullopt : std::optional(remove(found->second).receipt);
}

void ParcelQueue::insert(List::iterator before, Parcel parcel) {
    charged_ += parcel.charge();
    weight_ += parcel.weight();
    const auto place = parcels_.insert(before, std::move(parcel));
    if (place->replayed) {
        replay_ = place;
    } else if (place->key) {
        by_key_.insert_or_assign(*place->key, place);
    }
}

Parcel ParcelQueue::remove(List::iterator place) {
    if (place->replayed) {
        replay_.reset();
    } else if (place->key) {
        const auto newest = by_key_.find(*place->key);
        if (newest != by_key_.end() && newest->second == place) {
            by_key_.erase(newest);
        }
    }
    Parcel parcel = std::move(*place);
    parcels_.erase(place);
    charged_ -= parcel.charge();
    weight_ -= parcel.weight();
    return parcel;
}

} // namespace taut::detail::messaging
