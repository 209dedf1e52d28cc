#include "taut/recorder.h"

#include "messaging/rig.h"

namespace taut::rig {
namespace {

TEST(Recording, ExplainsAResendAndAVerdictAndHoldsNoPayload) {
    Cluster mesh(1, radio);
    mesh.form(2);
    const Listener listener(mesh, 1, "*");
    const Recorder recorder(mesh[0]);
    mesh.run_for(1s);
    mesh[0].publish("hidden", ordered, bytes_of("secret 1"));
    mesh.run_for(1s);
    mesh.net.drop_if(
        [until = mesh.now() + 1ms](const DatagramId& id, ByteSpan) { return id.sent < until; });
    mesh[0].publish("hidden", ordered, bytes_of("secret 2"));
    mesh.run_for(1s);
    mesh.crash(1);
    mesh.run_for(20s);
    const std::string trace = recorder.trace();
    for (const char* const part :
         {R"({"name":"node-1","address":"10.0.0.2:7000"})", R"("fate":"lost")", ", resending ",
          "passed with no ack from node-1", "node-1 is suspect: a probe went unanswered",
          "node-1 is dead: "}) {
        EXPECT_NE(trace.find(part), std::string::npos) << part << trace;
    }
    EXPECT_EQ(trace.find("secret"), std::string::npos);
    EXPECT_EQ(trace.find("hidden"), std::string::npos);
}

TEST(Recording, KeepsOnlyTheLatestEvents) {
    Cluster mesh(1, {.loss = 0.1, .delay = 15ms});
    mesh.form(2);
    EXPECT_THROW(Recorder(mesh[0], 0), std::invalid_argument);
    const Recorder recorder(mesh[0], 10);
    mesh[1].on_message([](auto&&...) {});
    mesh[0].send("node-1", ordered, test::Bytes(200'000));
    mesh.run_for(5s);
    const std::string trace = recorder.trace();
    EXPECT_EQ(std::ranges::count(trace, '\n'), 12);
    EXPECT_EQ(trace.find(R"("eventsOmitted":0)"), std::string::npos);
}

} // namespace
} // namespace taut::rig
