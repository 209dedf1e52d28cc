#include <array>
#include <cerrno>

#include "handles.h"

namespace taut::c_test {
namespace {

TEST(COptions, ABadOneIsRefusedWithItsCause) {
    const Options options =
        options_of({{"priorities", "0, 3,7"}, {"peer_timeout", "2.5"}, {"congestion", "fixed"}});
    for (const auto& [name, value, message] : std::vector<std::array<const char*, 3>>{
             {"colour", "red", "there is no option 'colour'"},
             {"redundancy", "17", "redundancy must be a number from 0 to 16"},
             {"redundancy", "1x", "redundancy must be a number from 0 to 16"},
             {"probe_attempts", "1.5", "probe_attempts must be a whole number from 1 to 16"},
             {"rto_floor", "61", "rto_floor must be a number from 0 to 60 seconds"},
             {"relay", "1", "relay must be true or false"},
             {"congestion", "", "congestion must be adaptive or fixed"},
             {"name", nullptr, "value is NULL"}}) {
        EXPECT_EQ(taut_options_set(options.get(), name, value), TAUT_INVALID_ARGUMENT);
        EXPECT_STREQ(taut_last_error(), message);
    }
    EXPECT_EQ(taut_options_set(options.get(), "key_file", "/no/such/file"), TAUT_SYSTEM_ERROR);
    EXPECT_EQ(errno, ENOENT);
}

TEST(COptions, OpeningFailsWithoutANameOrOnATakenPort) {
    const Node first = open_node({{"name", "a"}});
    taut_node* node = first.get();
    EXPECT_EQ(taut_node_open(options_of({}).get(), &node), TAUT_INVALID_ARGUMENT);
    EXPECT_STREQ(taut_last_error(), "name is required, unless there is an identity_file");
    EXPECT_EQ(node, nullptr);
    const Options taken = options_of({{"name", "b"}, {"bind", taut_node_address(first.get())}});
    EXPECT_EQ(taut_node_open(taken.get(), &node), TAUT_SYSTEM_ERROR);
    EXPECT_EQ(taut_node_step(nullptr), TAUT_INVALID_ARGUMENT);
    EXPECT_EQ(taut_node_set_keys(first.get(), "x"), TAUT_INVALID_ARGUMENT);
}

TEST(CSession, SendsSealedAndCloses) {
    std::array<char, TAUT_KEY_TEXT_SIZE> key{};
    ASSERT_EQ(taut_key_generate(key.data()), TAUT_OK);
    Node placeholder = open_node({{"name", "port"}});
    const std::string address = taut_node_address(placeholder.get());
    const Session a = open_session({{"peer", address}, {"keys", key.data()}});
    placeholder.reset();
    const Session b = open_session(
        {{"bind", address}, {"peer", taut_session_address(a.get())}, {"keys", key.data()}});
    EXPECT_EQ(taut_session_timeout_ms(a.get()), -1);

    Texts texts;
    std::uint64_t delivered = 0;
    taut_session_on_message(b.get(), note_text, &texts);
    taut_session_on_outcome(
        a.get(),
        [](void* out, std::uint64_t id, taut_outcome outcome) {
            *static_cast<std::uint64_t*>(out) = outcome == TAUT_DELIVERED ? id : 0;
        },
        &delivered);
    std::uint64_t id = 0;
    const taut_send_options keyed{.has_key = true, .key = 1};
    ASSERT_EQ(taut_session_send(a.get(), TAUT_RELIABLE_ORDERED, "old", 3, &keyed, nullptr),
              TAUT_OK);
    ASSERT_EQ(taut_session_send(a.get(), TAUT_RELIABLE_ORDERED, "new", 3, &keyed, &id), TAUT_OK);
    EXPECT_EQ(taut_session_timeout_ms(a.get()), 0);
    taut_session_close(a.get());
    EXPECT_EQ(taut_session_send(a.get(), TAUT_UNRELIABLE, "", 0, nullptr, nullptr), TAUT_CLOSED);
    EXPECT_TRUE(repeat_until(
        [&] {
            taut_session_run_once(a.get(), millisecond);
            taut_session_run_once(b.get(), millisecond);
        },
        [&] { return taut_session_is_closed(a.get()); }));
    EXPECT_EQ(texts, Texts{"new"});
    EXPECT_EQ(delivered, id);
}

struct CNode : testing::Test {
    void SetUp() override {
        bool joined = false;
        taut_node_on_join(
            b.get(), [](void* out, bool ok) { *static_cast<bool*>(out) = ok; }, &joined);
        ASSERT_TRUE(run_until([&] { return joined; }));
        taut_node_on_join(b.get(), nullptr, nullptr);
    }

    bool run_until(const std::function<bool()>& done) const {
        return repeat_until(
            [this] {
                taut_node_run_once(a.get(), millisecond);
                taut_node_run_once(b.get(), millisecond);
            },
            done);
    }

    Node a = open_node(
        {{"name", "a"}, {"metadata", "arm"}, {"send_buffer", "100"}, {"preset", "patient"}});
    Node b =
        open_node({{"name", "b"}, {"join", taut_node_address(a.get())}, {"preset", "patient"}});
    Texts texts;
};

TEST_F(CNode, ListsMembersSendsAndLeaves) {
    taut_node_members(
        b.get(),
        [](void* out, const taut_member* member) {
            static_cast<Texts*>(out)->push_back(std::string(member->name) + ":" + member->metadata);
        },
        &texts);
    taut_node_on_message(a.get(), note_text, &texts);
    EXPECT_EQ(taut_node_send(b.get(), "c", TAUT_UNRELIABLE, "", 0, nullptr, nullptr),
              TAUT_UNKNOWN_MEMBER);
    EXPECT_EQ(taut_node_send(b.get(), "a", TAUT_RELIABLE_ORDERED, "hi", 2, nullptr, nullptr),
              TAUT_OK);
    taut_stats stats{};
    EXPECT_EQ(taut_node_stats(b.get(), "a", &stats), TAUT_OK);
    EXPECT_EQ(stats.messages_sent, 1U);
    std::string metrics;
    taut_node_metrics(b.get(), append_text, &metrics);
    EXPECT_NE(metrics.find("taut_member_up{node=\"b\",member=\"a\"} 1"), std::string::npos);
    taut_node_leave(b.get());
    EXPECT_TRUE(run_until([&] { return taut_node_get_state(b.get()) == TAUT_NODE_LEFT; }));
    EXPECT_EQ(texts, (Texts{"a:arm", "b:", "hi"}));
}

TEST_F(CNode, PublishesAndNamesWhoRefused) {
    taut_subscription* subscription = nullptr;
    EXPECT_EQ(taut_node_subscribe(b.get(), "a*", note_text, &texts, &subscription),
              TAUT_INVALID_ARGUMENT);
    ASSERT_EQ(taut_node_subscribe(b.get(), "*", note_text, &texts, &subscription), TAUT_OK);
    ASSERT_TRUE(run_until([&] {
        std::size_t count = 0;
        return taut_node_count_subscribers(a.get(), "t", &count) == TAUT_OK && count == 1;
    }));
    taut_published result{};
    EXPECT_EQ(taut_node_publish(a.get(), "t", TAUT_RELIABLE_ORDERED, "1", 1, nullptr, &result),
              TAUT_OK);
    EXPECT_EQ(result.accepted, 1U);
    const std::string much(20'000, '2');
    EXPECT_EQ(taut_node_publish(a.get(), "t", TAUT_RELIABLE_ORDERED, much.data(), much.size(),
                                nullptr, &result),
              TAUT_WOULD_BLOCK);
    EXPECT_STREQ(taut_last_error(), "b: the buffer is full");
    EXPECT_TRUE(run_until([&] { return texts == Texts{"1"}; }));
    b.reset();
    taut_subscription_free(subscription);
}

TEST_F(CNode, AnswersLaterOrAfterTheNodeHasGone) {
    std::vector<taut_responder*> held;
    taut_node_serve(
        a.get(), "s",
        [](void* out, const char*, const void*, std::size_t, taut_responder* responder) {
            static_cast<decltype(held)*>(out)->push_back(responder);
        },
        &held);
    const taut_reply_fn note = [](void* out, const taut_reply* reply) {
        static_cast<Texts*>(out)->push_back(std::to_string(reply->status) + reply->error);
    };
    std::uint64_t id = 0;
    for (std::size_t i = 1; i <= 3; ++i) {
        taut_node_request(b.get(), "a", "s", nullptr, 0, 60'000 * millisecond, 0, note, &texts,
                          &id);
        ASSERT_TRUE(run_until([&] { return held.size() == i; }));
    }
    EXPECT_EQ(taut_responder_fail(held[0], "jammed"), TAUT_OK);
    ASSERT_TRUE(run_until([&] { return texts.size() == 1; }));
    EXPECT_EQ(taut_responder_decline(held[1], "busy"), TAUT_OK);
    ASSERT_TRUE(run_until([&] { return texts.size() == 2; }));
    EXPECT_EQ(taut_node_cancel(b.get(), id), TAUT_OK);
    EXPECT_TRUE(run_until([&] { return taut_responder_is_cancelled(held[2]); }));
    EXPECT_EQ(texts, (Texts{"1jammed", "3busy", "4the request was cancelled"}));
    a.reset();
    EXPECT_EQ(taut_responder_reply(held[2], "", 0), TAUT_CLOSED);
}

TEST_F(CNode, RecordsWithoutPayloads) {
    std::string recording;
    EXPECT_EQ(taut_node_recording(b.get(), append_text, &recording), TAUT_INVALID_ARGUMENT);
    EXPECT_EQ(taut_node_record(b.get(), 1), TAUT_INVALID_ARGUMENT);
    ASSERT_EQ(taut_node_record(b.get(), 0), TAUT_OK);
    taut_node_on_message(a.get(), note_text, &texts);
    taut_node_send(b.get(), "a", TAUT_RELIABLE_ORDERED, "hush", 4, nullptr, nullptr);
    ASSERT_TRUE(run_until([&] { return !texts.empty(); }));
    EXPECT_EQ(taut_node_recording(b.get(), append_text, &recording), TAUT_OK);
    EXPECT_NE(recording.find("taut-recording"), std::string::npos);
    EXPECT_EQ(recording.find("hush"), std::string::npos);
}

TEST_F(CNode, ABadArgumentIsRefusedWithItsCause) {
    const auto expect = [](taut_status status, const char* cause) {
        EXPECT_EQ(status, TAUT_INVALID_ARGUMENT) << cause;
        EXPECT_STREQ(taut_last_error(), cause);
    };
    taut_node* const node = a.get();
    const taut_class cls = TAUT_RELIABLE_ORDERED;
    const char* const bad_options = "a bad class, channel, ttl or topic";
    const taut_send_options far_channel{.channel = 16};
    const taut_send_options past{.ttl_ns = -1};
    taut_session* session = nullptr;
    expect(taut_node_publish(nullptr, "t", cls, "", 0, nullptr, nullptr), "node is NULL");
    expect(taut_node_publish(node, nullptr, cls, "", 0, nullptr, nullptr), "topic is NULL");
    expect(taut_node_publish(node, "t", cls, nullptr, 1, nullptr, nullptr), "data is NULL");
    expect(taut_node_publish(node, "t/*", cls, "", 0, nullptr, nullptr), bad_options);
    expect(taut_node_publish(node, "t", cls, "", 0, &far_channel, nullptr), bad_options);
    expect(taut_node_send(node, "b", cls, "", 0, &past, nullptr), bad_options);
    expect(taut_node_send(node, "b", static_cast<taut_class>(3), "", 0, nullptr, nullptr),
           bad_options);
    expect(taut_node_send(node, nullptr, cls, "", 0, nullptr, nullptr), "member is NULL");
    expect(taut_node_subscribe(node, "t", note_text, nullptr, nullptr), "subscription is NULL");
    expect(taut_node_request(node, "b", nullptr, "", 0, 1, 0, nullptr, nullptr, nullptr),
           "name is NULL");
    expect(taut_node_serve(node, nullptr, nullptr, nullptr), "name is NULL");
    expect(taut_node_members(node, nullptr, nullptr), "visit is NULL");
    expect(taut_node_stats(node, "b", nullptr), "stats is NULL");
    expect(taut_node_metrics(node, nullptr, nullptr), "take is NULL");
    expect(taut_responder_reply(nullptr, "", 0), "responder is NULL");
    expect(taut_key_generate(nullptr), "text is NULL");
    expect(taut_session_open(nullptr, &session), "options is NULL");
    expect(taut_session_open(options_of({}).get(), &session),
           "peer is required, such as 127.0.0.1:7001");
    EXPECT_EQ(taut_node_publish(node, "t", cls, "", SIZE_MAX / 2, nullptr, nullptr),
              TAUT_TOO_LARGE);
    EXPECT_EQ(taut_node_fd(nullptr), -1);
    taut_node_free(nullptr);
    taut_subscription_free(nullptr);
}

} // namespace
} // namespace taut::c_test
