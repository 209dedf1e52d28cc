#pragma once

#include "base/context.h"
#include "base/never.h"
#include "base/ring.h"
#include "path/route.h"
#include "wire/check_packet.h"

namespace taut::detail {

/// Follows a session's peer to a new address (RFC 9000, section 9). Both addresses are checked, and
/// the new one is taken only if it answers and the old one does not, so a copied packet moves
/// nobody.
class Migration {
public:
    /// One of the connection's packets has come by `route`, which is not the `present` one.
    void on_stray(Time now, const Route& route, const Route& present, RandomSource& dice);
    void on_check(Time now, const wire::Check& check, const Route& back);

    std::optional<Route> take_move(Time now);
    Time deadline() const {
        return trial_ && trial_->rtt ? trial_->began + 2 * *trial_->rtt : never;
    }

    /// The caller fills in the token.
    struct Parcel {
        Route to;
        wire::Check check;
    };
    bool has_parcels() const { return !parcels_.empty(); }
    Parcel take_parcel() { return parcels_.pop_front(); }

private:
    struct Trial {
        Route route;
        std::uint64_t new_nonce = 0;
        std::uint64_t old_nonce = 0;
        Time began{};
        std::optional<Duration> rtt{}; ///< Once the new address has answered.
    };

    void post(const Route& to, const wire::Check& check);

    std::optional<Trial> trial_;
    Time next_check_ = Time::min();
    Ring<Parcel> parcels_;
};

} // namespace taut::detail
