#pragma once

#include "node/engine.h"
#include "node/lull.h"
#include "node/migration.h"

namespace taut::detail {

/// The engine of a `Session`: exactly one peer, which its connection follows if it moves.
class SessionEngine final : public Engine {
public:
    SessionEngine(Setup setup, const Endpoint& address)
        : Engine(std::move(setup)), path_(Route{address}), peer_(context_, recipient_, path_) {}

    Peer& peer() { return peer_; }
    const Peer& peer() const { return peer_; }
    Stats stats(Time now) const;

    void handle_timeout(Time now) override;
    std::optional<Notification> poll_notification(Time now) override;
    void end_turn() override { peer_.interrupt_news(); }
    bool has_work() const override {
        return peer_.has_work() || (roaming_ && roaming_->migration.has_parcels());
    }
    Time deadline() const override;
    bool has_room_for_notifications() const override { return true; } // The peer bounds its own.
    void wake() override { peer_.wake(); }

private:
    /// Kept only while packets come, since an idle session must be small.
    struct Roaming {
        Lull lull;
        Migration migration;
    };

    Roaming& roaming();
    void on_check(Time now, const wire::Check& check, const Datagram& datagram);
    Next on_datagram(Time now, Incoming& incoming) override;
    std::optional<Draft> write_next(Time now, std::span<std::byte> body) override;
    void on_settings_changed(const CapChange& cap) override;
    void count_rejected(RejectReason reason) override { count_in(peer_.counters(), reason); }

    Path path_;
    Peer peer_;
    std::unique_ptr<Roaming> roaming_;
};

} // namespace taut::detail
