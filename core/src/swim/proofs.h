#pragma once

#include "taut/cipher.h"
#include "wire/record.h"

namespace taut::membership {

// Under identities a member signs its name, life, incarnation, address and metadata, and whether
// it has left. Others add only that they hold it suspect or dead, and pass its proof on with that.

/// Gives a member's proof for its present record.
std::string prove(detail::Notary& notary, const Member& self);

/// Whether the member that it names has signed it. If so, its address becomes the signed one,
/// unless that means nothing to a listener of `teller`.
bool check_proof(detail::Notary& notary, Record& record, const Endpoint& teller);

/// `proof` must have passed `check_proof`.
detail::Notary::Signer signer_of(std::string_view name, std::string_view proof);

inline detail::Notary::Signer signer_of(const Member& member) {
    return signer_of(member.name, member.proof);
}

} // namespace taut::membership
