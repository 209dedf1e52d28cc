#include "taut/recorder.h"

#include "messaging/rig.h"
#include "services/reports/address_book.h"
#include "services/reports/json_line.h"

namespace taut::rig {
namespace {

constexpr std::size_t smallest = std::size_t{64} * 1024;

bool holds(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

void follow(Recorder& recorder, std::string& file) {
    const RecordingUpdate update = recorder.take_update();
    file = (update.replaces ? "" : file) + update.text;
}

TEST(Recording, HasTheReasonsForAResendAndAVerdict) {
    Cluster mesh(1, radio);
    mesh.form(2);
    mesh[1].on_message([](auto&&...) {});
    const Recorder recorder(mesh[0]);
    mesh[0].send("node-1", ordered, bytes_of("first"));
    mesh.run_for(1s);
    mesh.net.drop_if(
        [until = mesh.now() + 1ms](const DatagramId& id, ByteSpan) { return id.sent < until; });
    const MessageId id = mesh[0].send("node-1", ordered, bytes_of("second")).id;
    mesh.run_for(1s);
    mesh.crash(1);
    mesh.run_for(20s);
    const std::string text = recorder.text();
    EXPECT_TRUE(text.starts_with(
        R"({"format":"taut-recording","version":1,"node":"node-0","address":"10.0.0.1:7000"})"));
    EXPECT_TRUE(holds(text, R"("type":"timerFired","peer":"node-1","timer":"retransmit")"));
    EXPECT_TRUE(holds(text, R"("cause":"timeout")"));
    EXPECT_TRUE(holds(text, R"("messages":[)" + std::to_string(id) + R"(],"replaces":)"));
    EXPECT_TRUE(holds(text, R"("suspect","restarted":false,"reason":"probeFailed")"));
    EXPECT_TRUE(holds(text, R"("dead","restarted":false,"reason":"suspicionExpired")"));
    EXPECT_TRUE(text.ends_with("{\"atMs\":22000.000,\"type\":\"end\"}\n"));
}

/// Two runs differ in all that is the application's, but for its length.
std::string recording_with(char letter) {
    const std::string secret(12, letter);
    Cluster mesh(1, {.loss = 0.1, .delay = 15ms});
    mesh.form(2);
    const Recorder recorder(mesh[0]);
    const Listener listener(mesh, 1, secret);
    mesh[1].set_metadata(secret);
    mesh[1].on_message([](auto&&...) {});
    mesh[1].serve(secret, [](auto&&, ByteSpan text, const Responder& to) { to.reply(text); });
    mesh.run_for(2s);
    std::string reply;
    mesh[0].send("node-1", ordered, bytes_of(secret), {.key = static_cast<std::uint64_t>(letter)});
    mesh[0].publish(secret, ordered, bytes_of(secret));
    mesh[0].request("node-1", secret, bytes_of(secret), 2s,
                    [&](const Reply& answer) { reply = text_of(answer.payload); });
    mesh.run_for(2s);
    EXPECT_EQ(listener.texts, Texts{secret});
    EXPECT_EQ(reply, secret);
    return recorder.text();
}

TEST(Recording, DoesNotDependOnPayloadsTopicsMetadataOrKeys) {
    EXPECT_EQ(recording_with('q'), recording_with('z'));
}

TEST(Recording, StaysWithinItsSizeAndKeepsAnOldVerdict) {
    Cluster mesh(1, {.loss = 0.05, .delay = 5ms});
    mesh.form(3);
    mesh[1].on_message([](auto&&...) {});
    Recorder recorder(mesh[0], {.max_bytes = smallest});
    mesh.crash(2);
    mesh.run_for(20s);
    std::string file;
    for (int i = 0; i < 600; ++i) {
        mesh[0].send("node-1", ordered, bytes_of("pose"));
        mesh.run_for(20ms);
        follow(recorder, file);
        ASSERT_LE(file.size(), smallest);
    }
    recorder.stop();
    mesh.run_for(1s);
    follow(recorder, file);
    follow(recorder, file);
    EXPECT_EQ(file, recorder.text());
    EXPECT_GT(file.size(), smallest / 3);
    EXPECT_TRUE(holds(file, R"("verdictsOmitted":false,"wholeAfterMs":)"));
    EXPECT_TRUE(holds(file, R"("about":"node-2","address":"10.0.0.3:7000","state":"dead")"));
    EXPECT_FALSE(holds(file, R"("messages":[1])"));
}

TEST(Recording, SaysWhenEvenVerdictsWereDropped) {
    Cluster mesh(1, radio);
    mesh.form(2);
    const Recorder recorder(mesh[0], {.max_bytes = smallest});
    for (int i = 0; i < 400; ++i) {
        mesh[1].set_metadata(std::to_string(i));
        mesh.run_for(500ms);
    }
    EXPECT_LE(recorder.text().size(), smallest);
    EXPECT_TRUE(holds(recorder.text(), R"("verdictsOmitted":true)"));
}

TEST(Recording, RefusesASizeThatThePageWouldNotOpen) {
    Cluster mesh(1, radio);
    mesh.form(1);
    EXPECT_THROW(Recorder(mesh[0], {.max_bytes = smallest - 1}), std::invalid_argument);
    EXPECT_THROW(Recorder(mesh[0], {.max_bytes = 1024 * smallest + 1}), std::invalid_argument);
}

TEST(Recording, NamesAMemberAtEachOfItsAddresses) {
    const Endpoint own(1, 1);
    const Endpoint outside(2, 2);
    const Endpoint later_outside(2, 3);
    detail::AddressBook book;
    book.update("a", Member{.endpoint = own, .life = 7});
    book.note_source(7, outside);
    book.note_source(8, later_outside);
    EXPECT_EQ(book.name_at(outside), "a");
    EXPECT_EQ(book.name_at(later_outside), "0.0.0.2:3");
    book.note_source(7, later_outside);
    EXPECT_EQ(book.name_at(outside), "0.0.0.2:2");

    book.update("b", Member{.endpoint = own, .life = 9});
    book.update("a", Member{.endpoint = own, .state = MemberState::Dead, .life = 7});
    EXPECT_EQ(book.name_at(own), "b");
    EXPECT_EQ(book.name_at(own, 7), "a");
    book.update("a", std::nullopt);
    EXPECT_EQ(book.name_at(own, 7), "b");
    EXPECT_EQ(book.name_at(later_outside), "0.0.0.2:3");
}

TEST(Recording, WritesAnyNameAsAscii) {
    EXPECT_EQ(detail::JsonLine().text("n", "a\"\\\n\x1b\xc3\xa9\xf0\x9f\xa4\x96\xff").line(),
              "{\"n\":\"a\\u0022\\u005c\\u000a\\u001b\\u00e9\\ud83e\\udd16\\ufffd\"}\n");
}

} // namespace
} // namespace taut::rig
