#include "secure/exchange.h"

namespace taut::secure {
namespace {

EpochKey first_key(const Agreement& agreement, bool of_initiator) {
    const auto keys = Noise::split(agreement.chaining_key);
    return {of_initiator ? keys.first : keys.second, agreement.algorithm};
}

} // namespace

NoiseExchange::Keys::Keys(const Agreement& agreement, Noise::Role role, Time now)
    : sealer(first_key(agreement, role == Noise::Role::Initiator), now),
      opener(first_key(agreement, role != Noise::Role::Initiator)), algorithm(agreement.algorithm),
      peer(agreement.peer) {}

/// A revocation ends a connection with the next packet, either way.
bool NoiseExchange::stands(Keys& keys) {
    if (!keys.peer || keys.bulletins_checked == vault_.identity->trust.learnt()) {
        return true;
    }
    if (!vault_.admits(*keys.peer, expected_name_)) {
        return false;
    }
    keys.bulletins_checked = vault_.identity->trust.learnt();
    return true;
}

void NoiseExchange::seal(const Packet& packet, std::span<std::byte> bytes) {
    assert(connection_);
    Keys& keys = *connection_;
    if (stands(keys) && guard_.may_seal() &&
        keys.sealer.seal(vault_, packet, bytes, keys.opener.epoch())) {
        ++vault_.stats.sealed;
    } else {
        wipe(bytes); // It leaves as junk, and so counts as lost.
    }
}

bool NoiseExchange::open(const Packet& packet, ByteSpan bytes, std::span<std::byte> frames) {
    if (!(packet.begins_connection ? open_first(packet, bytes, frames)
                                   : open_next(packet, bytes, frames))) {
        vault_.refuse(Refusal::Cause::Altered, "a packet was altered on the way, or is very old");
        return false;
    }
    Keys& keys = packet.begins_connection ? *candidate_ : *connection_;
    keys.heard = true;
    keys.sealer.on_heard(bytes);
    ++vault_.stats.opened;
    vault_.stats.opened_by_other_key += guard_.marker() != 0 ? 1 : 0;
    return stands(keys);
}

/// Gives the callee's keys, if the packet opens under them.
std::unique_ptr<NoiseExchange::Keys> NoiseExchange::redeem(const TicketKey& key,
                                                           const Packet& packet, ByteSpan bytes,
                                                           std::span<std::byte> frames) {
    const std::optional<Agreement> agreement = key.redeem(packet.ticket, packet.call);
    if (!agreement) {
        return nullptr;
    }
    auto keys = std::make_unique<Keys>(*agreement, Noise::Role::Responder, vault_.now);
    if (!keys->opener.open(vault_, guard_.marker(), packet, bytes, frames)) {
        return nullptr;
    }
    return keys;
}

bool NoiseExchange::open_first(const Packet& packet, ByteSpan bytes, std::span<std::byte> frames) {
    candidate_ = redeem(ticket_key_, packet, bytes, frames);
    return candidate_ != nullptr;
}

bool NoiseExchange::open_next(const Packet& packet, ByteSpan bytes, std::span<std::byte> frames) {
    Keys& keys = *connection_;
    const auto opens = [&](Opener& opener) {
        return opener.open(vault_, guard_.marker(), packet, bytes, frames);
    };
    if (!opens(keys.opener)) {
        if (keys.other_opener && opens(*keys.other_opener)) {
            std::swap(keys.opener, *keys.other_opener);
        } else if (const auto other = keys.ticket_key && !keys.other_opener
                                          ? redeem(*keys.ticket_key, packet, bytes, frames)
                                          : nullptr) {
            keys.other_opener = std::exchange(keys.opener, std::move(other->opener));
            // This side's Openings end here, so the peer may never see its ticket.
            if (!keys.heard) {
                keys.sealer = std::move(other->sealer);
            }
        } else {
            return false;
        }
    }
    // A side rekeys only after it has heard the other, when its choice of handshake is final.
    if (keys.opener.epoch() > 0) {
        keys.ticket_key.reset();
        keys.other_opener.reset();
    }
    return true;
}

} // namespace taut::secure
