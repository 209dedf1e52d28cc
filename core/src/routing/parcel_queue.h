#pragma once

#include <vector>

#include "base/ring.h"
#include "path/route.h"
#include "wire/bytes.h"

namespace taut::routing {

/// A packet's body that has been written out, and where it goes first.
struct Outgoing {
    detail::Route route;
    std::size_t size = 0;
};

/// Packets that wait for the node to transmit, up to a number of bytes. It always takes one.
class ParcelQueue {
public:
    explicit ParcelQueue(std::size_t capacity) : capacity_(capacity) {}

    void set_capacity(std::size_t capacity) { capacity_ = capacity; }
    bool empty() const { return parcels_.empty(); }

    /// Room for a body of that size, for the caller to fill. Empty if the queue is full.
    std::span<std::byte> push(const detail::Route& to, std::size_t size) {
        if (!empty() && charged_ + size + charge_per_parcel > capacity_) {
            return {};
        }
        charged_ += size + charge_per_parcel;
        Parcel& parcel = parcels_.append(); // Its storage is used again.
        parcel.to = to;
        parcel.bytes.resize(size);
        most_held_ = std::max(most_held_, parcels_.size());
        return parcel.bytes;
    }

    Outgoing pop(std::span<std::byte> body) {
        const Parcel& parcel = parcels_.front();
        wire::Writer(body).bytes(parcel.bytes);
        const Outgoing outgoing{parcel.to, parcel.bytes.size()};
        charged_ -= outgoing.size + charge_per_parcel;
        parcels_.drop_front(1);
        if (empty() && most_held_ > parcels_kept) {
            parcels_ = {};
            most_held_ = 0;
        }
        return outgoing;
    }

private:
    static constexpr std::size_t charge_per_parcel = 64;

    /// One batch from the transport. The storage of a longer backlog is returned.
    static constexpr std::size_t parcels_kept = 64;

    struct Parcel {
        detail::Route to;
        std::vector<std::byte> bytes;
    };

    std::size_t capacity_;
    std::size_t charged_ = 0;
    std::size_t most_held_ = 0;
    detail::Ring<Parcel> parcels_;
};

} // namespace taut::routing
