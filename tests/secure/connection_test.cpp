// A connection's own keys, under a shared key and under identities.

#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <map>
#include <set>

#include "recorder.h"
#include "scratch_folder.h"
#include "tamperer.h"
#include "taut/session.h"
#include "wire/packet.h"

namespace taut::test {
namespace {

using namespace std::chrono_literals;
using Cause = Refusal::Cause;

struct Caller {
    std::unique_ptr<SecureTransport> sealed;
    std::optional<Tamperer> wrapper;
    std::optional<Session> session;
    std::vector<std::string> heard;

    void say(const std::string& text) {
        EXPECT_TRUE(session->send(Class::ReliableOrdered, bytes_of(text)));
    }

    bool refused(Cause cause) const {
        return std::ranges::count(sealed->take_refusals(), cause, &Refusal::cause) > 0;
    }
};

/// The parameter is whether they have identities.
class OwnKeys : public testing::TestWithParam<bool> {
protected:
    static constexpr Endpoint at_a{1, 1};
    static constexpr Endpoint at_b{2, 2};

    OwnKeys() {
        start(a);
        start(b);
    }

    void start(Caller& end, const SecureOptions& options = {}, bool wrapped = false,
               const Config& config = {}) {
        end.session.reset();
        end.sealed.reset();
        end.heard.clear();
        UdpTransport& port = net.endpoint(&end == &a ? at_a : at_b);
        end.sealed = GetParam()
                         ? std::make_unique<SecureTransport>(
                               port, authority.issue(&end == &a ? "a" : "b"), options)
                         : std::make_unique<SecureTransport>(port, std::vector{key}, options);
        UdpTransport* transport = end.sealed.get();
        if (wrapped) {
            transport = &end.wrapper.emplace(*transport);
        }
        end.session.emplace(*transport, &end == &a ? at_b : at_a, config);
        end.session->on_message(
            [&end](const Message& message) { end.heard.push_back(text_of(message.payload)); });
    }

    void run(Duration duration) { net.run_for({&*a.session, &*b.session}, duration); }

    void exchange(std::size_t count, Duration apart) {
        const std::size_t before = a.heard.size() + b.heard.size();
        for (std::size_t i = 0; i < count; ++i) {
            a.say("secret" + std::string(i * 397 % 3000, 'a'));
            b.say("secret" + std::string(i * 211 % 3000, 'b'));
            run(apart);
        }
        run(8s);
        EXPECT_EQ(a.heard.size() + b.heard.size() - before, 2 * count);
    }

    const Key key = counting_key(0);
    Authority authority = Authority::create();
    SimNet net{1, {.delay = 10ms}};
    Recorder recorder{net, key};
    Caller a;
    Caller b;
};

INSTANTIATE_TEST_SUITE_P(Under, OwnKeys, testing::Bool(),
                         [](const auto& is) { return is.param ? "Identities" : "ASharedKey"; });

TEST_P(OwnKeys, TheHandshakeTakesOneRoundTripWhateverTheMessage) {
    for (std::size_t size = 900; size < 1200; size += 23) {
        start(a);
        start(b);
        a.say(std::string(size, 'x'));
        run(31ms);
        EXPECT_EQ(b.heard.size(), 1U) << size;
        net.run_for({}, 1s);
    }
}

TEST_P(OwnKeys, SealingAddsSixteenBytesAndAWelcomeIsNoLongerThanAHello) {
    exchange(1, 1s);
    EXPECT_EQ(recorder.tape.at(0).bytes.size(), recorder.tape.at(2).bytes.size());
    const std::uint64_t before = a.session->stats().bytes_sent;
    recorder.tape.clear();
    a.say(std::string(512, 'x'));
    run(1ms);
    ASSERT_EQ(recorder.tape.size(), 1U);
    EXPECT_EQ(recorder.tape[0].bytes.size(), a.session->stats().bytes_sent - before + 16);
}

TEST_P(OwnKeys, BothMayCallAtOnceOnALinkThatLosesAndReorders) {
    net.set_default({.loss = 0.3, .delay = 20ms, .jitter = 15ms});
    for (int round = 0; round < 40; ++round) {
        start(a);
        start(b);
        exchange(3, 7ms);
    }
}

TEST_P(OwnKeys, AesIsUsedOnlyIfBothEndsOfferIt) {
    for (const int offers : {0, 1, 2, 3}) {
        start(a, {.aes = (offers & 1) != 0});
        start(b, {.aes = (offers & 2) != 0});
        exchange(3, 1ms);
        EXPECT_EQ(b.sealed->stats().connections_with_aes,
                  offers == 3 && secure::has_aes_hardware() ? 1U : 0U);
    }
}

TEST_P(OwnKeys, KeysChangeAsTimePassesAndNoNonceRepeats) {
    start(a, {}, false, {.redundancy = 1});
    net.set_default({.loss = 0.15, .delay = 20ms, .jitter = 15ms});
    exchange(150, 20s);
    EXPECT_GT(a.sealed->stats().rekeys, 20U) << "more than the 16 that an epoch's field can tell";
    EXPECT_GT(b.sealed->stats().rekeys, 20U);
    EXPECT_EQ(a.sealed->stats().connections, 1U);
    EXPECT_FALSE(recorder.shows("secret"));

    std::set<std::tuple<wire::Token, bool, std::uint64_t>> nonces;
    for (Recording recording : recorder.tape) {
        if (detail::is_sealed_packet(recording.bytes)) {
            recording.bytes[0] &= ~detail::sealed_flag;
            const wire::Header header = wire::read_packet(recording.bytes).value().header;
            EXPECT_TRUE(nonces.emplace(header.token, header.has_number(), header.number).second);
        }
    }
    EXPECT_GT(nonces.size(), 600U);
}

TEST_P(OwnKeys, AUsersTransportAroundEitherEndChangesNothing) {
    for (const int wrapped : {1, 2, 3}) {
        start(a, {}, (wrapped & 1) != 0);
        start(b, {}, (wrapped & 2) != 0);
        Caller& seen = wrapped == 2 ? b : a;
        seen.wrapper->on_send = [](const Bytes& bytes) {
            EXPECT_EQ(text_of(bytes).find("secret"), std::string::npos);
        };
        exchange(30, 1ms);
        EXPECT_EQ(seen.sealed->stats().connections, 1U);
        EXPECT_EQ(seen.sealed->stats().too_long, 0U);
    }
}

TEST_P(OwnKeys, AHelloStrippedOfItsKeyExchangeIsRefused) {
    start(a, {}, true);
    a.wrapper->on_send = [](Bytes& bytes) {
        wire::Header hello = wire::read_packet(bytes).value().header;
        hello.attachment = {};
        wire::Writer out(bytes);
        wire::write_header(out, hello);
    };
    a.say("secret");
    run(1s);
    EXPECT_EQ(b.sealed->stats().sealed, 0U);
    EXPECT_TRUE(b.refused(Cause::WeakerMode));
}

TEST_P(OwnKeys, NoByteOfAWelcomeOrOfAPacketCanBeAltered) {
    start(b, {}, true);
    std::size_t next = 0;
    std::size_t size = 0;
    b.wrapper->on_send = [&](Bytes& bytes) {
        size = bytes.size() - wire::checksum_size;
        bytes[next++ % size] ^= std::byte{4};
    };
    a.say("secret");
    run(25ms);
    // Each copy of the Hello draws a Welcome with another byte changed.
    const Bytes hello = recorder.tape.front().bytes;
    while (next < size) {
        recorder.play(hello, at_a, at_b);
        a.session->send(Class::ReliableOrdered, bytes_of("keep calling"));
        run(21ms);
    }
    EXPECT_EQ(a.sealed->stats().connections, 0U);
    EXPECT_TRUE(a.refused(Cause::Altered));

    start(a);
    start(b, {}, true);
    exchange(1, 1s);
    b.wrapper->on_send = [&](Bytes& bytes) { bytes[next++ % bytes.size()] ^= std::byte{4}; };
    const std::uint64_t opened = a.sealed->stats().opened;
    for (int i = 0; i < 200; ++i) {
        b.session->send(Class::Unreliable, bytes_of("secret"));
        run(1ms);
    }
    EXPECT_EQ(a.heard.size(), 1U);
    EXPECT_GT(a.sealed->stats().opened, opened) << "the envelopes should have opened";
}

TEST_P(OwnKeys, AFloodOfRecordedHellosIsThrottledAndKeepsNobodyOut) {
    a.say("from an earlier life");
    run(1ms);
    const Bytes hello = recorder.tape.front().bytes;
    start(a);
    a.say("secret");
    for (int i = 0; i < 100; ++i) {
        for (int copy = 0; copy < 30; ++copy) {
            recorder.play(hello, at_a, at_b);
        }
        run(1ms);
    }
    EXPECT_EQ(b.heard, std::vector<std::string>{"secret"});
    EXPECT_LT(b.sealed->stats().sealed, 15U);
    EXPECT_GT(b.sealed->stats().throttled, 2500U);
}

TEST_P(OwnKeys, OnlyOneSideOfAForkGoesOnSealing) {
    exchange(1, 1s);
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
        a.say("from the child");
        run(1s);
        _exit(b.heard.size() == 2 ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    recorder.tape.clear();
    a.say("from the parent");
    run(1s);
    ASSERT_FALSE(recorder.tape.empty());
    EXPECT_EQ(recorder.tape[0].bytes, Bytes(recorder.tape[0].bytes.size()));
    EXPECT_TRUE(a.refused(Cause::Forked));
}

TEST_P(OwnKeys, TheKeyLogOpensACapture) {
    const ScratchFolder folder;
    start(a, {.key_log = folder / "keys"});
    exchange(3, 1s);
    EXPECT_EQ(std::filesystem::status(folder / "keys").permissions(), std::filesystem::perms(0600));

    std::string readable;
    std::istringstream log(folder.read("keys"));
    for (std::string line; std::getline(log, line);) {
        std::array<std::string, 5> words;
        std::istringstream(line) >> words[0] >> words[1] >> words[2] >> words[3] >> words[4];
        if (words[0] != "TRAFFIC") {
            continue;
        }
        const secure::Aead cipher(words[3] == "aes256gcm" ? secure::Algorithm::Aes256Gcm
                                                          : secure::Algorithm::ChaCha20Poly1305,
                                  secure::array_of<secure::Secret>(from_hex(words[4])));
        for (const Recording& recording : recorder.tape) {
            const ByteSpan sealed = recording.bytes;
            if (!detail::is_sealed_packet(sealed)) {
                continue;
            }
            Bytes body(sealed.begin(), sealed.end() - detail::seal_size);
            body[0] &= ~detail::sealed_flag;
            const wire::Packet packet = wire::read_packet(body).value();
            const std::size_t header = body.size() - packet.frames.size();
            const auto epochs = std::to_integer<std::uint32_t>(sealed.last(4)[0]);
            Bytes frames(packet.frames.size());
            if (cipher.open(
                    {packet.header.number, epochs << 8 | (packet.header.has_number() ? 0 : 1)},
                    sealed.first(header), sealed.first(sealed.size() - 4).subspan(header),
                    frames)) {
                readable += text_of(frames);
            }
        }
    }
    EXPECT_NE(readable.find("secretaaa"), std::string::npos);
    EXPECT_NE(readable.find("secretbbb"), std::string::npos);
}

TEST_P(OwnKeys, AKeyLogIsMadePrivateAndSpoilsNoOtherFile) {
    const ScratchFolder folder;
    std::ofstream(folder / "mesh.key") << key.to_string();
    EXPECT_THROW(start(a, {.key_log = folder / "mesh.key"}), std::invalid_argument);
    EXPECT_EQ(folder.read("mesh.key"), key.to_string());
    start(a, {.key_log = folder / "keys"});
    std::filesystem::permissions(folder / "keys", std::filesystem::perms(0644));
    start(a, {.key_log = folder / "keys"});
    EXPECT_EQ(std::filesystem::status(folder / "keys").permissions(), std::filesystem::perms(0600));
}

TEST(AnIdentity, NeverFallsBackToEnvelopesAlone) {
    SimNet net(1, {});
    SecureTransport sealed(net.endpoint({1, 1}), Authority::create().issue("a"));
    std::array<Datagram, 1> batch{Datagram{{2, 2}, bytes_of("secret")}};
    EXPECT_THROW(sealed.send(batch), std::logic_error);
    EXPECT_THROW(sealed.recv(batch), std::logic_error);
}

TEST_P(OwnKeys, TheSameSimulationGivesOtherKeys) {
    std::set<Bytes> packets;
    for (int run = 0; run < 2; ++run) {
        SimNet same(7);
        const Recorder tape(same, key);
        SecureTransport first(same.endpoint(at_a), {key});
        SecureTransport second(same.endpoint(at_b), {key});
        Session from(first, at_b);
        Session to(second, at_a);
        from.send(Class::ReliableOrdered, bytes_of("secret"));
        same.run_for({&from, &to}, 1s);
        ASSERT_TRUE(detail::is_sealed_packet(tape.tape.at(2).bytes));
        packets.insert(tape.tape.at(2).bytes);
    }
    EXPECT_EQ(packets.size(), 2U) << "keys must not follow from the shared key and the seed";
}

TEST_P(OwnKeys, WhoeverIsPutOutLosesItsConnectionAtOnce) {
    exchange(1, 1s);
    if (GetParam()) {
        b.sealed->add_bulletins(authority.revoke("a"));
    } else {
        b.sealed->set_keys({counting_key(1)});
    }
    a.say("after");
    b.say("after");
    run(3s);
    EXPECT_EQ(a.heard.size() + b.heard.size(), 2U);
    EXPECT_TRUE(!GetParam() || b.refused(Cause::Revoked));
}

TEST_P(OwnKeys, TheSmallestDatagramsStillConnect) {
    const std::size_t least = GetParam() ? 768 : 192;
    EXPECT_THROW(start(a, {}, false, {.max_datagram = least - 1}), std::invalid_argument);
    start(a, {}, false, {.max_datagram = least});
    a.session->send(Class::ReliableOrdered, Bytes(least / 3), {.ttl = 1s, .key = UINT64_MAX});
    run(1s);
    EXPECT_EQ(b.heard.size(), 1U);
    exchange(10, 1ms);
}

TEST_P(OwnKeys, ASessionCanInsistOnItsPeersName) {
    if (!GetParam()) {
        EXPECT_THROW(start(a, {.peer_name = "b"}), std::invalid_argument);
        return;
    }
    start(b, {.peer_name = "c"});
    a.say("secret");
    run(1s);
    EXPECT_TRUE(b.heard.empty());
    EXPECT_TRUE(b.refused(Cause::WrongName));
    start(b, {.peer_name = "a"});
    run(2s);
    EXPECT_EQ(b.heard.size(), 1U);
}

} // namespace
} // namespace taut::test
