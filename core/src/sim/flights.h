#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "session/ring.h"
#include "sim/packet.h"

namespace taut::sim {

/// The datagrams in the air, by arrival and then by launch. Those that overtake none, which on a
/// link without jitter is all, wait in a plain queue; only the others pay for a heap.
class Flights {
public:
    /// `Time::max()` when there are none.
    Time next_arrival() const { return next_arrival_; }

    void add(Time arrival, Packet& packet) {
        next_arrival_ = std::min(next_arrival_, arrival);
        const Flight flight{arrival, launched_++, &packet};
        if (in_order_.empty() || in_order_.back().arrival <= arrival) {
            in_order_.push_back(flight);
        } else {
            overtaking_.push_back(flight);
            std::push_heap(overtaking_.begin(), overtaking_.end(), std::greater{});
        }
    }

    Packet& take_next() {
        Packet* packet = nullptr;
        if (!overtaking_.empty() && in_order_.front() > overtaking_.front()) {
            packet = overtaking_.front().packet;
            std::pop_heap(overtaking_.begin(), overtaking_.end(), std::greater{});
            overtaking_.pop_back();
        } else {
            packet = in_order_.pop_front().packet;
        }
        // The last to arrive is always in the queue, so the heap is empty if that is.
        next_arrival_ = in_order_.empty() ? Time::max() : in_order_.front().arrival;
        if (!overtaking_.empty()) {
            next_arrival_ = std::min(next_arrival_, overtaking_.front().arrival);
        }
        return *packet;
    }

    template <typename Visit>
    void for_each(Visit visit) {
        for (std::size_t i = 0; i < in_order_.size(); ++i) {
            visit(*in_order_[i].packet);
        }
        for (const Flight& flight : overtaking_) {
            visit(*flight.packet);
        }
    }

private:
    struct Flight {
        Time arrival{};
        std::uint64_t order = 0;
        Packet* packet = nullptr;

        friend bool operator>(const Flight& a, const Flight& b) {
            return a.arrival != b.arrival ? a.arrival > b.arrival : a.order > b.order;
        }
    };

    detail::Ring<Flight> in_order_;
    std::vector<Flight> overtaking_; ///< A heap, earliest first.
    std::uint64_t launched_ = 0;
    Time next_arrival_ = Time::max();
};

} // namespace taut::sim
