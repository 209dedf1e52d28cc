// A member with a good identity of its own, which says what it likes.

#include "fleet.h"
#include "secure/guard.h"
#include "swim/proofs.h"
#include "wire/gossip_packet.h"

namespace taut::test {
namespace {

using namespace std::chrono_literals;
using membership::GossipHeader;
using membership::Record;
using membership::record_of;
using testing::IsSubstring;

class Liar : public Fleet {
protected:
    /// A member's own word for itself, signed with the liar's identity.
    Member signed_by_liar(Member member) {
        member.proof = membership::prove(*guard.notary(), member);
        return member;
    }

    /// Introduces itself to "a" with these records, the first of which should be its own.
    void introduce(const std::vector<Record>& records) {
        const std::uint64_t from = records.front().life;
        send({.kind = GossipKind::Ping, .from = from, .stamp = ++stamp}, {});
        run(10ms);
        std::array<Datagram, 1> reply;
        while (port.recv(reply) > 0) {
            Bytes room(reply[0].bytes.size());
            const auto body = checksum.verify(guard.open_envelope(reply[0].bytes, room));
            membership::GossipPacket packet;
            if (read_gossip(guard.notary()->preview(body.value()), packet) &&
                packet.header.kind == GossipKind::Challenge) {
                send({.kind = GossipKind::Introduce,
                      .to = packet.header.from,
                      .from = from,
                      .stamp = ++stamp,
                      .cookie = packet.header.cookie},
                     records);
            }
        }
        run(20ms);
    }

    void send(const GossipHeader& header, const std::vector<Record>& records) {
        Bytes body(1200);
        wire::Writer out(body);
        write_header(out, header);
        for (const Record& record : records) {
            write_record(out, record);
        }
        body.resize(guard.notary()->sign(body, out.size()) + wire::checksum_size);
        checksum.fill(body);
        Bytes envelope(body.size() + secure::overhead);
        guard.begin_run(net.now());
        guard.seal_envelope(body, envelope);
        port.send(std::array{Datagram{host("a").address, envelope}});
    }

    void tell(const Member& claim) { introduce({record_of(self), record_of(claim)}); }

    void expect_b_untouched() {
        run(5s);
        for (const char* name : {"a", "c"}) {
            for (const Member& change : host(name).changes) {
                EXPECT_TRUE(change.name != "b" || change.change == MemberChange::Joined);
            }
        }
        EXPECT_EQ(host("b").node->state(), NodeState::Running);
        EXPECT_TRUE(reaches("a", "b"));
    }

    secure::IdentityFile file =
        secure::IdentityFile::parse(authority.issue("liar").to_string(), "");
    secure::LifeGuard guard{
        std::make_shared<secure::Vault>(
            secure::Keyring(std::array{Key(file.fleet_key)}, secure::fleet_marker), file,
            SecureOptions{}),
        "", 1};
    UdpTransport& port = net.endpoint(host("liar").address);
    Member self =
        signed_by_liar({.name = "liar", .endpoint = port.local_endpoint(), .life = guard.life()});
    wire::Checksum checksum{""};
    membership::Stamp stamp = 0;
};

TEST_F(Liar, IsBelievedAboutItselfAndMayAccuse) {
    Member accused = host("b").node->self();
    accused.state = MemberState::Suspect;
    tell(accused);
    EXPECT_TRUE(host("a").holds_live("liar"));
    EXPECT_EQ(std::ranges::count(host("a").changes, MemberChange::Suspected, &Member::change), 1);
    run(1s);
    EXPECT_EQ(host("a").node->member("b").value().state, MemberState::Alive);
}

TEST_F(Liar, CannotTakeTheNameOfAMemberThatIsDown) {
    host("b").stop();
    run(10s);
    Member claim = self;
    claim.name = "b";
    claim.incarnation = 9;
    const Member signed_claim = signed_by_liar(claim);
    introduce({record_of(signed_claim)});
    tell(signed_claim);
    EXPECT_FALSE(host("a").holds_live("b"));
    EXPECT_PRED_FORMAT2(IsSubstring, "\"b\"", host("a").refusals(Refusal::Cause::WrongName));
    start("b", authority.issue("b"));
    run(2s);
    EXPECT_TRUE(reaches("a", "b"));
}

TEST_F(Liar, CannotSpeakForAnother) {
    const std::vector<std::function<void(Member&)>> lies{
        [](Member& b) { b.state = MemberState::Left; },
        [](Member& b) { ++b.incarnation, b.metadata = "lies"; },
        [&](Member& b) { ++b.incarnation, b.endpoint = self.endpoint; },
        [](Member& b) { b.incarnation += 1U << 30, b.state = MemberState::Suspect; },
        [](Member& b) { ++b.incarnation, b.life += 2; },
        [](Member& b) { b.state = MemberState::Left, b.proof.clear(); }};
    for (const auto& lie : lies) {
        Member claim = host("b").node->self();
        lie(claim);
        const std::uint64_t before = host("a").sealed->stats().distrusted;
        tell(claim);
        tell(signed_by_liar(claim));
        EXPECT_EQ(host("a").sealed->stats().distrusted, before + 2);
    }
    EXPECT_PRED_FORMAT2(IsSubstring, "not signed by \"b\"",
                        host("a").refusals(Refusal::Cause::WrongName));
    expect_b_untouched();
}

TEST_F(Liar, CannotChangeWhatItPassesOnOfAMemberThatIsNew) {
    Member genuine = start("d", authority.issue("d"), false, "d").node->self();
    Member claim = genuine;
    claim.metadata = "lies";
    tell(claim);
    EXPECT_FALSE(host("a").node->member("d"));
    genuine.endpoint = self.endpoint;
    tell(genuine);
    EXPECT_EQ(host("a").node->member("d").value().endpoint, host("d").address);
}

TEST_F(Liar, CannotSendAPacketAsAnother) {
    const Member b = host("b").node->self();
    send({.kind = GossipKind::News,
          .to = host("a").node->self().life,
          .from = b.life,
          .stamp = 1'000'000'000'000},
         {record_of(self)});
    run(20ms);
    EXPECT_FALSE(host("a").node->member("liar"));
    EXPECT_PRED_FORMAT2(IsSubstring, "name of \"b\"", host("a").refusals(Refusal::Cause::Altered));
    expect_b_untouched();
}

TEST_F(Liar, CannotBringBackAnEarlierLife) {
    for (int i = 0; i < 9; ++i) {
        host("b").node->set_metadata(std::to_string(i));
    }
    const Member earlier = host("b").node->self();
    for (const char* name : {"a", "b", "c"}) {
        host(name).stop();
        host(name).changes.clear();
    }
    for (const char* name : {"a", "b", "c"}) {
        start(name, authority.issue(name));
    }
    run(2s);
    ASSERT_GT(earlier.incarnation, host("b").node->self().incarnation);
    tell(earlier);
    expect_b_untouched();
}

} // namespace
} // namespace taut::test
