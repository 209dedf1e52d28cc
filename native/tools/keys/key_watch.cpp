#include "keys/key_watch.h"

#include <algorithm>
#include <cstdio>

#include "secure/envelope.h"

namespace taut::tools {
namespace {

constexpr std::size_t strange_ids_kept = 16;

std::uint32_t key_id_in(ByteSpan sealed) {
    std::uint32_t id = 0;
    for (const std::byte byte : sealed.subspan(secure::id_offset, sizeof(secure::KeyId))) {
        id = id << 8 | std::to_integer<std::uint32_t>(byte);
    }
    return id;
}

std::string id_text(std::uint32_t id) {
    std::array<char, 9> digits{};
    std::snprintf(digits.data(), digits.size(), "%08x", id);
    return digits.data();
}

} // namespace

void KeyWatch::expect(const std::vector<std::string>& key_ids) {
    own_ids_.clear();
    for (const std::string& id : key_ids) {
        own_ids_.push_back(static_cast<std::uint32_t>(std::stoul(id, nullptr, 16)));
    }
}

std::size_t KeyWatch::recv(std::span<Datagram> batch) {
    before_recv();
    const std::size_t count = socket_.recv(batch);
    for (const Datagram& datagram : batch.first(count)) {
        if (secure::looks_sealed(datagram.bytes)) {
            examine_sealed(datagram);
        } else if (!own_ids_.empty() && checksum_.verify(datagram.bytes)) {
            on_mismatch({datagram.peer, std::nullopt});
        }
    }
    return count;
}

/// A peer repeats its key's id and noise does not, so an id counts from its second coming.
void KeyWatch::examine_sealed(const Datagram& datagram) {
    const std::uint32_t id = key_id_in(datagram.bytes);
    if (std::ranges::count(own_ids_, id) > 0) {
        return;
    }
    if (std::ranges::count(strange_ids_, id) > 0) {
        on_mismatch({datagram.peer, id_text(id), datagram.bytes.front() == secure::fleet_marker});
        return;
    }
    if (strange_ids_.size() == strange_ids_kept) {
        strange_ids_.pop_front();
    }
    strange_ids_.push_back(id);
}

} // namespace taut::tools
