#include "sim/port.h"

#include <algorithm>

#include "sim/network.h"

namespace taut::sim {

std::uint64_t key_of(const Endpoint& address) {
    const auto big_endian = [&address](std::size_t offset) {
        std::uint64_t word = 0;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i) {
            word = word << 8 | address.address()[offset + i];
        }
        return word;
    };
    const std::uint64_t high = big_endian(0);
    const std::uint64_t low = big_endian(8);
    return derive(derive(high, low), std::uint64_t{address.scope()} << 16 | address.port());
}

Port::Port(Network& network, PacketPool& pool, const Endpoint& address, std::uint64_t seed)
    : network_(network), pool_(pool), address_(address), key_(key_of(address)),
      random_(derive(key_, seed)) {}

std::size_t Port::send(std::span<const Datagram> batch) {
    for (const Datagram& datagram : batch) {
        network_.send(*this, datagram);
    }
    return batch.size();
}

[[gnu::flatten]] std::size_t Port::recv(std::span<Datagram> batch) {
    pool_.release_all(lent_);
    network_.advance_to(now()); // A link without delay delivers while the clock stands still.
    const std::size_t count = std::min(batch.size(), waiting_.size());
    for (Datagram& datagram : batch.first(count)) {
        Packet& packet = waiting_.pop();
        lent_.push(packet);
        datagram.peer = packet.id.from;
        datagram.bytes = packet.bytes;
    }
    datagrams_read_ += count;
    return count;
}

Time Port::now() const {
    return network_.now();
}

std::uint32_t Port::next_index(std::uint64_t destination_key) {
    if (counted_instant_ != now()) {
        counted_instant_ = now();
        sent_counts_.clear();
    }
    auto entry =
        std::ranges::lower_bound(sent_counts_, destination_key, {}, &SentCount::destination_key);
    if (entry == sent_counts_.end() || entry->destination_key != destination_key) {
        entry = sent_counts_.insert(entry, {destination_key, 0});
    }
    return entry->count++;
}

} // namespace taut::sim
