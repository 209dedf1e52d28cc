#include "sim/port.h"

#include <algorithm>

#include "sim/network.h"

namespace taut::sim {
namespace {

std::uint64_t big_endian_word(const Endpoint& address, std::size_t offset) {
    std::uint64_t word = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) {
        word = word << 8 | address.address()[offset + i];
    }
    return word;
}

} // namespace

std::uint64_t key_of(const Endpoint& address) {
    return detail::derive(detail::derive(big_endian_word(address, 0), big_endian_word(address, 8)),
                          std::uint64_t{address.scope()} << 16 | address.port());
}

std::uint64_t lookup_key_of(const Endpoint& address) {
    const std::uint64_t low = big_endian_word(address, 8);
    if ((big_endian_word(address, 0) | address.scope() | low >> 48) != 0) {
        return key_of(address);
    }
    return low << 16 | address.port();
}

Port::Port(Network& network, PacketPool& pool, const Endpoint& address, std::uint64_t seed)
    : link_keys(network.topology().links_from(key_of(address))), network_(network), pool_(pool),
      address_(address), key_(key_of(address)), random_(detail::derive(key_, seed)) {}

std::size_t Port::send(std::span<const Datagram> batch) {
    for (const Datagram& datagram : batch) {
        network_.send(*this, datagram);
    }
    return batch.size();
}

std::size_t Port::recv(std::span<Datagram> batch) {
    pool_.release_all(lent_);
    network_.advance_to(now()); // A link without delay delivers while the clock stands still.
    std::size_t count = 0;
    for (; !waiting_.empty() && count < batch.size(); ++count) {
        Packet& packet = waiting_.pop();
        lent_.push(packet);
        batch[count].peer = packet.source;
        batch[count].bytes = packet.bytes;
        batch[count].waited = now() - packet.arrived;
    }
    datagrams_read_ += count;
    return count;
}

Time Port::now() const {
    return network_.now();
}

std::uint32_t Port::next_index(std::uint64_t destination_key) {
    if (std::exchange(counted_instant_, now()) == now()) {
        return count_another(destination_key);
    }
    sent_counts_.erase(sent_counts_.begin() + 1, sent_counts_.end());
    sent_counts_.front() = {destination_key, 1};
    return 0;
}

std::uint32_t Port::count_another(std::uint64_t destination_key) {
    auto entry =
        std::ranges::lower_bound(sent_counts_, destination_key, {}, &SentCount::destination_key);
    if (entry == sent_counts_.end() || entry->destination_key != destination_key) {
        entry = sent_counts_.insert(entry, {destination_key, 0});
    }
    return entry->count++;
}

} // namespace taut::sim
