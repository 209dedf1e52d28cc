#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

#include "doorbell.h"

namespace taut::detail {

/// What other threads may hand to a loop: work, and a request to stop.
class Mailbox {
public:
    Mailbox() = default;
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;
    ~Mailbox();

    void post(std::function<void()> callback);
    void request_stop();

    // The rest is for the loop's thread.

    /// Runs what has been posted so far. After an exception, the next call does the remainder.
    void run_posted();

    bool stop_requested() const { return stop_requested_; }
    void clear_stop() { stop_requested_ = false; }

    /// Readable while there is work or a new request to stop.
    int fd() const { return doorbell_.fd(); }

private:
    std::size_t count_posted();
    std::function<void()> take_first();
    void silence_if_empty();

    std::mutex mutex_;
    Doorbell doorbell_;
    std::deque<std::function<void()>> posted_;
    std::atomic<bool> stop_requested_ = false;
};

} // namespace taut::detail
