#pragma once

#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <vector>

#include "taut/session.h"
#include "taut/sim_net.h"

namespace taut::test {

using namespace std::chrono_literals;

/// Sanitizers make each run some ten times slower.
constexpr std::uint64_t seeds(std::uint64_t when_optimised) {
#ifdef NDEBUG
    return when_optimised;
#else
    return (when_optimised + 9) / 10;
#endif
}

inline Config fixed_window(std::size_t packets) {
    return {.window_pkts = packets, .congestion = Congestion::Fixed};
}

/// One side of a `Pair`, and the record of all that it sent, across its restarts.
/// It fails the test as soon as a message or an outcome breaks a guarantee.
class End {
public:
    struct Sent {
        Class cls;
        unsigned channel;
        std::size_t size;
        Time at;
        std::optional<Time> delivered_at;
        std::optional<Outcome> outcome;
        bool orphaned = false; ///< Its sender restarted before its outcome.
    };

    End(SimNet& net, Endpoint address, End& other, Config config);

    /// Sends a message that says which it is, so `size` is at least 4.
    SendResult send(Class cls, std::size_t size = 16, const SendOptions& options = {});

    /// Keeps offering until `count` messages are accepted, as the session makes room.
    void send_all(std::size_t count, Class cls, std::size_t size, const SendOptions& options = {});

    void restart();
    void stop();

    std::size_t delivered() const;
    std::size_t count(Outcome outcome) const;
    bool settled() const;

    Session* operator->() { return session.get(); }

    const Endpoint address;
    Config config;
    std::unique_ptr<Session> session;
    std::vector<Sent> sent;
    std::vector<std::size_t> arrivals; ///< Indexes into the other end's `sent`.
    std::vector<PeerEvent> events;
    std::function<void(const Message&)> after_message;

private:
    void on_message(const Message& message);
    void on_outcome(MessageId id, Outcome outcome);
    void offer();

    SimNet& net_;
    End& other_;
    std::size_t first_of_life_ = 0;
    std::size_t unsettled_ = 0;
    std::array<std::optional<std::size_t>, channel_count> last_ordered_{};
    std::size_t to_offer_ = 0;
    std::function<bool()> offer_one_;
};

/// Two sessions on a simulated link.
struct Pair {
    explicit Pair(const Impairments& link = {.delay = 15ms}, const Config& config = {},
                  std::uint64_t seed = 1);

    void run(Duration duration);
    bool run_until(const std::function<bool()>& done, Duration limit = 600s);

    /// Runs until every reliable message has its outcome.
    bool settle(Duration limit = 600s);

    /// Exchanges a few messages, so that the RTT is known and the RTO has come down.
    void warm_up();

    void cut() { net.partition({a.address}); }

    /// Drops the next datagrams from `a`.
    void drop_next(unsigned count);

    SimNet net;
    End a;
    End b;
};

/// Keeps the observer's events of one type. Their views are not valid afterwards.
template <typename Detail>
void collect(Session& session, std::vector<Detail>& into) {
    session.observe([&into](const Event& event) {
        if (const auto* detail = std::get_if<Detail>(&event.detail)) {
            into.push_back(*detail);
        }
    });
}

inline constexpr std::array all_classes{Class::Unreliable, Class::ReliableUnordered,
                                        Class::ReliableOrdered};

} // namespace taut::test
