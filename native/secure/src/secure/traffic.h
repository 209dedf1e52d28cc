#pragma once

#include "secure/vault.h"
#include "taut/cipher.h"

namespace taut::secure {

using PacketLayout = detail::KeyExchange::Packet;

/// The key of one direction of a connection, for one epoch. Each epoch's key is Noise's REKEY of
/// the one before, so it does not open earlier ones.
class EpochKey {
public:
    EpochKey(const Secret& key, Algorithm algorithm, std::uint32_t epoch = 0)
        : key_(key), algorithm_(algorithm), epoch_(epoch) {}

    EpochKey next() const;
    std::uint32_t epoch() const { return epoch_; }

    /// The cipher depends on a shared key too, so a key that is withdrawn stops working at once.
    const Aead& cipher(Vault& vault, std::size_t shared_key, ByteSpan packet);

private:
    Secret key_;
    Algorithm algorithm_;
    std::uint32_t epoch_;
    std::unique_ptr<Aead> cipher_;
    std::pair<std::uint64_t, std::size_t> made_with_; ///< The keyring's version, and the key.
};

/// Opens one direction of a connection, and follows its sender's epochs.
class Opener {
public:
    explicit Opener(EpochKey first) : present_(std::move(first)) {}

    bool open(Vault& vault, std::size_t shared_key, const PacketLayout& layout, ByteSpan packet,
              std::span<std::byte> frames);

    std::uint32_t epoch() const { return present_.epoch(); }

private:
    EpochKey present_;
    std::optional<EpochKey> next_;
    std::optional<EpochKey> previous_; ///< For packets that were overtaken.
    Time previous_until_{};
};

/// Seals one direction of a connection. The packet's number is the nonce.
class Sealer {
public:
    Sealer(EpochKey first, Time now) : key_(std::move(first)), epoch_began_(now) {}

    /// `heard_epoch` is that of the other direction. False if the number has been used.
    bool seal(Vault& vault, const PacketLayout& layout, std::span<std::byte> packet,
              std::uint32_t heard_epoch);

    /// An authentic packet has come. An epoch ends only once the peer has shown that it is in it,
    /// so the peer is never more than one behind.
    void on_heard(ByteSpan packet);

private:
    EpochKey key_;
    Time epoch_began_;
    std::uint32_t sealed_in_epoch_ = 0;
    bool peer_has_epoch_ = false;
    std::uint64_t next_number_ = 0;
    std::uint64_t next_ack_ = 0;
};

} // namespace taut::secure
