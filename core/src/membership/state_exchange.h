#pragma once

#include "membership/context.h"

namespace taut::membership {

/// A member's table, as it travels on the reserved channel. Its views point into the message.
struct TableMessage {
    bool wants_reply = false;
    std::vector<Record> records;
};

/// A table longer than `max_size` is sent in part, chosen at random, and the next exchange
/// brings more.
std::vector<std::byte> encode_table(const MemberTable& table, bool wants_reply,
                                    std::size_t max_size, sim::Random& random);
std::optional<TableMessage> decode_table(ByteSpan message);

/// Decides when to exchange tables, which repairs whatever gossip has missed. Every ack carries
/// its sender's digest, so an idle cluster compares views for four bytes and exchanges nothing.
class ExchangePolicy {
public:
    explicit ExchangePolicy(const Context& context) : context_(context) {}

    /// True if tables should be exchanged with the member whose digest this is. `newly_met` skips
    /// the wait that lets news in flight arrive.
    bool on_digest(std::uint32_t digest, bool newly_met);

private:
    const Context& context_;
    unsigned mismatches_ = 0; ///< In a row.
    std::optional<Time> last_exchange_;
};

} // namespace taut::membership
