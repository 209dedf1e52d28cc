#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "taut/sim_net.h"
#include "wire/bytes.h"

namespace taut::sim {

class Port;

/// A datagram between `send` and the `recv` after the one that read it.
struct Packet {
    DatagramId id;
    Endpoint source;
    Endpoint target;
    Port* destination = nullptr; ///< Null if there was none when it was sent.
    std::span<std::byte> bytes;  ///< The front of `storage`.
    std::vector<std::byte> storage;
    Time arrived{};
    Duration queued{};
    std::optional<std::uint64_t> flipped_bit;
    bool duplicate = false;
    bool dropped = false;
    Packet* next = nullptr; ///< In the one `PacketQueue` that holds it, or among the free ones.

    void hold(ByteSpan sent) {
        if (sent.size() > storage.size()) {
            storage.resize(sent.size());
        }
        bytes = std::span(storage).first(sent.size());
        wire::Writer(bytes).bytes(sent);
    }

    DatagramEvent event(Fate fate, Time now) const {
        return {id, fate, now, bytes, flipped_bit.has_value(), duplicate, queued, source, target};
    }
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

/// Owns every packet, and reuses them with their buffers, the most recent first.
class PacketPool {
public:
    Packet& take() { return free_ == nullptr ? make() : *std::exchange(free_, free_->next); }

    void release(Packet& packet) { packet.next = std::exchange(free_, &packet); }

    void release_all(PacketQueue& queue) {
        while (!queue.empty()) {
            release(queue.pop());
        }
    }

private:
    Packet& make() { return packets_.emplace_back(); }

    std::deque<Packet> packets_;
    Packet* free_ = nullptr;
};

} // namespace taut::sim
