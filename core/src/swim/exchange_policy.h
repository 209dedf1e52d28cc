#pragma once

#include "swim/dialer.h"

namespace taut::membership {

/// Decides when to exchange tables, which repairs whatever gossip has missed. Every ack carries its
/// sender's digest, so an idle cluster compares views for four bytes and exchanges nothing.
class ExchangePolicy {
public:
    ExchangePolicy(Context& context, const Dialer& dialer) : context_(context), dialer_(dialer) {}

    /// Gives notice if an exchange is due. `newly_met` skips the wait for news in flight.
    void on_digest(Life sender, std::uint32_t digest, bool newly_met);

    bool downloading() const { return downloading_; }
    void set_downloading(bool downloading) { downloading_ = downloading; }

private:
    void begin_exchanges(Life sender, bool with_sender);
    void ask(Life partner) { context_.notices.emplace_back(ExchangeWanted{partner}); }

    Context& context_;
    const Dialer& dialer_;
    unsigned mismatches_ = 0;      ///< In a row.
    std::uint32_t difference_ = 0; ///< Between the last digests that differed.
    unsigned repeats_ = 0;
    std::optional<Time> last_exchange_;
    bool downloading_ = false;
};

} // namespace taut::membership
