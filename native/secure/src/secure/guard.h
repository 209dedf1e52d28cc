#pragma once

#include "secure/fork_watch.h"
#include "secure/notary.h"

namespace taut::secure {

/// What one `Session` or `Node` has of its transport's vault.
class LifeGuard final : public detail::Guard {
public:
    LifeGuard(std::shared_ptr<Vault> vault, std::string_view cluster, std::uint64_t draw);

    std::uint64_t life() const override { return life_; }
    std::unique_ptr<detail::KeyExchange> make_exchange() override;
    LifeNotary* notary() override { return notary_.get(); }
    void begin_run(Time now) override;
    void begin_datagram(Time now, const Endpoint& source) override;
    std::size_t envelope_overhead() const override { return overhead; }
    void seal_envelope(ByteSpan contents, std::span<std::byte> envelope) override;
    ByteSpan open_envelope(ByteSpan envelope, std::span<std::byte> room) override;
    bool is_marked(ByteSpan packet) override;
    void note_unsealed_packet() override;
    void note_replay() override;

    Vault& vault() const { return *vault_; }
    const std::string& cluster() const { return cluster_; }

    /// Which of the keys marked the packet in hand.
    std::size_t marker() const { return marker_; }

    /// Ask before each use of a counter as a nonce.
    bool may_seal();

private:
    std::shared_ptr<Vault> vault_;
    std::string cluster_;
    ForkWatch fork_watch_;
    std::unique_ptr<LifeNotary> notary_;
    std::uint64_t life_;
    std::size_t marker_ = 0;
};

} // namespace taut::secure
