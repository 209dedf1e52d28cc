#include "mailbox.h"

namespace taut::detail {

Mailbox::~Mailbox() {
    // The thread whose request ended the loop may not have left `request_stop` yet.
    const std::lock_guard lock(mutex_);
}

void Mailbox::post(std::function<void()> callback) {
    const std::lock_guard lock(mutex_);
    posted_.push_back(std::move(callback));
    if (posted_.size() == 1) {
        doorbell_.ring();
    }
}

void Mailbox::request_stop() {
    const std::lock_guard lock(mutex_);
    stop_requested_ = true;
    doorbell_.ring();
}

void Mailbox::run_posted() {
    // Counted first, so that work which posts more work cannot starve the loop.
    for (std::size_t left = count_posted(); left > 0; --left) {
        take_first()();
    }
    silence_if_empty();
}

std::size_t Mailbox::count_posted() {
    const std::lock_guard lock(mutex_);
    return posted_.size();
}

std::function<void()> Mailbox::take_first() {
    const std::lock_guard lock(mutex_);
    auto callback = std::move(posted_.front());
    posted_.pop_front();
    return callback;
}

void Mailbox::silence_if_empty() {
    const std::lock_guard lock(mutex_);
    if (posted_.empty()) {
        doorbell_.clear();
    }
}

} // namespace taut::detail
