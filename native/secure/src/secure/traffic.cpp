#include "secure/traffic.h"

#include "secure/noise.h"

namespace taut::secure {
namespace {

constexpr Duration longest_epoch = std::chrono::minutes(2);
constexpr Duration previous_epoch_kept = std::chrono::seconds(10);

/// Well within the limits of AES-GCM (RFC 9001, section 6.6).
constexpr std::uint32_t most_packets_in_epoch = 1U << 22;

/// A seal is the tag, a byte of epochs, and the mark.
constexpr std::size_t after_tag = detail::seal_size - tag_size;

/// The sender's epoch is in the high half, and the one that it has heard in the low.
std::uint8_t epochs_in(ByteSpan packet) {
    return std::to_integer<std::uint8_t>(packet.last(after_tag).front());
}

/// The epochs are part of it, and so cannot be altered.
Aead::Nonce nonce_of(const PacketLayout& layout, ByteSpan packet) {
    return {layout.number, std::uint32_t{epochs_in(packet)} << 8 | (layout.is_ack ? 1U : 0U)};
}

template <typename Span>
Span text_and_tag(const PacketLayout& layout, Span packet) {
    return packet.first(packet.size() - after_tag).subspan(layout.header_size);
}

} // namespace

EpochKey EpochKey::next() const {
    return {Noise::rekey(key_), algorithm_, epoch_ + 1};
}

const Aead& EpochKey::cipher(Vault& vault, std::size_t shared_key, ByteSpan packet) {
    const std::pair wanted(vault.keyring_version(), shared_key);
    if (!cipher_ || made_with_ != wanted) {
        const bool aes = algorithm_ == Algorithm::Aes256Gcm;
        const std::string_view name = aes ? "aes256gcm" : "chacha20poly1305";
        const Secret key =
            hash_of("taut traffic 1",
                    {key_, bytes_in(name), vault.keyring().entries()[shared_key].traffic_salt});
        cipher_ = std::make_unique<Aead>(algorithm_, key);
        made_with_ = wanted;
        if (vault.logs_keys()) {
            std::string label = "TRAFFIC ";
            append_hex(label, packet.subspan(1, 4));
            vault.log_key(label + " " + std::to_string(epoch_) + " " + std::string(name), key);
        }
    }
    return *cipher_;
}

bool Opener::open(Vault& vault, std::size_t shared_key, const PacketLayout& layout, ByteSpan packet,
                  std::span<std::byte> frames) {
    if (previous_ && vault.now > previous_until_) {
        previous_.reset();
    }
    const std::uint32_t ahead = ((std::uint32_t{epochs_in(packet)} >> 4) - present_.epoch()) & 15;
    if (ahead == 1 && !next_) {
        next_ = present_.next();
    }
    const auto opens = [&](EpochKey& key) {
        return key.cipher(vault, shared_key, packet)
            .open(nonce_of(layout, packet), packet.first(layout.header_size),
                  text_and_tag(layout, packet), frames);
    };
    if (ahead != 1) {
        return ahead == 0 ? opens(present_) : ahead == 15 && previous_ && opens(*previous_);
    }
    if (!opens(*next_)) {
        return false;
    }
    previous_ = std::exchange(present_, std::move(*next_));
    previous_until_ = vault.now + previous_epoch_kept;
    next_.reset();
    return true;
}

bool Sealer::seal(Vault& vault, const PacketLayout& layout, std::span<std::byte> packet,
                  std::uint32_t heard_epoch) {
    std::uint64_t& next = layout.is_ack ? next_ack_ : next_number_;
    assert(layout.number >= next);
    if (layout.number < next) {
        return false;
    }
    next = layout.number + 1;
    if (peer_has_epoch_ &&
        (sealed_in_epoch_ >= most_packets_in_epoch || vault.now - epoch_began_ >= longest_epoch)) {
        key_ = key_.next();
        epoch_began_ = vault.now;
        sealed_in_epoch_ = 0;
        peer_has_epoch_ = false;
        ++vault.stats.rekeys;
    }
    ++sealed_in_epoch_;
    packet.last(after_tag).front() = static_cast<std::byte>(key_.epoch() << 4 | (heard_epoch & 15));
    key_.cipher(vault, 0, packet)
        .seal(nonce_of(layout, packet), packet.first(layout.header_size),
              text_and_tag(layout, packet));
    vault.mark(packet);
    return true;
}

void Sealer::on_heard(ByteSpan packet) {
    peer_has_epoch_ |= ((epochs_in(packet) ^ key_.epoch()) & 15) == 0;
}

} // namespace taut::secure
