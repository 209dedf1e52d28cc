#include "swim/proofs.h"

#include "wire/address.h"

namespace taut::membership {
namespace {

using detail::Notary;

/// The bytes that a record's signature covers. A proof is the notary's part, then `address`.
class SignedFields {
public:
    SignedFields(const Record& record, const Endpoint& address) {
        wire::Writer statement(statement_);
        statement.u32(record.incarnation);
        statement.u8(record.state == MemberState::Left ? 1 : 0);
        wire::write_address(statement, address);
        claim = {record.name, record.life, statement.written(), std::nullopt};
        if (record.state == MemberState::Alive) {
            wire::Writer details(details_);
            details.u64(record.gateway);
            details.u8(record.relays ? 1 : 0);
            details.bytes(std::as_bytes(std::span(record.metadata)));
            claim.details = details.written();
        }
    }
    SignedFields(const SignedFields&) = delete;
    SignedFields& operator=(const SignedFields&) = delete;

    ByteSpan address() const { return claim.statement.subspan(before_address); }

    Notary::Claim claim;

private:
    static constexpr std::size_t before_address = 5;

    std::array<std::byte, before_address + wire::max_address_size> statement_{};
    std::array<std::byte, 9 + max_metadata_size> details_{};
};

} // namespace

std::string prove(Notary& notary, const Member& self) {
    const SignedFields fields(record_of(self), self.endpoint);
    const ByteSpan address = fields.address();
    return notary.sign_record(fields.claim)
        .append(reinterpret_cast<const char*>(address.data()), address.size());
}

bool check_proof(Notary& notary, Record& record, const Endpoint& teller) {
    wire::Reader in(std::as_bytes(std::span(record.attachment)));
    in.bytes(Notary::proof_size);
    const std::optional<Endpoint> address = wire::read_address(in);
    if (!in.ok() || !in.empty() || !address) {
        return notary.check_record({record.name, record.life, {}, std::nullopt}, {});
    }
    SignedFields fields(record, *address);
    if (record.name == notary.name()) {
        fields.claim.details.reset(); // A namesake's are never used, and may have been left out.
    }
    if (!notary.check_record(fields.claim, signer_of(record.name, record.attachment).proof)) {
        return false;
    }
    if (!address->is_wildcard() && (!address->is_loopback() || teller.is_loopback())) {
        record.endpoint = *address;
    }
    return true;
}

Notary::Signer signer_of(std::string_view name, std::string_view proof) {
    assert(proof.size() > Notary::proof_size);
    return {name, proof.substr(0, Notary::proof_size)};
}

} // namespace taut::membership
