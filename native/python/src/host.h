#pragma once

#include <deque>
#include <set>
#include <thread>

#include "doorbell.h"
#include "inbox.h"
#include "options.h"
#include "taut/event_loop.h"

namespace taut::python {

/// A node on a thread of its own, which never takes Python's lock: so it keeps its membership
/// whatever Python does. What it has to tell waits here, and rings a descriptor.
class Host final : private Steppable {
public:
    using Id = std::uint64_t;

    struct Result {
        RequestId request = 0;
        RequestStatus status = RequestStatus::Unknown;
        std::string text; ///< The payload, or the error.
    };

    struct News {
        std::set<Id> inboxes; ///< That have ceased to be empty.
        std::vector<Result> results;
        std::vector<Id> cancelled; ///< Requests that Python has taken.
        bool writable = false;
    };

    explicit Host(const bindings::Options& options);
    ~Host() override { stop(); }

    /// Calls `use` with the node, and has the thread see to whatever that has queued. `use` must
    /// make no Python object, since a collection could come back here.
    template <typename Use>
    auto with_node(const Use& use) {
        const std::scoped_lock lock(mutex_);
        if (!node_) {
            throw Closed(failure_);
        }
        wake();
        return use(*node_);
    }

    struct Closed : std::runtime_error {
        using runtime_error::runtime_error;
    };

    int fd() const { return doorbell_.fd(); }
    News take_news();
    std::optional<JoinResult> join_result();

    /// With no pattern, it takes what is sent to this node by name.
    std::pair<Id, std::shared_ptr<Inbox>> open_inbox(const std::optional<std::string>& pattern,
                                                     bool latest);
    void close_inbox(Id id);
    std::optional<Received> take(Inbox& inbox);

    RequestId request(std::string_view member, std::string_view name, ByteSpan payload,
                      Duration timeout, unsigned channel);
    void serve(const std::string& name, bool serves);

    /// The next request whose caller may still wait. Its `topic` is the name of the service.
    std::optional<std::pair<Id, Received>> take_request();
    void answer(Id request, bool failed, std::string_view text);

    /// Ends the thread and closes the socket, without a word to the cluster.
    void stop();

private:
    struct Open {
        std::shared_ptr<Inbox> inbox;
        Subscription subscription;
    };

    void step() override;
    std::optional<Time> next_deadline() const override;
    UdpTransport& transport() const override { return *transport_; }

    void run();
    void wake();
    void ring();
    Received received(const Member& from, std::string_view topic, const Message& message) const;
    void put(Id id, Inbox& inbox, Received message);
    void regulate();

    mutable std::mutex mutex_;
    std::optional<bindings::Socket> socket_;
    UdpTransport* transport_;
    std::optional<Node> node_;
    std::string failure_ = "the node is closed";
    mutable bool woken_ = false;
    NodeState state_ = NodeState::Running;
    std::optional<JoinResult> join_result_;

    detail::Doorbell doorbell_;
    bool rung_ = false;
    News news_;

    std::atomic<std::size_t> backlog_ = 0;
    std::atomic<bool> paused_ = false;
    Id last_id_ = 0;
    Id direct_ = 0;
    std::map<Id, Open> inboxes_;
    std::deque<std::pair<Received, Responder>> requests_;
    std::map<Id, Responder> responders_;

    EventLoop loop_;
    std::thread thread_;
};

} // namespace taut::python
