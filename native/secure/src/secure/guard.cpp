#include "secure/guard.h"

#include "secure/exchange.h"

namespace taut::secure {

LifeGuard::LifeGuard(std::shared_ptr<Vault> vault, std::string_view cluster, std::uint64_t draw)
    : vault_(std::move(vault)), cluster_(cluster),
      notary_(vault_->identity ? std::make_unique<LifeNotary>(*this, draw) : nullptr),
      life_(notary_ ? notary_->life() : draw) {}

std::unique_ptr<detail::KeyExchange> LifeGuard::make_exchange() {
    return std::make_unique<NoiseExchange>(*this);
}

void LifeGuard::begin_run(Time now) {
    vault_->now = now;
    vault_->begin_run();
    fork_watch_.begin_run();
}

void LifeGuard::begin_datagram(Time now, const Endpoint& source) {
    vault_->now = now;
    vault_->source = source;
}

void LifeGuard::seal_envelope(ByteSpan contents, std::span<std::byte> envelope) {
    vault_->seal_envelope(contents, envelope);
}

ByteSpan LifeGuard::open_envelope(ByteSpan envelope, std::span<std::byte> room) {
    return vault_->open_envelope(envelope, room);
}

bool LifeGuard::is_marked(ByteSpan packet) {
    const std::optional<std::size_t> marker = vault_->marker_of(packet);
    marker_ = marker.value_or(0);
    vault_->stats.invalid += marker ? 0 : 1;
    return marker.has_value();
}

void LifeGuard::note_unsealed_packet() {
    vault_->refuse(Refusal::Cause::WeakerMode, "it sends messages without a connection's keys");
}

void LifeGuard::note_replay() {
    vault_->refuse(Refusal::Cause::Replayed,
                   "a membership packet came again or very late: replayed, or else duplicated on "
                   "the way");
}

bool LifeGuard::may_seal() {
    const bool may = fork_watch_.may_seal();
    if (!may) {
        vault_->refuse(Refusal::Cause::Forked,
                       "this process has forked, and the other has gone on with its connections");
    }
    return may;
}

} // namespace taut::secure
