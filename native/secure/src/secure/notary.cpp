#include "secure/notary.h"

#include "secure/guard.h"
#include "taut/member.h"

namespace taut::secure {
namespace {

constexpr std::size_t most_verified = 16'384;

/// Tables and routes name a member by its life, so no identity may choose another's.
std::uint64_t life_of(const PublicKey& identity, std::uint64_t salt) {
    return wire::Reader(hash_of("taut life 1", {identity, little_endian(salt)})).u64() | 1;
}

Digest details_digest(std::optional<ByteSpan> details) {
    return digest_of("taut details 1", {details.value_or(ByteSpan{})});
}

} // namespace

LifeNotary::Proof::Proof(std::string_view bytes) {
    static_assert(proof_size == Certificate::size + sizeof(salt) + sizeof(life_key) +
                                    sizeof(details) + sizeof(signature));
    wire::Reader in(bytes_in(bytes));
    certificate = Certificate::read(in);
    salt = in.u64();
    life_key = array_of<PublicKey>(in.bytes(sizeof(PublicKey)));
    details = array_of<Digest>(in.bytes(sizeof(Digest)));
    signature = array_of<Signature>(in.bytes(sizeof(Signature)));
}

LifeNotary::LifeNotary(LifeGuard& guard, std::uint64_t salt)
    : guard_(guard), vault_(guard.vault()), own_(*vault_.identity), salt_(salt),
      life_(life_of(own_.keys.key, salt)),
      life_key_signature_(own_.keys.sign(life_key_hash(life_, life_keys_.key))) {}

Secret LifeNotary::record_hash(const Claim& claim, const PublicKey& life_key,
                               const Digest& details) const {
    return hash_of("taut record 1",
                   {bytes_in(guard_.cluster()), bytes_in(claim.name), little_endian(claim.life),
                    claim.statement, life_key, details});
}

Secret LifeNotary::life_key_hash(std::uint64_t life, const PublicKey& life_key) const {
    return hash_of("taut life key 1", {bytes_in(guard_.cluster()), little_endian(life), life_key});
}

/// A flag, and then the bulletin that made this side's authority one, if anybody may lack it.
Bytes LifeNotary::succession() const {
    const Bulletin* const bulletin = own_.trust.introduction_of(own_.certificate.authority);
    return bulletin != nullptr ? joined({std::array{std::byte{1}}, bulletin->bytes()}) : Bytes(1);
}

std::optional<Bulletin> LifeNotary::read_succession(wire::Reader& in) const {
    if (in.u8() == 0) {
        return std::nullopt;
    }
    Bulletin bulletin = Bulletin::read(in);
    const bool is_news = in.ok() && bulletin.kind == Bulletin::Kind::Succession &&
                         bulletin.authority + 1U == own_.trust.authorities().size();
    return is_news ? std::optional(std::move(bulletin)) : std::nullopt;
}

Bytes LifeNotary::credentials(bool for_stranger) const {
    return joined({for_stranger ? succession() : Bytes(1), name_bytes(for_stranger ? name() : ""),
                   own_.certificate.bytes(), little_endian(salt_), life_key_signature_});
}

std::optional<Holder> LifeNotary::check_credentials(wire::Reader& in, std::uint64_t life,
                                                    const PublicKey& life_key,
                                                    std::string_view expected_name) {
    if (const std::optional<Bulletin> bulletin = read_succession(in)) {
        vault_.learn({&*bulletin, 1});
    }
    const std::string_view shown = text_in(in.bytes(in.u8()));
    const std::string_view name = shown.empty() ? expected_name : shown;
    in.require(!name.empty() && name.size() <= max_name_size);
    const Certificate certificate = Certificate::read(in);
    const std::uint64_t salt = in.u64();
    const ByteSpan signature = in.bytes(sizeof(Signature));
    if (!in.ok()) {
        vault_.refuse(Refusal::Cause::Altered, "a handshake was altered on the way");
        return std::nullopt;
    }
    if (!check_life(name, certificate, salt, life)) {
        return std::nullopt;
    }
    if (!is_signed(life_key_hash(life, life_key), signature, certificate.key)) {
        vault_.refuse(Refusal::Cause::WrongName, "its handshake is not signed by ", name);
        return std::nullopt;
    }
    if (!expected_name.empty() && name != expected_name) {
        vault_.refuse(Refusal::Cause::WrongName,
                      "expected " + in_quotes(expected_name) + ", but it has the identity of ",
                      name);
        return std::nullopt;
    }
    return certificate.holder(name);
}

bool LifeNotary::check_life(std::string_view name, const Certificate& certificate,
                            std::uint64_t salt, std::uint64_t life) {
    if (!vault_.admits(certificate.holder(name), name)) {
        return false;
    }
    const Digest digest = digest_of("certificate", {bytes_in(name), certificate.bytes()});
    if (life != life_of(certificate.key, salt) ||
        (!was_verified(digest) && !own_.trust.has_signed(certificate, name))) {
        vault_.refuse(Refusal::Cause::WrongName, "it has no identity for the name ", name);
        return false;
    }
    note_verified(digest);
    return true;
}

void LifeNotary::note_verified(const Digest& digest) {
    if (verified_.size() == most_verified) {
        verified_.clear();
    }
    verified_.insert(digest);
}

std::string LifeNotary::sign_record(const Claim& own) {
    const Digest details = details_digest(own.details);
    return std::string(
        text_in(joined({own_.certificate.bytes(), little_endian(salt_), life_keys_.key, details,
                        own_.keys.sign(record_hash(own, life_keys_.key, details))})));
}

bool LifeNotary::check_record(const Claim& claim, std::string_view proof) {
    const Proof fields(proof);
    const bool is_whole = proof.size() == proof_size;
    if (is_whole && !check_life(claim.name, fields.certificate, fields.salt, claim.life)) {
        return false;
    }
    const Secret hash = record_hash(claim, fields.life_key, fields.details);
    const Digest digest = digest_of("record", {hash, bytes_in(proof)});
    if (!is_whole || (claim.details && details_digest(claim.details) != fields.details) ||
        (!was_verified(digest) && !is_signed(hash, fields.signature, fields.certificate.key))) {
        vault_.refuse(Refusal::Cause::WrongName, "it passes on a record that is not signed by ",
                      claim.name);
        return false;
    }
    note_verified(digest);
    return true;
}

bool LifeNotary::trusts(const Signer& member) {
    return own_.trust.standing_of(Proof(member.proof).certificate.holder(member.name)) ==
           Standing::Good;
}

} // namespace taut::secure
