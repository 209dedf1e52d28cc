#include "lanes/newest_keys.h"

namespace taut::detail {

bool NewestKeys::admit(wire::Lane lane, const wire::Key& key, BlockPool& pool,
                       std::size_t generation_size) {
    if (!known_) {
        known_ = std::make_unique<Generations>(pool);
    }
    if (known_->young.size() >= generation_size) {
        forget_old();
    }
    // A service moves its messages between its channels, so those share their keys.
    const std::uint8_t channel = std::min(lane.channel(), wire::first_service_channel);
    const Name name(channel, key.key);
    if (std::uint64_t* const newest = find(name)) {
        *newest = std::max(*newest, key.order);
        return *newest == key.order;
    }
    // A reliable message that was never replaced must arrive, and one that was is also skipped.
    if (!lane.reliable() && channel < newest_forgotten_.size() &&
        key.order < newest_forgotten_[channel]) {
        return false;
    }
    known_->young.emplace(name, key.order);
    return true;
}

/// A key that is found is young again.
std::uint64_t* NewestKeys::find(const Name& name) {
    if (const auto young = known_->young.find(name); young != known_->young.end()) {
        return &young->second;
    }
    if (const auto old = known_->old.extract(name)) {
        return &known_->young.emplace(name, old.mapped()).first->second;
    }
    return nullptr;
}

void NewestKeys::forget_old() {
    for (const auto& [name, order] : known_->old) {
        const std::size_t channel = name.first;
        newest_forgotten_.resize(std::max(newest_forgotten_.size(), channel + 1));
        newest_forgotten_[channel] = std::max(newest_forgotten_[channel], order);
    }
    known_->old.clear();
    known_->old.swap(known_->young);
}

} // namespace taut::detail
