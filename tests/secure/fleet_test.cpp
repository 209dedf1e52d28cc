// Nodes with identities: who gets in, and who is put out.

#include "fleet.h"

namespace taut::test {
namespace {

using namespace std::chrono_literals;
using testing::IsSubstring;
using Cause = Refusal::Cause;

TEST_F(Fleet, MembersJoinTalkRestartAndLeaveWithNothingRefused) {
    EXPECT_TRUE(reaches("b", "c"));
    host("b").node->set_metadata("moved");
    start("spare", authority.issue("d"));
    host("c").stop();
    start("elsewhere", authority.issue("c"));
    run(2s);
    EXPECT_EQ(host("spare").node->member("b").value().metadata, "moved");
    EXPECT_EQ(host("b").node->member("c").value().endpoint, host("elsewhere").address);
    EXPECT_TRUE(reaches("b", "elsewhere"));
    host("spare").node->leave();
    run(2s);
    for (const char* name : {"a", "b", "elsewhere"}) {
        EXPECT_EQ(host(name).node->member("d").value().state, MemberState::Left);
        for (const Refusal& refusal : host(name).sealed->take_refusals()) {
            ADD_FAILURE() << refusal.text;
        }
    }
    EXPECT_FALSE(recorder.shows("secret") || recorder.shows("seventeen"));
}

TEST_F(Fleet, TheLongestRecordsJoinAndRestartOnTheSmallestPath) {
    metadata = std::string(max_metadata_size, 'm');
    Authority next = authority.replace();
    recorder.tape.clear();
    for (int life = 0; life < 2; ++life) {
        start("x", next.issue(std::string(max_name_size, 'x')));
        start("y", next.issue(std::string(max_name_size, 'y')), false, "x");
        run(3s);
        EXPECT_EQ(host("b").node->member(std::string(max_name_size, 'y')).value().life,
                  host("y").node->self().life);
    }
    EXPECT_TRUE(reaches("x", "y"));
}

TEST_F(Fleet, ANodeMustHaveItsIdentitysName) {
    SecureTransport sealed(net.endpoint(host("d").address), authority.issue("d"));
    EXPECT_THROW(Node(sealed, {.name = "a"}), std::invalid_argument);
}

TEST_F(Fleet, TwoLiveHoldersOfOneNameSettleIt) {
    Robot& twin = start("twin", authority.issue("c"));
    run(3s);
    EXPECT_EQ(twin.node->state(), NodeState::NameTaken);
    EXPECT_TRUE(reaches("b", "c"));
}

TEST_F(Fleet, AnotherAuthorityASharedKeyAndPlaintextAreRefusedEachForItsCause) {
    start("d", Authority::create().issue("d"));
    SecureTransport keyed(net.endpoint(host("e").address), {counting_key(0)});
    Node with_key(keyed, {.name = "e"});
    Node plain(net.endpoint(host("f").address), {.name = "f"});
    with_key.join({host("a").address});
    plain.join({host("a").address});
    run(3s, {&with_key, &plain});
    EXPECT_EQ(host("a").node->members().size(), 3U);
    std::map<Cause, Endpoint> sources;
    for (const Refusal& refusal : host("a").sealed->take_refusals()) {
        sources[refusal.cause] = refusal.source.value();
    }
    EXPECT_EQ(sources, (std::map<Cause, Endpoint>{{Cause::OtherAuthority, host("d").address},
                                                  {Cause::WeakerMode, host("e").address},
                                                  {Cause::Unsealed, host("f").address}}));
}

TEST_F(Fleet, ReplaysChangeNothingAndAreReported) {
    EXPECT_TRUE(reaches("b", "a"));
    host("a").changes.clear();
    for (const Recording& recording : std::vector(recorder.tape)) {
        recorder.play(recording.bytes, recording.from, recording.to);
        run(1ms);
    }
    run(5s);
    EXPECT_EQ(host("a").heard.size(), 1U);
    EXPECT_TRUE(host("a").changes.empty());
    EXPECT_PRED_FORMAT2(IsSubstring, "replayed", host("a").refusals(Cause::Replayed));
}

TEST_F(Fleet, ARelayCanNeitherReadNorAlter) {
    Robot& relay = start("b", authority.issue("b"), true);
    run(3s);
    cut("a", "c");
    bool alters = false;
    std::size_t carried = 0;
    relay.wrapper->on_send = [&](Bytes& bytes) {
        if (wire::type_of(wire::first_of(bytes)) == wire::PacketType::Relayed) {
            EXPECT_EQ(text_of(bytes).find("secret"), std::string::npos);
            EXPECT_EQ(text_of(bytes).find("seventeen"), std::string::npos);
            const std::size_t inside = bytes.size() - 27 - wire::checksum_size;
            bytes[27 + ++carried % inside] ^= alters ? std::byte{1} : std::byte{0};
        }
    };
    host("a").node->set_metadata("seventeen again");
    EXPECT_TRUE(reaches("a", "c"));
    EXPECT_TRUE(host("a").node->send("c", Class::ReliableOrdered, Bytes(20'000)));
    run(3s);
    ASSERT_EQ(host("c").heard.size(), 2U);
    ASSERT_GT(carried, 20U);

    alters = true;
    for (int i = 0; i < 200; ++i) {
        host("a").node->send("c", Class::Unreliable, bytes_of("secret"));
        run(2ms);
    }
    EXPECT_EQ(host("c").heard.size(), 2U);
    EXPECT_PRED_FORMAT2(IsSubstring, "altered", host("c").refusals(Cause::Altered));
}

TEST_F(Fleet, ARevocationSpreadsClosesConnectionsAndKeepsTheMemberOut) {
    const Identity stolen = authority.issue("c");
    EXPECT_TRUE(reaches("c", "b"));
    EXPECT_EQ(host("a").sealed->add_bulletins(authority.revoke("c")), 1U);
    run(600ms);
    EXPECT_FALSE(host("a").node->member("c") || host("b").node->member("c"));
    EXPECT_EQ(host("b").changes.back().change, MemberChange::Left);
    EXPECT_EQ(host("b").node->stats().connections, host("a").node->stats().connections);
    EXPECT_FALSE(reaches("c", "b"));

    start("c", stolen, false, "b");
    run(20s);
    EXPECT_FALSE(host("a").node->member("c") || host("b").node->member("c"));
    EXPECT_PRED_FORMAT2(IsSubstring, "\"c\" is revoked", host("b").refusals(Cause::Revoked));

    start("c", authority.issue("c"));
    run(3s);
    EXPECT_TRUE(reaches("c", "b")) << "the name can be issued again";
}

TEST_F(Fleet, ARevocationSurvivesARestartAndATornFile) {
    const Identity stolen = authority.issue("c");
    authority.issue("d").save(folder / "d.id");
    std::ofstream(folder / "d.id.bulletins") << "taut-bulletin-1:0123";
    start("d", read_identity_file(folder / "d.id"));
    EXPECT_PRED_FORMAT2(IsSubstring, "line 1", host("d").refusals(Cause::Storage));
    host("a").sealed->add_bulletins(authority.revoke("c"));
    run(3s);
    for (auto& [name, robot] : hosts) {
        robot.stop();
    }
    start("d", read_identity_file(folder / "d.id"), false, "d");
    start("c", stolen, false, "d");
    run(5s);
    EXPECT_FALSE(host("d").node->member("c"));
    EXPECT_PRED_FORMAT2(IsSubstring, "revoked", host("d").refusals(Cause::Revoked));
}

TEST_F(Fleet, ManyRevocationsReachAMemberThatWasAwayOverALossyLink) {
    cut("b", "a");
    cut("b", "c");
    run(30s);
    std::string bulletins = authority.revoke("c");
    for (std::size_t i = 0; i < 60; ++i) {
        bulletins += authority.revoke_for_good(std::to_string(i) + std::string(2 * i, 'r'));
    }
    host("a").sealed->add_bulletins(bulletins);
    cut("b", "c", 0);
    run(5s);
    ASSERT_TRUE(host("b").holds_live("c")) << "nobody has told it yet";
    cut("b", "a", 0.1);
    run(30s);
    EXPECT_EQ(host("b").sealed->stats().bulletins, 61U);
    EXPECT_FALSE(host("b").node->member("c"));

    cut("b", "a", 0);
    const std::uint64_t before = host("a").node->stats().gossip_sent;
    run(10s);
    EXPECT_LT(host("a").node->stats().gossip_sent - before, 80U) << "the exchange should end";
}

TEST_F(Fleet, TheAuthorityIsReplacedOneMemberAtATime) {
    const Identity old = authority.issue("away");
    const Identity older = authority.issue("late");
    Authority next = authority.replace();
    EXPECT_THROW(authority.issue("x"), std::invalid_argument);
    for (const char* name : {"c", "b", "a"}) {
        start(name, next.issue(name), false, name == std::string("a") ? "b" : "a");
        run(2s);
        EXPECT_TRUE(reaches("a", "b") && reaches("b", "c") && reaches("c", "a")) << name;
    }
    start("away", old);
    run(2s);
    EXPECT_TRUE(reaches("away", "c")) << "it has never heard of the new authority";
    host("a").sealed->add_bulletins(next.revoke("away"));
    start("late", older);
    run(2s);
    EXPECT_FALSE(host("c").holds_live("away"));
    EXPECT_TRUE(host("c").holds_live("late"));

    host("b").sealed->add_bulletins(next.retire_predecessors());
    run(2s);
    EXPECT_EQ(host("c").node->members().size(), 3U);
    host("away").stop();
    run(11s);
    start("late", older);
    run(2s);
    EXPECT_PRED_FORMAT2(IsSubstring, "retired", host("a").refusals(Cause::Revoked));
    EXPECT_TRUE(reaches("a", "c"));
}

TEST_F(Fleet, ABulletinOfAnotherFleetIsRefusedWithThoseBesideIt) {
    const std::string mixed = authority.revoke("b") + Authority::create().revoke_for_good("c");
    EXPECT_THROW(host("a").sealed->add_bulletins(mixed), std::invalid_argument);
    EXPECT_EQ(host("a").sealed->stats().bulletins, 0U);
}

TEST_F(Fleet, TheLongestNamesConnectOverTheSmallestPath) {
    const std::string far(max_name_size, 'f');
    const std::string near(max_name_size, 'n');
    for (const std::string& from : {far, near}) {
        net.set_link(host(from).address, host(from == far ? near : far).address,
                     {.delay = 2ms, .mtu = 528});
    }
    start(far, authority.issue(far));
    start(near, authority.issue(near));
    run(3s);
    EXPECT_TRUE(reaches(far, near));
    EXPECT_TRUE(reaches(near, far));
}

} // namespace
} // namespace taut::test
