#pragma once

#include <set>
#include <thread>

#include "desk.h"
#include "doorbell.h"
#include "inbox.h"
#include "ledger.h"
#include "options.h"
#include "taut/event_loop.h"
#include "taut/recorder.h"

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
        std::vector<Desk::Id> requests;
        std::vector<Desk::Id> cancelled;
        std::vector<std::string> warnings;
    };

    struct Closed : std::runtime_error {
        using runtime_error::runtime_error;
    };

    explicit Host(const bindings::Options& options);
    ~Host() override { stop(); }

    /// Calls `use` with the node, and has the thread see to whatever that has queued. `use` must
    /// make no Python object, since a collection could come back here.
    template <typename Use>
    auto with_node(const Use& use) {
        const std::unique_lock lock = take_lock();
        if (!node_) {
            throw Closed(failure_);
        }
        wake();
        return use(*node_);
    }

    int fd() const { return doorbell_.fd(); }
    News take_news();
    std::optional<JoinResult> join_result();
    void leave();
    void set_keys(std::string_view text);
    void add_bulletins(std::string_view text);

    PublishResult publish(std::string_view topic, Class cls, ByteSpan payload,
                          const SendOptions& options);
    SendStatus send(std::string_view member, Class cls, ByteSpan payload,
                    const SendOptions& options);

    /// Whether that member, or any, has refused a message and has had no room since.
    bool is_blocked(const std::optional<std::string>& member);

    /// Names the messages so far. Once each has its outcome, `settle` gives how many have not been
    /// delivered since it last did.
    MessageId mark();
    std::optional<std::uint64_t> settle(MessageId mark);

    /// With no pattern, it takes what is sent to this node by name.
    std::pair<Id, std::shared_ptr<Inbox>> open_inbox(const std::optional<std::string>& pattern,
                                                     bool latest);
    void close_inbox(Id id);
    std::optional<Received> take(Inbox& inbox);

    RequestId request(std::string_view member, std::string_view name, ByteSpan payload,
                      Duration timeout, unsigned channel);
    void serve(const std::string& name, bool serves);

    /// As for `Desk`. Once the node has ended, they do nothing.
    std::optional<Received> begin(Desk::Id request);
    void answer(Desk::Id request, Desk::Answer answer, std::string_view text);
    void close_desk();

    void record(std::size_t max_bytes);

    /// It outlasts the node.
    std::string recording();

    /// Ends the thread and closes the socket, without a word to the cluster.
    void stop();

    /// For the child of a `fork`, where there is no thread and the lock may be held for ever. From
    /// now on calls throw `Closed`, and this must never be destroyed.
    void abandon();

private:
    struct Open {
        std::shared_ptr<Inbox> inbox;
        Subscription subscription;
    };

    void step() override;
    std::optional<Time> next_deadline() const override;
    UdpTransport& transport() const override { return *transport_; }

    void refuse_if_abandoned() const;
    std::unique_lock<std::mutex> take_lock();
    void set_handlers();
    void run();
    void wake();
    void ring();
    void warn(std::string text);
    Received received(const Member& from, std::string_view topic, const Message& message) const;
    void put(Id id, Inbox& inbox, Received message);
    bool may_resume() const;
    void regulate();

    mutable std::mutex mutex_;
    std::optional<bindings::Socket> socket_;
    UdpTransport* transport_;
    std::atomic<int> open_socket_;
    std::optional<Node> node_;
    std::string failure_ = "the node is closed";
    mutable bool woken_ = false;
    bool abandoned_ = false;
    NodeState state_ = NodeState::Running;
    std::optional<JoinResult> join_result_;

    detail::Doorbell doorbell_;
    bool rung_ = false;
    News news_;
    Time next_look_for_warnings_{};

    Ledger ledger_;
    std::set<std::string> blocked_;

    std::atomic<std::size_t> backlog_ = 0;
    std::atomic<bool> paused_ = false;
    bool has_paused_ = false;
    Id last_inbox_ = 0;
    Id direct_ = 0;
    std::map<Id, Open> inboxes_;
    Desk desk_;

    std::optional<Recorder> recorder_;
    std::string last_recording_;

    EventLoop loop_;
    std::thread thread_;
};

} // namespace taut::python
