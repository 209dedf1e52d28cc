#include "swim/cookies.h"

#include <algorithm>

namespace taut::membership {
namespace {

/// A cookie is good in the period in which it was made, and in the next.
constexpr Duration cookie_period = Cookies::longest_life / 2;

constexpr std::size_t max_redeemed = 8192;

} // namespace

std::uint32_t Cookies::make(Life life, const Endpoint& source) const {
    return make(life, source, period());
}

bool Cookies::redeem(const GossipHeader& introduction, const Endpoint& source) {
    const Life life = introduction.from;
    if (introduction.cookie != make(life, source, period()) &&
        introduction.cookie != make(life, source, period() - 1)) {
        return false;
    }
    while (!redeemed_.empty() && redeemed_.front().period < period() - 1) {
        redeemed_.pop_front();
    }
    const bool repeat = std::ranges::any_of(redeemed_, [&](const Redeemed& earlier) {
        return earlier.life == life && earlier.stamp >= introduction.stamp;
    });
    if (repeat || redeemed_.size() == max_redeemed) {
        return false;
    }
    redeemed_.push_back({life, introduction.stamp, period()});
    return true;
}

std::int64_t Cookies::period() const {
    return context_.now / cookie_period;
}

std::uint32_t Cookies::make(Life life, const Endpoint& source, std::int64_t period) const {
    std::array<std::byte, 8 + 8 + sizeof(Endpoint::Address) + 2> message{};
    wire::Writer out(message);
    out.u64(static_cast<std::uint64_t>(period));
    out.u64(life);
    out.bytes(std::as_bytes(std::span(source.address())));
    out.u16(source.port());
    return static_cast<std::uint32_t>(siphash(key_, message));
}

} // namespace taut::membership
