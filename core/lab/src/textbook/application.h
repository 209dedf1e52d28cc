#pragma once

#include "engine/host.h"

namespace taut::lab::textbook {

/// The layer above a receiver. It knows which message each is, and so sees what the protocol
/// cannot: that too few sequence numbers have let one pass for another.
class Application {
public:
    void deliver(Host& host, Tag tag);
    bool has(Tag tag) const { return tag.number < seen_.size() && seen_[tag.number]; }

private:
    std::vector<bool> seen_; ///< Up to the latest message.
};

} // namespace taut::lab::textbook
