#pragma once

#include <atomic>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include "taut/message.h"

namespace taut::python {

struct Received {
    std::string sender;
    std::string topic;
    std::string payload;
    Class cls = Class::Unreliable;
    unsigned channel = 0;
    std::optional<Time> expires;

    std::size_t charge() const { return sender.size() + topic.size() + payload.size() + 160; }
};

/// Messages that the node's thread has received, and Python has yet to take. Thread-safe.
class Inbox {
public:
    /// `backlog` counts the reliable bytes of all a node's inboxes. With `latest`, a message
    /// replaces the one that waits from the same sender and topic.
    Inbox(std::atomic<std::size_t>& backlog, bool latest) : backlog_(backlog), latest_(latest) {}
    Inbox(const Inbox&) = delete;
    Inbox& operator=(const Inbox&) = delete;
    ~Inbox() { clear(); }

    /// Says whether it was empty.
    bool put(Received message);

    /// It passes over those whose `ttl` has ended.
    std::optional<Received> take(Time now);
    bool empty();
    void clear();

private:
    using Queue = std::list<Received>;

    Received remove(Queue::iterator place);

    std::mutex mutex_;
    std::atomic<std::size_t>& backlog_;
    bool latest_;
    Queue queue_;
    std::list<Queue::iterator> unreliable_; ///< Oldest first. Unused with `latest_`.
    std::size_t unreliable_bytes_ = 0;
    std::map<std::pair<std::string, std::string>, Queue::iterator> by_source_;
};

} // namespace taut::python
