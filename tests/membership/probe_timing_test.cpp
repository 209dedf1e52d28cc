// How long a probe waits after pauses, and what does not wait for it.

#include <gtest/gtest.h>

#include "rig/cluster.h"
#include "swim/backlog.h"

namespace taut::rig {
namespace {

class ProbeTiming : public testing::Test {
protected:
    Node& start_watched() {
        cluster.start(0).observe_membership([this](const MembershipEvent& event) {
            if (const auto* sent = std::get_if<event::ProbeSent>(&event.detail)) {
                waits.push_back(sent->deadline - event.time);
            } else if (const auto* health = std::get_if<event::HealthChanged>(&event.detail)) {
                slowdown = health->slowdown;
            }
        });
        return cluster[0];
    }

    /// Node 0 sends its first ping to node 1, and then `sleeper` stops for a while.
    void pause_during_first_ping(std::size_t sleeper, Duration length) {
        start_watched();
        cluster.start(1).join({Cluster::address(0)});
        ASSERT_TRUE(cluster.run_for(1s, [this] { return !waits.empty(); }));
        pause(sleeper, length);
    }

    void pause(std::size_t sleeper, Duration length) {
        cluster.pause(sleeper);
        cluster.run_for(length);
        cluster.wake(sleeper);
        cluster.run_for(5ms);
    }

    Duration next_wait() {
        waits.clear();
        cluster.run_for(10s, [this] { return !waits.empty(); });
        return waits.at(0);
    }

    Cluster cluster{1};
    std::vector<Duration> waits;
    unsigned slowdown = 1;
};

TEST(Backlog, IsLateAnswersInARowButNotThoseOfAMemberThatWakes) {
    membership::Backlog queue;
    membership::Backlog pause;
    for (Time asked = 0s; asked < 600ms; asked += 60ms) {
        queue.on_answer(asked + 10s, asked, 10s);
        pause.on_answer(11s, asked, 11s - asked);
    }
    EXPECT_EQ(queue.length(11s), 10s);
    EXPECT_EQ(pause.length(11s), 0s);
}

TEST_F(ProbeTiming, AnAckThatLayUnreadGivesNoRtt) {
    pause_during_first_ping(0, 1500ms);
    cluster.run_for(1s);
    EXPECT_EQ(std::chrono::round<std::chrono::milliseconds>(cluster[0].stats("node-1")->srtt), 2ms);
    EXPECT_EQ(next_wait(), 60ms);
}

TEST_F(ProbeTiming, NorDoesAnAdmissionThatLayUnread) {
    cluster.start(1);
    start_watched().join({Cluster::address(1)});
    ASSERT_TRUE(cluster.run_for(1s, [this] { return cluster[1].member("node-0").has_value(); }));
    pause(0, 1500ms);
    cluster.run_for(1s);
    EXPECT_EQ(next_wait(), 60ms);
}

TEST_F(ProbeTiming, DoubtAddsToALongRoundTripAndDoesNotMultiplyIt) {
    pause_during_first_ping(1, 900ms);
    cluster.crash(1);
    next_wait();
    const Duration healthy = next_wait();
    ASSERT_GE(healthy, 1s);
    for (int i = 0; i < 3; ++i) {
        pause(0, 800ms);
    }
    ASSERT_EQ(slowdown, 4U);
    EXPECT_EQ(next_wait(), healthy + 180ms);
}

TEST_F(ProbeTiming, ARestartIsNoticedWhileAProbeOfTheOldLifeWaits) {
    for (const MemberState state : {MemberState::Alive, MemberState::Suspect}) {
        waits.clear();
        pause_during_first_ping(1, 900ms);
        cluster.crash(1);
        ASSERT_GE(next_wait(), 1s);
        ASSERT_TRUE(
            cluster.run_for(10s, [&] { return cluster[0].member("node-1")->state == state; }));
        cluster.run_for(10ms);
        cluster.start(1);
        cluster[0].send("node-1", Class::ReliableOrdered, bytes_of("meant for the first life"));
        EXPECT_LE(cluster.time_to_agree().value(), 200ms);
    }
}

TEST(ProbeRound, NoMemberWaitsLongerThanOnePassForItsTurn) {
    constexpr std::size_t others = 7;
    Cluster cluster(1);
    cluster.form(others + 2);
    cluster.crash(1);
    cluster.start(2).join({Cluster::address(0)});
    cluster.run_for(20s);
    std::vector<std::string> turns;
    cluster[0].observe_membership([&](const MembershipEvent& event) {
        if (const auto* sent = std::get_if<event::ProbeSent>(&event.detail)) {
            turns.emplace_back(sent->member);
        }
    });
    cluster.run_for(30s);
    ASSERT_GE(turns.size(), 8 * others);
    for (auto first = turns.begin(); first + others != turns.end(); ++first) {
        ASSERT_EQ(std::set(first, first + others).size(), others);
    }
}

} // namespace
} // namespace taut::rig
