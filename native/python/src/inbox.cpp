#include "inbox.h"

#include <utility>

namespace taut::python {
namespace {

/// Class 0 does not slow its sender, so beyond this the oldest give way.
constexpr std::size_t most_unreliable_bytes = std::size_t{4} << 20;

} // namespace

bool Inbox::put(Received message) {
    const std::scoped_lock lock(mutex_);
    const bool was_empty = queue_.empty();
    if (latest_) {
        backlog_ += message.charge();
        const auto [entry, is_new] = by_source_.try_emplace({message.sender, message.topic});
        if (is_new) {
            entry->second = queue_.insert(queue_.end(), std::move(message));
        } else {
            backlog_ -= std::exchange(*entry->second, std::move(message)).charge();
        }
    } else if (message.cls == Class::Unreliable) {
        while (unreliable_bytes_ > most_unreliable_bytes) {
            remove(unreliable_.front());
        }
        unreliable_bytes_ += message.charge();
        unreliable_.push_back(queue_.insert(queue_.end(), std::move(message)));
    } else {
        backlog_ += message.charge();
        queue_.push_back(std::move(message));
    }
    return was_empty;
}

/// `place` is the oldest of all, or of class 0.
Received Inbox::remove(Queue::iterator place) {
    Received message = std::move(*place);
    queue_.erase(place);
    if (!latest_ && message.cls == Class::Unreliable) {
        unreliable_.pop_front();
        unreliable_bytes_ -= message.charge();
    } else {
        backlog_ -= message.charge();
    }
    if (latest_) {
        by_source_.erase({message.sender, message.topic});
    }
    return message;
}

std::optional<Received> Inbox::take(Time now) {
    const std::scoped_lock lock(mutex_);
    while (!queue_.empty()) {
        Received message = remove(queue_.begin());
        if (!message.expires || now <= *message.expires) {
            return message;
        }
    }
    return std::nullopt;
}

bool Inbox::empty() {
    const std::scoped_lock lock(mutex_);
    return queue_.empty();
}

void Inbox::clear() {
    const std::scoped_lock lock(mutex_);
    while (!queue_.empty()) {
        remove(queue_.begin());
    }
}

} // namespace taut::python
