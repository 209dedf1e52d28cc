#pragma once

#include <vector>

#include "taut/cipher.h"
#include "wire/packet.h"

namespace taut::detail {

/// The one place where a datagram is finished or opened. With no guard, that is a matter of the
/// cluster's checksum. With one, a connection's packets are sealed under its own keys, and
/// everything else gets the checksum and an envelope.
///
/// What opening gives lasts until the next datagram is opened.
class Protector {
public:
    /// `guard` may be null. `max_datagram` is the longest datagram before it is sealed.
    Protector(std::string_view cluster, Guard* guard, bool makes_envelopes,
              std::size_t max_datagram)
        : checksum_(cluster), max_datagram_(static_cast<std::uint16_t>(max_datagram)),
          makes_envelopes_(makes_envelopes), guard_(guard) {}

    /// How long a `buffer` must be.
    std::size_t longest_finished() const {
        return max_datagram_ + (guard_ != nullptr ? seal_size + guard_->envelope_overhead() : 0);
    }

    /// Where to write the body of a datagram that is to end up in `buffer`.
    std::span<std::byte> room_for_body(std::span<std::byte> buffer) const {
        assert(buffer.size() >= longest_finished());
        return buffer.first(max_datagram_ - wire::checksum_size);
    }

    /// Gives the body with its checksum: a whole datagram, unless there is a guard.
    ByteSpan add_checksum(std::span<std::byte> buffer, std::size_t body_size) const {
        const std::span<std::byte> datagram = buffer.first(body_size + wire::checksum_size);
        checksum_.fill(datagram);
        return datagram;
    }

    /// Seals the packet of `size` bytes at the start of `buffer`, and gives its new size.
    static std::size_t seal_packet(KeyExchange& keys, std::span<std::byte> buffer,
                                   std::size_t size);

    /// Finishes any body but a sealed packet with no route header, and gives the datagram's size.
    std::size_t enclose(std::span<std::byte> buffer, std::size_t body_size);

    struct Opened {
        ByteSpan readable;            ///< Empty if the envelope is not ours.
        std::optional<ByteSpan> body; ///< Empty unless the checksum is right or it is still sealed.
    };

    Opened open(Time now, const Datagram& datagram) {
        return guard_ != nullptr ? open_guarded(now, datagram)
                                 : Opened{datagram.bytes, checksum_.verify(datagram.bytes)};
    }

    /// Reads a sealed packet's header. Its frames mean nothing until `open_packet` says so.
    std::optional<wire::Packet> read_sealed(ByteSpan sealed);

    /// Gives the packet as an unsealed datagram, whose checksum is right only if `for_observer`.
    std::optional<ByteSpan> open_packet(KeyExchange& keys, ByteSpan sealed,
                                        const wire::Packet& packet, bool begins_connection,
                                        bool for_observer);

    void trim() { scratch_ = std::vector<std::byte>(); }

private:
    /// The scratch space has a part for each, since all three can be in use at once.
    enum class Use : std::uint8_t { OpenedEnvelope, OpenedPacket, Contents };

    std::span<std::byte> scratch(Use use);
    Opened open_guarded(Time now, const Datagram& datagram);

    wire::Checksum checksum_;
    std::uint16_t max_datagram_;
    bool makes_envelopes_;
    Guard* guard_;
    std::vector<std::byte> scratch_; ///< Used only with a guard.
};

} // namespace taut::detail
