// Two sealed sessions, and somebody without the key who records them.

#include <map>
#include <set>

#include "recorder.h"
#include "taut/session.h"

namespace taut::test {
namespace {

using namespace std::chrono_literals;

const Endpoint elsewhere{9, 9};

struct End {
    End(SimNet& net, const Key& key, Endpoint own, Endpoint other)
        : address(own), peer(other), transport(net.endpoint(own), {key}) {
        restart();
    }

    void restart() {
        session.reset();
        session.emplace(transport, peer, Config{.cluster = "orchard", .redundancy = 1});
        session->on_message([this](const Message& message) { ++heard[text_of(message.payload)]; });
        session->on_peer([this](PeerEvent event) { events.push_back(event); });
    }

    std::string say(Class cls, std::size_t padding = 0) {
        std::string text = "secret " + std::to_string(++said) + " from " + address.to_string() +
                           std::string(padding, '.');
        EXPECT_TRUE(session->send(cls, bytes_of(text)));
        return text;
    }

    Endpoint address;
    Endpoint peer;
    SecureTransport transport;
    std::optional<Session> session;
    std::map<std::string, int> heard; ///< In all its lives.
    std::vector<PeerEvent> events;
    int said = 0;
};

class SealedSessions : public testing::Test {
protected:
    void run(Duration duration) { net.run_for({&*a.session, &*b.session}, duration); }

    /// Every class, fragments, resends and repair, in both directions.
    void converse() {
        net.set_default({.loss = 0.1, .delay = 5ms, .jitter = 2ms});
        for (int i = 0; i < 30; ++i) {
            a.say(static_cast<Class>(i % 3), i == 10 ? 5000 : 0);
            run(20ms);
            b.say(static_cast<Class>(i % 3));
        }
        net.set_default({.delay = 5ms});
        run(3s);
    }

    void expect_service() {
        const std::string to_b = a.say(Class::ReliableOrdered);
        const std::string to_a = b.say(Class::ReliableOrdered);
        run(1s);
        EXPECT_EQ(b.heard[to_b], 1);
        EXPECT_EQ(a.heard[to_a], 1);
    }

    /// Plays each recording to both ends, as from the peer and from elsewhere.
    void expect_replays_to_change_nothing(const std::vector<Recording>& recordings) {
        const auto before = std::tuple(a.heard, b.heard, a.events, b.events);
        for (const Recording& recording : recordings) {
            for (End* end : {&a, &b}) {
                const auto replies_from = [&](const Endpoint& source) {
                    return recorder.replies(recording.bytes, source, end->address, *end->session);
                };
                EXPECT_TRUE(replies_from(elsewhere).empty());
                recorder.expect_modest(recording, replies_from(end->peer));
                run(30ms);
            }
        }
        EXPECT_TRUE(std::tuple(a.heard, b.heard, a.events, b.events) == before);
    }

    const Key key = counting_key(0);
    SimNet net{1, {.delay = 5ms}};
    Recorder recorder{net, key};
    End a{net, key, {1, 1}, {2, 2}};
    End b{net, key, {2, 2}, {1, 1}};
};

TEST_F(SealedSessions, NothingOnTheWireIsReadableOrTooLong) {
    converse();
    ASSERT_GT(b.heard.size(), 20U);
    for (const char* text : {"secret", "........", "orchard"}) {
        EXPECT_FALSE(recorder.shows(text)) << text;
    }
    std::size_t longest = 0;
    for (const Recording& recording : recorder.tape) {
        longest = std::max(longest, recording.bytes.size());
    }
    EXPECT_GT(longest, 1150U);
    EXPECT_LE(longest, 1200U);
    EXPECT_EQ(a.transport.stats().too_long, 0U);
}

TEST_F(SealedSessions, AWrongKeyIsNotHeardOrAnsweredAndIsCounted) {
    a.transport.set_keys({counting_key(1)});
    a.say(Class::ReliableOrdered);
    run(5s);
    EXPECT_TRUE(b.heard.empty());
    const SecureStats stats = b.transport.stats();
    EXPECT_EQ(stats.sealed, 0U);
    EXPECT_GT(stats.unknown_key, 0U);
    EXPECT_EQ(stats.last_unknown_key, a.address);
    EXPECT_EQ(stats.unsealed + stats.invalid, 0U);

    a.transport.set_keys({key});
    run(2s);
    EXPECT_EQ(b.heard.size(), 1U);
}

TEST_F(SealedSessions, APeerWithoutAKeyIsNotHeardOrAnsweredAndIsCounted) {
    End sealed(net, key, {3, 3}, elsewhere);
    Session plain(net.endpoint(elsewhere), sealed.address, {.cluster = "orchard"});
    plain.send(Class::ReliableOrdered, bytes_of("let me in"));
    net.run_for({&plain, &*sealed.session}, 5s);
    EXPECT_TRUE(sealed.heard.empty());
    const SecureStats stats = sealed.transport.stats();
    EXPECT_EQ(stats.sealed, 0U);
    EXPECT_GT(stats.unsealed, 0U);
    EXPECT_EQ(stats.last_unsealed, elsewhere);
    EXPECT_EQ(stats.unknown_key + stats.invalid, 0U);
}

TEST_F(SealedSessions, AForgeryGetsNoReply) {
    converse();
    const std::uint64_t opened = b.transport.stats().opened;
    for (const Recording& recording : std::vector(recorder.tape)) {
        for (const Bytes& forgery : forgeries_of(recording, recorder.contents(recording))) {
            ASSERT_TRUE(recorder.replies(forgery, a.address, b.address, *b.session).empty());
        }
    }
    EXPECT_EQ(b.transport.stats().opened, opened);
    expect_service();
}

TEST_F(SealedSessions, ReplaysIntoTheSameConnectionChangeNothing) {
    net.set_default({.delay = 5ms, .jitter = 2ms});
    for (int i = 0; i < 3000; ++i) {
        a.say(static_cast<Class>(i % 3));
        run(1ms);
    }
    run(1s);
    ASSERT_EQ(b.heard.size(), 3000U);
    expect_replays_to_change_nothing(std::vector(recorder.tape));
    expect_service();
}

TEST_F(SealedSessions, ReplaysAfterARestartOfEitherSideChangeNothing) {
    std::set<std::string> kinds;
    for (End* end : {&a, &b}) {
        converse();
        end->restart();
        converse();
        const auto recordings = recorder.tape;
        recorder.tape.clear();
        for (const Recording& recording : recordings) {
            kinds.insert(recorder.kind(recording));
        }
        // What the link lost may still arrive once, late.
        for (const Recording& recording : recordings) {
            recorder.play(recording.bytes, recording.from, recording.to);
        }
        run(1s);
        expect_replays_to_change_nothing(recordings);
        expect_service();
    }
    EXPECT_EQ(kinds.size(), 6U) << "every type of packet should have been played";
    for (const End* end : {&a, &b}) {
        EXPECT_TRUE(std::ranges::all_of(end->heard, [](auto& text) { return text.second == 1; }));
    }
}

TEST_F(SealedSessions, AWholeConversationPlayedToFreshSessionsIsNotHeard) {
    converse();
    a.restart();
    b.restart();
    expect_replays_to_change_nothing(std::vector(recorder.tape));
    EXPECT_EQ(b.session->state(), SessionState::Idle);
    expect_service();
}

TEST_F(SealedSessions, ASessionThatHearsItsOwnEchoDoesNotConnectToItself) {
    net.set_link(a.address, b.address, {.delay = 1h});
    const std::string text = a.say(Class::ReliableOrdered);
    for (std::size_t next = 0; net.now() < 2s; run(1ms)) {
        for (const std::size_t end = recorder.tape.size(); next < end; ++next) {
            recorder.play(Bytes(recorder.tape[next].bytes), b.address, a.address);
        }
    }
    EXPECT_TRUE(a.heard.empty());
    EXPECT_TRUE(a.events.empty());
    EXPECT_EQ(a.session->stats().messages_delivered, 0U);

    net.reset_link(a.address, b.address);
    run(2s);
    EXPECT_EQ(b.heard[text], 1);
}

} // namespace
} // namespace taut::test
