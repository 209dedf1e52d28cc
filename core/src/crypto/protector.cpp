#include "crypto/protector.h"

#include "wire/packet.h"

namespace taut::detail {

static_assert(least_max_datagram == wire::min_datagram);

bool looks_unsealed(ByteSpan datagram) {
    if (datagram.size() <= wire::checksum_size) {
        return false;
    }
    const std::uint8_t first = wire::first_of(datagram);
    return wire::version_of(first) == wire::version &&
           wire::type_of(first) <= wire::PacketType::Check;
}

std::span<std::byte> Protector::scratch(std::size_t size) {
    readable_.resize(std::max(readable_.size(), size));
    return std::span(readable_).first(size);
}

std::span<std::byte> Protector::room_for_body(std::span<std::byte> buffer) {
    assert(buffer.size() >= longest_finished());
    const std::size_t size = max_datagram_ - wire::checksum_size;
    return cipher_ != nullptr ? scratch(max_datagram_).first(size) : buffer.first(size);
}

Protector::Finished Protector::finish(std::span<std::byte> buffer, std::size_t body_size) {
    const std::size_t size = body_size + wire::checksum_size;
    assert(body_size > 0 && size <= max_datagram_);
    const std::span<std::byte> readable = cipher_ != nullptr ? scratch(size) : buffer.first(size);
    checksum_.fill(readable);
    if (cipher_ == nullptr) {
        return {readable, size};
    }
    const std::span<std::byte> envelope = buffer.first(size + cipher_->overhead());
    cipher_->seal(readable, envelope);
    return {readable, envelope.size()};
}

Protector::Opened Protector::open(const Datagram& datagram) {
    const ByteSpan readable = cipher_ != nullptr
                                  ? cipher_->open(datagram, scratch(datagram.bytes.size()))
                                  : datagram.bytes;
    return {readable, checksum_.verify(readable)};
}

} // namespace taut::detail
