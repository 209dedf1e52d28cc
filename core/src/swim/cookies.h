#pragma once

#include <deque>

#include "crypto/siphash.h"
#include "swim/context.h"

namespace taut::membership {

/// Proof that a stranger is at its address now. Challenging one stores nothing, so no number of
/// pings can use up memory. This is not authentication: that takes sealed datagrams.
class Cookies {
public:
    static constexpr Duration longest_life = std::chrono::seconds(10);

    Cookies(const Context& context, const SipKey& key) : context_(context), key_(key) {}

    std::uint32_t make(Life life, const Endpoint& source) const;

    /// True if the introduction has a recent cookie made for its sender, and is not a repeat.
    bool redeem(const GossipHeader& introduction, const Endpoint& source);

private:
    struct Redeemed {
        Life life = 0;
        Stamp stamp = 0;
        std::int64_t period = 0;
    };

    std::int64_t period() const;
    std::uint32_t make(Life life, const Endpoint& source, std::int64_t period) const;

    const Context& context_;
    SipKey key_;
    std::deque<Redeemed> redeemed_; ///< Kept for as long as their cookies are good.
};

} // namespace taut::membership
