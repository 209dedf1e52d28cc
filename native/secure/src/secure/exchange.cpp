#include "secure/exchange.h"

namespace taut::secure {
namespace {

/// A Hello's attachment is one of these, a key's id, and Noise's first message.
enum class Suite : std::uint8_t { SharedKey = 1, Identities = 2 };

Suite suite_of(const Vault& vault) {
    return vault.identity ? Suite::Identities : Suite::SharedKey;
}

/// Makes a Hello as long as its Welcome, so that a recorded one amplifies nothing.
constexpr std::size_t hello_padding(bool with_identity) {
    const std::size_t more_tags = with_identity ? 2 * tag_size : 0;
    return sizeof(Digest) + TicketKey::size(with_identity) + more_tags - 1 - sizeof(KeyId);
}

Algorithm algorithm_of(bool aes) {
    return aes ? Algorithm::Aes256Gcm : Algorithm::ChaCha20Poly1305;
}

Digest welcome_digest(ByteSpan header) {
    return digest_of("taut welcome 1", {header});
}

} // namespace

void NoiseExchange::expect_member(std::string_view name) {
    expected_name_ = name;
    is_member_ = true;
}

Noise NoiseExchange::begin(Noise::Role role, ByteSpan header, const Keyring::Entry& key) const {
    const Secret prologue = hash_of("taut hello 1", {bytes_in(guard_.cluster()), header});
    const LifeNotary* const notary = guard_.notary();
    return notary != nullptr ? Noise::ix(role, prologue, notary->life_keys())
                             : Noise::nn_psk0(role, prologue, key.psk);
}

Bytes NoiseExchange::own_credentials() const {
    return guard_.notary() != nullptr ? guard_.notary()->credentials(!is_member_) : Bytes{};
}

ByteSpan NoiseExchange::write_hello(ByteSpan header) {
    if (!calling_ || calling_->keyring_version != vault_.keyring_version() ||
        !std::ranges::equal(calling_->header, header)) {
        const Keyring::Entry& key = vault_.keyring().entries().front();
        calling_ = std::make_unique<Calling>(
            Calling{begin(Noise::Role::Initiator, header, key),
                    joined({std::array{static_cast<std::byte>(suite_of(vault_))}, key.id}),
                    joined({header}), vault_.keyring_version()});
        const Bytes padding(hello_padding(vault_.identity.has_value()));
        calling_->noise.write_keys(calling_->attachment);
        calling_->noise.write_payload(
            joined({std::array{static_cast<std::byte>(algorithm_of(offers_aes()))},
                    own_credentials(), padding}),
            calling_->attachment);
    }
    return calling_->attachment;
}

bool NoiseExchange::read_hello(const Offer& hello) {
    wire::Reader in(hello.attachment);
    if (static_cast<Suite>(in.u8()) != suite_of(vault_)) {
        vault_.refuse(Refusal::Cause::WeakerMode,
                      "its handshake has no key exchange, or not this end's");
        return false;
    }
    const std::vector<Keyring::Entry>& keys = vault_.keyring().entries();
    const auto key =
        std::ranges::find(keys, array_of<KeyId>(in.bytes(sizeof(KeyId))), &Keyring::Entry::id);
    if (key == keys.end()) {
        return refuse_altered();
    }
    if (!vault_.hellos.admits(vault_.now, hello.attachment)) {
        ++vault_.stats.throttled;
        return false;
    }
    Answering answer{begin(Noise::Role::Responder, hello.header, *key), {}, {}};
    const std::optional<Bytes> payload = answer.noise.read(in.rest());
    if (!payload) {
        return refuse_altered();
    }
    wire::Reader fields(*payload);
    const bool peer_has_aes = static_cast<Algorithm>(fields.u8()) == Algorithm::Aes256Gcm;
    answer.agreement.algorithm = algorithm_of(peer_has_aes && offers_aes());
    if (!read_peer(fields, hello.life, answer.noise, answer.agreement)) {
        return false;
    }
    if (fields.rest().size() < hello_padding(vault_.identity.has_value()) ||
        !answer.noise.write_keys(answer.message)) {
        return refuse_altered();
    }
    answer.agreement.chaining_key = answer.noise.chaining_key();
    answering_ = std::make_unique<Answering>(std::move(answer));
    return true;
}

ByteSpan NoiseExchange::write_welcome(ByteSpan header, const Call& call, bool is_present) {
    const std::unique_ptr<Answering> answer = std::move(answering_);
    assert(answer);
    if (!guard_.may_seal()) {
        return {};
    }
    TicketKey& key = is_present && connection_ && connection_->ticket_key ? *connection_->ticket_key
                                                                          : ticket_key_;
    welcome_ = std::move(answer->message);
    answer->noise.write_payload(
        joined({std::array{static_cast<std::byte>(answer->agreement.algorithm)},
                welcome_digest(header), key.issue(answer->agreement, call), own_credentials()}),
        welcome_);
    return welcome_;
}

bool NoiseExchange::read_welcome(const Offer& welcome) {
    if (welcome.attachment.empty()) {
        vault_.refuse(Refusal::Cause::WeakerMode, "its handshake has no key exchange");
        return false;
    }
    if (!calling_) {
        return false;
    }
    Noise noise = calling_->noise;
    const std::optional<Bytes> payload = noise.read(welcome.attachment);
    if (!payload) {
        return refuse_altered();
    }
    wire::Reader in(*payload);
    Agreement agreement{noise.chaining_key(), static_cast<Algorithm>(in.u8()), std::nullopt};
    in.require(agreement.algorithm == Algorithm::ChaCha20Poly1305 ||
               agreement.algorithm == algorithm_of(offers_aes()));
    in.require(std::ranges::equal(in.bytes(sizeof(Digest)), welcome_digest(welcome.header)));
    const ByteSpan ticket = in.bytes(TicketKey::size(vault_.identity.has_value()));
    if (!in.ok()) {
        return refuse_altered();
    }
    if (!read_peer(in, welcome.life, noise, agreement)) {
        return false;
    }
    candidate_ = std::make_unique<Keys>(agreement, Noise::Role::Initiator, vault_.now);
    candidate_->ticket = joined({ticket});
    return true;
}

bool NoiseExchange::read_peer(wire::Reader& in, std::uint64_t life, const Noise& noise,
                              Agreement& agreement) {
    if (LifeNotary* const notary = guard_.notary()) {
        agreement.peer = notary->check_credentials(in, life, noise.remote_static(), expected_name_);
        return agreement.peer.has_value();
    }
    return true;
}

bool NoiseExchange::refuse_altered() const {
    vault_.refuse(Refusal::Cause::Altered, "a handshake was altered on the way");
    return false;
}

void NoiseExchange::conclude(bool connects) {
    assert(candidate_);
    if (connects) {
        connection_ = std::move(candidate_);
        if (!connection_->ticket.empty()) {
            connection_->ticket_key = ticket_key_;
        }
        ++vault_.stats.connections;
        vault_.stats.connections_with_aes += connection_->algorithm == Algorithm::Aes256Gcm ? 1 : 0;
    }
    candidate_.reset();
    calling_.reset();
    welcome_ = Bytes();
    ticket_key_ = TicketKey();
}

} // namespace taut::secure
