#include "services/messaging/parcel_queue.h"

namespace taut::detail::messaging {
namespace {

/// Longer ones are worth sharing between members.
constexpr std::size_t most_trailing_bytes = 512;
constexpr std::size_t longest_trail = 8192;

bool may_trail(const Parcel& parcel) {
    return !parcel.key && parcel.expires == never && parcel.revision == 0 &&
           parcel.bytes.size() <= most_trailing_bytes;
}

bool is_like(const Parcel& parcel, const Parcel& other) {
    return parcel.cls == other.cls && parcel.channel == other.channel &&
           parcel.receipt.kind == other.receipt.kind;
}

} // namespace

std::optional<Receipt> ParcelQueue::push(Parcel& parcel, Time now) {
    return add_to_trail(parcel, now) ? std::nullopt : push_apart(parcel, now);
}

/// Trails grow with the run, so that little of them is ever unused.
bool ParcelQueue::add_to_trail(const Parcel& parcel, Time now) {
    if (empty() || !may_trail(parcel) || !may_trail(places_.back().parcel) ||
        !is_like(parcel, places_.back().parcel)) {
        alike_bytes_ = 0;
        return false;
    }
    alike_bytes_ = std::min(alike_bytes_ + parcel.charge(), longest_trail);
    if (!places_.back().trail.append({parcel.receipt.id, now, parcel.bytes.size()}, parcel.bytes,
                                     std::min(alike_bytes_, charged()))) {
        return false;
    }
    ++count_;
    bytes_ += parcel.bytes.size();
    return true;
}

[[gnu::noinline]] std::optional<Receipt> ParcelQueue::push_apart(Parcel& parcel, Time now) {
    parcel.keep_bytes(pool_);
    if (replaces(parcel)) {
        const auto stale = parcel.replayed ? replay_.value() : by_key_.at(parcel.key.value());
        const bool ordered = parcel.cls == Class::ReliableOrdered;
        // Order puts each new value at the back, where a key that changes often would stay. So
        // one that has missed its turn keeps its queued value.
        if (const std::uint64_t turn = stale->due_turn;
            !ordered || parcel.replayed || turn >= turns_) {
            const auto before = ordered ? places_.end() : std::next(stale);
            const Receipt replaced = remove(stale);
            insert(before, parcel, now, turn);
            return replaced;
        }
    }
    insert(places_.end(), parcel, now, turns_ + count_);
    return std::nullopt;
}

void ParcelQueue::pop() {
    ++turns_;
    Place& first = places_.front();
    if (first.trail.empty()) {
        remove(places_.begin());
        return;
    }
    --count_;
    bytes_ -= first.parcel.bytes.size();
    Trail::Entry next;
    first.parcel.bytes = first.trail.take(next);
    first.parcel.receipt.id = next.receipt;
    first.queued = next.queued;
}

std::optional<Receipt> ParcelQueue::withdraw(std::uint64_t key) {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? std::nullopt : std::optional(remove(found->second));
}

void ParcelQueue::insert(List::iterator before, const Parcel& parcel, Time now,
                         std::uint64_t due_turn) {
    ++count_;
    bytes_ += parcel.bytes.size();
    const auto place = places_.emplace(before, parcel, now, due_turn, pool_);
    if (parcel.replayed) {
        replay_ = place;
    } else if (parcel.key) {
        by_key_.insert_or_assign(*parcel.key, place);
    }
}

[[gnu::noinline]] Receipt ParcelQueue::remove(List::iterator place) {
    assert(place->trail.empty());
    const Parcel& parcel = place->parcel;
    if (parcel.replayed) {
        replay_.reset();
    } else if (parcel.key) {
        const auto newest = by_key_.find(*parcel.key);
        if (newest != by_key_.end() && newest->second == place) {
            by_key_.erase(newest);
        }
    }
    --count_;
    bytes_ -= parcel.bytes.size();
    const Receipt receipt = parcel.receipt;
    places_.erase(place);
    return receipt;
}

} // namespace taut::detail::messaging
