#pragma once

#include <set>

#include "support/script.h"
#include "taut/config.h"
#include "taut/message.h"
#include "taut/stats.h"

namespace taut::fuzz {

/// Small settings, so that a short input reaches their limits.
Config draw_config(Script& script);

/// The most heap that one connection may use under `config`, whatever its peer sends.
std::size_t memory_bound(const Config& config);

/// The most datagrams that one connection may send in a step, apart from replies.
std::size_t burst_bound(const Config& config);

void require_buffers_within(const Stats& stats, const Config& config);

struct Offer {
    Class cls = Class::ReliableOrdered;
    ByteSpan payload;
    SendOptions options;
};

Offer draw_offer(Script& script);

/// Checks that each reliable message that was accepted has exactly one outcome.
class Ledger {
public:
    void on_send(Class cls, SendResult result);
    void on_outcome(MessageId id);
    bool settled() const { return waiting_.empty(); }

private:
    std::set<MessageId> waiting_;
    MessageId latest_ = 0;
};

} // namespace taut::fuzz
