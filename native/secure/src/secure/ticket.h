#pragma once

#include "secure/trust.h"
#include "taut/cipher.h"

namespace taut::secure {

/// What a handshake has agreed.
struct Agreement {
    Secret chaining_key;
    Algorithm algorithm = Algorithm::ChaCha20Poly1305;
    std::optional<Holder> peer; ///< Under identities.
};

/// Lets the side that is called keep nothing: it seals the agreement for itself, and the caller
/// brings that back. The key goes with the token on offer, so a ticket begins one connection.
class TicketKey {
public:
    static constexpr std::size_t size(bool with_identity) {
        return 8 + sizeof(Secret) + 1 + (with_identity ? Holder::size : 0) + tag_size;
    }

    Bytes issue(const Agreement& agreement, const detail::KeyExchange::Call& call);
    std::optional<Agreement> redeem(ByteSpan ticket, const detail::KeyExchange::Call& call) const;

private:
    Secret key_ = Secret::random();
    std::uint64_t issued_ = 0;
};

} // namespace taut::secure
