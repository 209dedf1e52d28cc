#pragma once

#include <map>
#include <set>

#include <taut/node.h>

namespace example {

/// One node of a replicated queue, such as a webhook service has between taking a request and
/// calling its customer.
///
/// Every node holds every job in memory. A job is accepted once three nodes hold it, so it
/// outlives any two. Its owner, who delivers it, is chosen by hashing over the live members, so a
/// dead node's jobs move to the survivors by themselves. Delivery is at least once: both sides of
/// a partition may deliver the same job.
class DeliveryQueue {
public:
    static constexpr std::size_t copies_to_accept = 3;
    static constexpr std::size_t max_jobs = 100'000;
    static constexpr std::size_t max_payload = std::size_t{64} * 1024;

    struct Hooks {
        /// A job submitted here is safe: the moment to answer "202 Accepted".
        std::function<void(const std::string& payload)> accepted;

        /// Makes the call. On false the job stays, and is tried again within a second.
        std::function<bool(const std::string& payload)> deliver;
    };

    /// Takes over the node's message, outcome and member handlers.
    DeliveryQueue(taut::Node& node, Hooks hooks);
    DeliveryQueue(const DeliveryQueue&) = delete;
    DeliveryQueue& operator=(const DeliveryQueue&) = delete;

    /// False if the queue is full or the payload too long.
    bool submit(std::string payload);

    /// Replicates and delivers. Call it every few tens of milliseconds.
    void work();

    /// The jobs that are not known to have been delivered.
    std::size_t backlog() const;

private:
    using Life = std::uint64_t;

    struct Job {
        std::string payload;
        bool submitted_here = false; ///< And not yet accepted.
        std::optional<taut::Time> done;
        bool share = true;
        std::set<Life> told;    ///< Of its present state. A restarted node is a new life.
        std::set<Life> holders; ///< Those whose handlers have had it.
    };

    struct Telling {
        std::string id;
        Life life = 0;
    };

    void on_message(const taut::Member& from, std::string_view text);
    void on_outcome(taut::MessageId message, taut::Outcome outcome);
    void advance(const std::string& id, Job& job, const std::vector<taut::Member>& live);
    void sweep();
    void replicate(const std::string& id, Job& job, const std::vector<taut::Member>& live);
    void accept_if_safe(Job& job, const std::vector<taut::Member>& live) const;
    void finish(Job& job);

    taut::Node& node_;
    Hooks hooks_;
    std::uint64_t submitted_ = 0;
    std::map<std::string, Job> jobs_;
    std::set<std::string> due_; ///< The jobs that may have a next step.
    taut::Time next_sweep_{};
    std::map<taut::MessageId, Telling> tellings_;
};

} // namespace example
