#pragma once

#include <functional>

#include "world.h"

namespace taut::mesh {

/// With `--topics`, the traffic: publications and requests, each held against what became of it.
class Chatter {
public:
    explicit Chatter(World& world) : world_(world) {}

    void on_start(Life& life);

    /// One publication, request or change of subscription.
    void act(Life& from, const std::string& to, Class cls, std::size_t size, SendOptions options);

    /// Every running life publishes to all, and asks each. None of that may fail.
    void begin_roll_call();

    /// What has yet to end, or nothing.
    std::string unfinished() const;

private:
    struct Publication {
        const Life* from = nullptr;
        std::string topic;
        Class cls = Class::Unreliable;
        SendOptions options;
        bool must_arrive = false;
        std::size_t outcomes_due = 0;
        std::map<const Life*, std::size_t> received{}; ///< With the subscription that last had it.
        std::map<const Life*, Outcome> outcomes{};
    };

    struct Request {
        const Life* from = nullptr;
        bool must_arrive = false;
        unsigned runs = 0;
        std::optional<RequestStatus> status{};
    };

    void subscribe(Life& life);
    void publish(Life& from, Publication publication, std::size_t size);
    RequestId ask(Life& from, const std::string& to, std::size_t size, Duration timeout,
                  bool must_arrive);
    void on_publication(const Life& to, std::size_t subscription, std::string_view topic,
                        const Message& message);
    void on_outcome(const Life& from, MessageId id, const Life& to, Outcome outcome);
    void on_request(Life& life, ByteSpan payload, const Responder& responder);
    void on_reply(std::size_t serial, const Reply& reply);

    World& world_;
    std::deque<Publication> publications_;
    std::deque<Request> requests_;
    std::map<std::size_t, Subscription> subscriptions_; ///< By the number of the life.
    std::map<std::pair<std::size_t, MessageId>, std::size_t> serials_;
    std::size_t subscriptions_made_ = 0;

    /// By publisher, subscriber and topic.
    struct Newest {
        std::size_t ordered = 0;
        std::map<std::uint64_t, std::size_t> by_key;
    };
    std::map<std::tuple<std::size_t, std::size_t, std::string>, Newest> newest_;
};

} // namespace taut::mesh
