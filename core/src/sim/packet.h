#pragma once

#include <deque>
#include <vector>

#include "taut/sim_net.h"

namespace taut::sim {

class Port;

/// A datagram between `send` and the `recv` after the one that read it.
struct Packet {
    DatagramId id;
    Port* destination = nullptr; ///< Null if there was none when it was sent.
    std::vector<std::byte> bytes;
    std::optional<std::uint64_t> flipped_bit;
    bool duplicate = false;
    bool dropped = false;
    Packet* next = nullptr; ///< In the one `PacketQueue` that holds it.
};

/// First in, first out, linked through the packets so that it never allocates.
class PacketQueue {
public:
    bool empty() const { return size_ == 0; }
    std::size_t size() const { return size_; }

    void push(Packet& packet) {
        (empty() ? head_ : tail_->next) = &packet;
        tail_ = &packet;
        ++size_;
    }

    Packet& pop() {
        Packet& packet = *head_;
        head_ = packet.next;
        --size_;
        return packet;
    }

private:
    Packet* head_ = nullptr;
    Packet* tail_ = nullptr;
    std::size_t size_ = 0;
};

/// Owns every packet, and reuses them with their buffers.
class PacketPool {
public:
    Packet& take() {
        if (free_.empty()) {
            return packets_.emplace_back();
        }
        Packet& packet = *free_.back();
        free_.pop_back();
        return packet;
    }

    void release(Packet& packet) { free_.push_back(&packet); }

    void release_all(PacketQueue& queue) {
        while (!queue.empty()) {
            release(queue.pop());
        }
    }

private:
    std::deque<Packet> packets_;
    std::vector<Packet*> free_;
};

} // namespace taut::sim
