#pragma once

#include "secure/vault.h"
#include "taut/cipher.h"

namespace taut::secure {

class LifeGuard;

/// Speaks for one life of an identity. The life has an X25519 key of its own, which the identity
/// signs: it is Noise's static key, and with each member's it gives the keys for their gossip.
///
/// notary.cpp has records and credentials, and notary_packets.cpp packets and bulletins.
class LifeNotary final : public detail::Notary {
public:
    LifeNotary(LifeGuard& guard, std::uint64_t salt);

    std::uint64_t life() const { return life_; }
    const ExchangePair& life_keys() const { return life_keys_; }

    /// What a handshake shows of this side. A member knows its name and its authority already.
    Bytes credentials(bool for_stranger) const;

    /// Checks a peer's, with a refusal if they fail. An empty `expected_name` matches any.
    std::optional<Holder> check_credentials(wire::Reader& in, std::uint64_t life,
                                            const PublicKey& life_key,
                                            std::string_view expected_name);

    std::string_view name() const override { return own_.name; }
    std::string sign_record(const Claim& own) override;
    bool check_record(const Claim& claim, std::string_view proof) override;
    bool trusts(const Signer& member) override;
    std::size_t seal(std::span<std::byte> buffer, std::size_t size, std::size_t clear,
                     const Signer& to, bool with_bulletins) override;
    std::size_t sign(std::span<std::byte> buffer, std::size_t size) override;
    std::size_t leave_open(std::span<std::byte> buffer, std::size_t size) override;
    ByteSpan preview(ByteSpan packet) override;
    std::optional<ByteSpan> authenticate(ByteSpan packet, const Signer& from) override;
    bool owes_bulletins(const Signer& member) override;
    std::uint64_t bulletins_learnt() const override { return own_.trust.learnt(); }

private:
    struct Proof {
        explicit Proof(std::string_view bytes);

        Certificate certificate;
        std::uint64_t salt = 0;
        PublicKey life_key{};
        Digest details{};
        Signature signature{};
    };

    /// What this life has with one other.
    struct Pair {
        Secret sending;
        Secret receiving;
        std::uint64_t highest_heard = 0;
        std::uint32_t digest = 0;  ///< Of its bulletins.
        bool offered_page = false; ///< It has sent bulletins, and may have more.

        /// One round of sending it this side's.
        std::uint64_t round_of = 0;
        bool in_round = false;
        Time last_page = Time::min();
        std::size_t sent = 0;
        std::size_t next = 0;
    };

    Secret record_hash(const Claim& claim, const PublicKey& life_key, const Digest& details) const;
    Secret life_key_hash(std::uint64_t life, const PublicKey& life_key) const;
    Secret packet_hash(ByteSpan packet) const;
    bool check_life(std::string_view name, const Certificate& certificate, std::uint64_t salt,
                    std::uint64_t life);
    bool was_verified(const Digest& digest) const { return verified_.contains(digest); }
    void note_verified(const Digest& digest);
    Bytes succession() const;
    std::optional<Bulletin> read_succession(wire::Reader& in) const;

    Pair* pair_with(const Signer& member);
    void write_page(wire::Writer& out, Pair& pair);
    std::optional<ByteSpan> unseal(ByteSpan packet, const Signer& from);

    LifeGuard& guard_;
    Vault& vault_;
    const IdentityFile& own_;
    std::uint64_t salt_;
    std::uint64_t life_;
    ExchangePair life_keys_;
    Signature life_key_signature_;
    std::set<Digest> verified_; ///< A rumour comes many times, and is verified once.
    std::map<PublicKey, Pair> pairs_;
    std::uint64_t packets_sealed_ = 0; ///< The nonce, for all pairs.
    Bytes opened_;
};

} // namespace taut::secure
