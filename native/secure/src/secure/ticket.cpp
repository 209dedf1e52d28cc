#include "secure/ticket.h"

#include "secure/libsodium.h"

namespace taut::secure {
namespace {

Bytes call_bytes(const detail::KeyExchange::Call& call) {
    return joined({little_endian(call.caller_life), little_endian(call.caller_token),
                   little_endian(call.callee_token)});
}

} // namespace

Bytes TicketKey::issue(const Agreement& agreement, const detail::KeyExchange::Call& call) {
    Bytes ticket(size(agreement.peer.has_value()));
    wire::Writer out(ticket);
    out.u64(++issued_);
    out.bytes(agreement.chaining_key);
    out.u8(static_cast<std::uint8_t>(agreement.algorithm));
    out.bytes(agreement.peer ? agreement.peer->bytes() : Bytes{});
    Aead(Algorithm::ChaCha20Poly1305, key_)
        .seal({issued_}, call_bytes(call), std::span(ticket).subspan(sizeof(issued_)));
    return ticket;
}

std::optional<Agreement> TicketKey::redeem(ByteSpan ticket,
                                           const detail::KeyExchange::Call& call) const {
    if (ticket.size() != size(false) && ticket.size() != size(true)) {
        return std::nullopt;
    }
    wire::Reader sealed(ticket);
    const std::uint64_t number = sealed.u64();
    Bytes plain(sealed.rest().size() - tag_size);
    const WipeOnExit wiped(plain);
    if (!Aead(Algorithm::ChaCha20Poly1305, key_)
             .open({number}, call_bytes(call), sealed.rest(), plain)) {
        return std::nullopt;
    }
    wire::Reader in(plain);
    Agreement agreement{array_of<Secret>(in.bytes(sizeof(Secret))), static_cast<Algorithm>(in.u8()),
                        std::nullopt};
    if (!in.empty()) {
        agreement.peer = Holder::read(in);
    }
    return agreement;
}

} // namespace taut::secure
