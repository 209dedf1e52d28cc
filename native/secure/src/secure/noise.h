#pragma once

#include <utility>

#include "secure/primitives.h"

namespace taut::secure {

/// One side of a two-message handshake of the Noise Protocol Framework, revision 34, with 25519,
/// ChaChaPoly and SHA256. The names here are the specification's.
///
///     NNpsk0:  -> psk, e          IX:  -> e, s
///              <- e, ee                <- e, ee, se, s, es
///
/// A message is its keys and then its payload. A read that fails spoils the state, so read a copy.
class Noise {
public:
    enum class Role : std::uint8_t { Initiator, Responder };

    static Noise nn_psk0(Role role, ByteSpan prologue, const Secret& psk,
                         const Secret& ephemeral = Secret::random());
    static Noise ix(Role role, ByteSpan prologue, const ExchangePair& own,
                    const Secret& ephemeral = Secret::random());

    /// Each appends to `message`. False if the peer's keys are unusable.
    bool write_keys(Bytes& message);
    void write_payload(ByteSpan payload, Bytes& message);

    /// Gives the payload.
    std::optional<Bytes> read(ByteSpan message);

    const PublicKey& remote_static() const { return rs_; }
    const Secret& handshake_hash() const { return h_; }

    /// Final once the second message's keys are written or read.
    const Secret& chaining_key() const { return ck_; }

    /// The initiator's sending key, and the responder's.
    static std::pair<Secret, Secret> split(const Secret& chaining_key);
    static Secret rekey(const Secret& key);

private:
    Noise(Role role, std::string_view protocol, ByteSpan prologue, const Secret& ephemeral);

    bool is_initiator() const { return role_ == Role::Initiator; }
    void mix_hash(ByteSpan data);
    void mix_key(ByteSpan material);
    void mix_key_and_hash(ByteSpan material);
    bool mix_agreement(const ExchangePair& own, const PublicKey& remote);
    void mix_ephemeral(const PublicKey& key);
    bool read_static(ByteSpan& message);
    std::optional<Bytes> decrypt_and_hash(ByteSpan sealed);

    Role role_;
    Secret ck_;
    Secret h_;
    std::optional<Secret> k_;
    std::uint64_t n_ = 0;
    ExchangePair e_;
    std::optional<ExchangePair> s_; ///< Only in IX.
    PublicKey re_{};
    PublicKey rs_{};
};

} // namespace taut::secure
