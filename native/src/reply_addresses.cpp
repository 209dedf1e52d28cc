#include "reply_addresses.h"

#include <utility>

namespace taut::detail {

void ReplyAddresses::remember(const Endpoint& peer, const Endpoint& local) {
    young_.insert_or_assign(peer, local);
    if (young_.size() > generation_size) {
        old_ = std::exchange(young_, {});
    }
}

std::optional<Endpoint> ReplyAddresses::find(const Endpoint& peer) {
    if (const auto entry = young_.find(peer); entry != young_.end()) {
        return entry->second;
    }
    if (const auto entry = old_.extract(peer)) {
        remember(peer, entry.mapped());
        return entry.mapped();
    }
    return std::nullopt;
}

void ReplyAddresses::forget(const Endpoint& peer) {
    young_.erase(peer);
    old_.erase(peer);
}

} // namespace taut::detail
