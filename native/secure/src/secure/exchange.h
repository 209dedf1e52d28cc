#pragma once

#include "secure/guard.h"
#include "secure/noise.h"
#include "secure/ticket.h"
#include "secure/traffic.h"

namespace taut::secure {

/// Runs Noise in the attachments of a Hello and a Welcome, and seals the connection that follows.
/// exchange.cpp has the handshake, and exchange_packets.cpp the connection.
class NoiseExchange final : public detail::KeyExchange {
public:
    explicit NoiseExchange(LifeGuard& guard)
        : guard_(guard), vault_(guard.vault()), expected_name_(vault_.options.peer_name) {}

    void expect_member(std::string_view name) override;
    ByteSpan write_hello(ByteSpan header) override;
    bool read_hello(const Offer& hello) override;
    ByteSpan write_welcome(ByteSpan header, const Call& call, bool is_present) override;
    bool read_welcome(const Offer& welcome) override;
    void conclude(bool connects) override;
    void disconnect() override { connection_.reset(); }
    const Bytes& ticket() const override { return connection_->ticket; }
    void seal(const Packet& packet, std::span<std::byte> bytes) override;
    bool open(const Packet& packet, ByteSpan bytes, std::span<std::byte> frames) override;

private:
    /// A Hello that waits for its Welcome. It is repeated as it is.
    struct Calling {
        Noise noise;
        Bytes attachment;
        Bytes header;
        std::uint64_t keyring_version = 0;
    };

    /// A Hello that has been read, until its Welcome is written.
    struct Answering {
        Noise noise;
        Bytes message;
        Agreement agreement;
    };

    struct Keys {
        Keys(const Agreement& agreement, Noise::Role role, Time now);

        Sealer sealer;
        Opener opener;
        Algorithm algorithm;
        std::optional<Holder> peer;
        std::uint64_t bulletins_checked = UINT64_MAX;
        bool heard = false;

        /// The rest is the caller's. If both sides call at once there are two handshakes, and the
        /// peer may seal under either. So the key of the tickets that it may hold is kept a while.
        Bytes ticket;
        std::optional<TicketKey> ticket_key;
        std::optional<Opener> other_opener;
    };

    Noise begin(Noise::Role role, ByteSpan header, const Keyring::Entry& key) const;
    bool offers_aes() const { return vault_.options.aes && has_aes_hardware(); }
    Bytes own_credentials() const;
    bool read_peer(wire::Reader& in, std::uint64_t life, const Noise& noise, Agreement& agreement);
    bool refuse_altered() const;
    bool stands(Keys& keys);
    bool open_first(const Packet& packet, ByteSpan bytes, std::span<std::byte> frames);
    bool open_next(const Packet& packet, ByteSpan bytes, std::span<std::byte> frames);
    std::unique_ptr<Keys> redeem(const TicketKey& key, const Packet& packet, ByteSpan bytes,
                                 std::span<std::byte> frames);

    LifeGuard& guard_;
    Vault& vault_;
    std::string expected_name_;
    bool is_member_ = false;
    TicketKey ticket_key_;
    std::unique_ptr<Calling> calling_;
    std::unique_ptr<Answering> answering_;
    Bytes welcome_;
    std::unique_ptr<Keys> candidate_; ///< From the Welcome or Opening in hand.
    std::unique_ptr<Keys> connection_;
};

} // namespace taut::secure
