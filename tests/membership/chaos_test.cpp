// Twenty nodes send to each other through fades and restarts, and every outcome is checked against
// what the receivers saw.

#include <gtest/gtest.h>

#include <map>
#include <tuple>

#include "rig/cluster.h"

namespace taut::rig {
namespace {

constexpr std::size_t node_count = 20;

class Chaos {
public:
    explicit Chaos(std::uint64_t seed)
        : cluster_(seed, {.loss = 0.1, .delay = 5ms, .jitter = 2ms, .dup = 0.01, .fade = 20ms}) {
        cluster_.on_start = [this](std::size_t i, Node& node) { attach(i, node); };
        cluster_.form(node_count);
    }

    void run(Duration duration) {
        for (const Time end = cluster_.now() + duration; cluster_.now() < end;) {
            for (int i = 0; i < 10; ++i) {
                send_one();
            }
            if (cluster_.random.chance(0.015)) {
                restart_or_crash();
            }
            cluster_.run_for(10ms);
        }
        for (std::size_t i = 0; i < node_count; ++i) {
            if (!cluster_.running(i)) {
                restart(i);
            }
        }
        cluster_.run_for(40s);
        cluster_.net.set_default(lan);
        EXPECT_TRUE(cluster_.time_to_agree()) << cluster_.disagreement();
    }

    void check(std::map<Outcome, std::size_t>& totals) {
        for (const Sent& sent : sent_) {
            ASSERT_LE(sent.deliveries, 1);
            if (sent.outcome) {
                ++totals[*sent.outcome];
                ASSERT_TRUE(sent.outcome != Outcome::Delivered || sent.deliveries == 1);
                ASSERT_TRUE(sent.outcome != Outcome::Dropped || sent.deliveries == 0);
            }
            if (sent.cls != Class::Unreliable && lives(sent.from, sent.from_life)) {
                ASSERT_TRUE(sent.outcome);
                ASSERT_TRUE(sent.outcome == Outcome::Delivered || !lives(sent.to, sent.to_life))
                    << "nothing but a restart stood in its way";
            }
        }
    }

private:
    struct Sent {
        std::size_t from = 0;
        std::size_t to = 0;
        std::uint64_t from_life = 0;
        std::uint64_t to_life = 0;
        Class cls = Class::Unreliable;
        unsigned deliveries = 0;
        std::optional<Outcome> outcome{};
    };

    bool lives(std::size_t i, std::uint64_t life) { return cluster_[i].self().life == life; }

    void attach(std::size_t i, Node& node) {
        ids_[i].clear();
        node.on_message([this, i](const Member& from, const Message& message) {
            const std::size_t serial = std::stoul(text_of(message.payload));
            Sent& sent = sent_.at(serial);
            ++sent.deliveries;
            EXPECT_EQ(from.life, sent.from_life);
            EXPECT_TRUE(lives(i, sent.to_life));
            if (sent.cls == Class::ReliableOrdered) {
                std::size_t& next = next_ordered_[{from.life, sent.to_life, message.channel}];
                EXPECT_GE(serial, std::exchange(next, serial + 1));
            }
        });
        node.on_outcome([this, i](MessageId id, Outcome outcome) {
            EXPECT_FALSE(std::exchange(sent_.at(ids_[i].at(id)).outcome, outcome));
        });
    }

    void send_one() {
        sim::Random& random = cluster_.random;
        const std::size_t from = random.below(node_count);
        const std::size_t to = random.below(node_count);
        const auto cls = static_cast<Class>(random.below(3));
        const auto channel = static_cast<unsigned>(random.below(2));
        const std::size_t padding = random.chance(0.05) ? 5000 : 50;
        const std::string text = std::to_string(sent_.size()) + std::string(padding, ' ');
        if (!cluster_.running(from)) {
            return;
        }
        Node& node = cluster_[from];
        if (const SendResult result =
                node.send(Cluster::name(to), cls, bytes_of(text), {channel})) {
            ids_[from][result.id] = sent_.size();
            sent_.push_back(
                {from, to, node.self().life, node.member(Cluster::name(to))->life, cls});
        }
    }

    void restart_or_crash() {
        const std::size_t i = cluster_.random.below(node_count);
        if (cluster_.running(i) && cluster_.random.chance(0.3)) {
            cluster_.crash(i);
        } else {
            restart(i);
        }
    }

    void restart(std::size_t i) {
        const Endpoint address =
            Cluster::address(i + (i > 2 && cluster_.random.chance(0.3) ? 100 : 0));
        cluster_.start(i, cluster_.net.endpoint(address), cluster_.config(i))
            .join({Cluster::address(0), Cluster::address(1), Cluster::address(2)});
    }

    std::vector<Sent> sent_;
    std::map<std::size_t, std::map<MessageId, std::size_t>> ids_;
    std::map<std::tuple<std::uint64_t, std::uint64_t, unsigned>, std::size_t> next_ordered_;
    Cluster cluster_;
};

TEST(Chaos, NoDuplicateNoMissingOutcomeAndNoWrongOne) {
    std::map<Outcome, std::size_t> totals;
    for (std::uint64_t seed = 1; seed <= seeds(10); ++seed) {
        SCOPED_TRACE("seed " + std::to_string(seed));
        Chaos chaos(seed);
        chaos.run(30s);
        chaos.check(totals);
    }
    EXPECT_GT(totals[Outcome::Delivered], 10'000);
    EXPECT_GT(totals[Outcome::Dropped], 0);
    EXPECT_GT(totals[Outcome::Unknown], 0);
}

} // namespace
} // namespace taut::rig
