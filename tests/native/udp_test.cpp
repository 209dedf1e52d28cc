#include "taut/session.h"
#include "taut/udp.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <set>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include "descriptor.h"
#include "linux/udp_offload.h"
#include "native/network.h"
#include "support/bytes.h"

namespace taut::test {
namespace {

using Payloads = std::vector<std::string>;

Payloads numbered(const std::vector<std::size_t>& sizes) {
    Payloads payloads;
    for (const std::size_t size : sizes) {
        payloads.push_back(std::to_string(payloads.size()));
        payloads.back().resize(size, static_cast<char>('a' + payloads.size() % 26));
    }
    return payloads;
}

std::size_t send(UdpTransport& from, Endpoint to, const Payloads& payloads, Endpoint local = {}) {
    std::vector<Datagram> batch;
    for (const std::string& payload : payloads) {
        batch.push_back({to, bytes_of(payload), local});
    }
    return from.send(batch);
}

struct Received {
    Payloads payloads;
    Endpoint source;
    Endpoint reached;
};

/// Waits on the descriptor after every batch that is not full, as the contract allows.
Received receive(UdpTransport& transport, std::size_t wanted, std::size_t batch_size = 64) {
    Received received;
    std::vector<Datagram> batch(batch_size);
    std::size_t count = 0;
    while (received.payloads.size() < wanted &&
           (count == batch_size || becomes_readable(transport))) {
        count = transport.recv(batch);
        for (const Datagram& datagram : std::span(batch).first(count)) {
            received.payloads.emplace_back(reinterpret_cast<const char*>(datagram.bytes.data()),
                                           datagram.bytes.size());
            received.source = datagram.peer;
            received.reached = datagram.local;
        }
    }
    return received;
}

struct Path {
    const char* host;
    bool sender_offload;
    bool receiver_offload;
};

void PrintTo(const Path& path, std::ostream* out) {
    *out << (path.host[0] == '[' ? "ipv6" : "ipv4") << (path.sender_offload ? "_gso" : "")
         << (path.receiver_offload ? "_gro" : "");
}

class UdpPath : public testing::TestWithParam<Path> {
protected:
    void SetUp() override {
        const Endpoint local = at(GetParam().host);
        if (!local.is_ipv4() && !has_ipv6()) {
            GTEST_SKIP() << "no IPv6 loopback";
        }
        a.emplace(local, UdpOptions{.offload = GetParam().sender_offload});
        b.emplace(local, UdpOptions{.offload = GetParam().receiver_offload});
    }

    void expect_crossing(const Payloads& payloads, std::size_t batch_size = 64) {
        ASSERT_EQ(send(*a, b->local_endpoint(), payloads), payloads.size());
        const Received received = receive(*b, payloads.size(), batch_size);
        EXPECT_EQ(received.payloads, payloads);
        EXPECT_EQ(received.source, a->local_endpoint());
        EXPECT_FALSE(a->last_send_error());
    }

    std::optional<RealUdpTransport> a;
    std::optional<RealUdpTransport> b;
};

INSTANTIATE_TEST_SUITE_P(, UdpPath,
                         testing::Values(Path{"127.0.0.1", true, true},
                                         Path{"127.0.0.1", true, false},
                                         Path{"127.0.0.1", false, true}, Path{"[::1]", true, true},
                                         Path{"[::1]", false, false}));

TEST_P(UdpPath, KeepsEveryBoundaryInAMixedBatch) {
    expect_crossing(numbered({1200, 1200, 700, 1200, 0, 0, 5, 5, 6, 6, 0, 1, 1200, 1199, 1199}));
}

TEST_P(UdpPath, CarriesRunsTooLongForOneCall) {
    expect_crossing(numbered(std::vector<std::size_t>(120, 1200)));
    expect_crossing(numbered(std::vector<std::size_t>(200, 10)));
}

TEST_P(UdpPath, CarriesTheLargestDatagram) {
    // Nothing is fragmented, and IPv6's longer header does not fit loopback's MTU with the rest.
    const std::size_t largest = a->local_endpoint().is_ipv4() ? a->max_datagram() : 65'536 - 48;
    expect_crossing(numbered({largest, largest, 3}));
}

TEST_P(UdpPath, HandsOverALongRunThroughASmallBatch) {
    expect_crossing(numbered(std::vector<std::size_t>(50, 1000)), 1);
    expect_crossing(numbered(std::vector<std::size_t>(50, 1000)), 7);
}

TEST_P(UdpPath, SendsDatagramsThatLieBackToBack) {
    const std::string_view buffer = "aaabbbcccXdddee";
    std::vector<Datagram> batch;
    for (const std::size_t start : {0, 3, 6, 10, 13}) {
        batch.push_back({b->local_endpoint(), bytes_of(buffer.substr(start, 3))});
    }
    ASSERT_EQ(a->send(batch), 5U);
    EXPECT_EQ(receive(*b, 5).payloads, (Payloads{"aaa", "bbb", "ccc", "ddd", "ee"}));
}

TEST(Udp, AnEmptySocketGivesNothingAtOnce) {
    RealUdpTransport transport(at("127.0.0.1"));
    std::array<Datagram, 4> batch;
    EXPECT_EQ(transport.recv(batch), 0U);
    EXPECT_EQ(transport.recv({}), 0U);
    EXPECT_EQ(transport.send({}), 0U);
    EXPECT_NE(fcntl(transport.fd(), F_GETFD) & FD_CLOEXEC, 0);
}

TEST(Udp, ABusyPortIsRefusedByName) {
    const RealUdpTransport first(at("127.0.0.1"));
    try {
        const RealUdpTransport second(first.local_endpoint());
        FAIL() << "bound twice";
    } catch (const std::system_error& error) {
        EXPECT_EQ(error.code(), std::errc::address_in_use);
        EXPECT_TRUE(std::string(error.what())
                        .starts_with("cannot bind " + first.local_endpoint().to_string()));
    }
}

TEST(Udp, RandomBitsDoNotRepeatAcrossObjects) {
    std::set<std::uint64_t> seen;
    for (int i = 0; i < 20; ++i) {
        seen.insert(RealUdpTransport(at("127.0.0.1")).random());
    }
    EXPECT_EQ(seen.size(), 20U);
}

TEST(Udp, ARunCrossesTheKernelAsOneMessage) {
    RealUdpTransport a(at("127.0.0.1"));
    RealUdpTransport b(at("127.0.0.1"));
    if (int on = 1; setsockopt(b.fd(), IPPROTO_UDP, detail::udp_gro, &on, sizeof on) < 0) {
        GTEST_SKIP() << "no GRO";
    }
    send(a, b.local_endpoint(), numbered({1000, 1000, 1000, 10}));
    ASSERT_TRUE(becomes_readable(b));
    EXPECT_EQ(recv(b.fd(), nullptr, 0, MSG_TRUNC), 3010);
}

TEST(Udp, ARunThatTheKernelWillNotSegmentIsSentPlainly) {
    RealUdpTransport a(at("127.0.0.1"));
    RealUdpTransport b(at("127.0.0.1"));
    // GSO needs checksums, so this makes the kernel refuse it.
    const int on = 1;
    ASSERT_EQ(setsockopt(a.fd(), SOL_SOCKET, SO_NO_CHECK, &on, sizeof on), 0);
    const Payloads payloads = numbered({5, 900, 900, 900, 1000, 1000, 20});
    EXPECT_EQ(send(a, b.local_endpoint(), payloads), payloads.size());
    EXPECT_EQ(receive(b, payloads.size()).payloads, payloads);
    EXPECT_FALSE(a.last_send_error());
}

TEST(Udp, ADatagramThatCannotBeSentHoldsUpNoOther) {
    RealUdpTransport a(at("127.0.0.1"));
    RealUdpTransport b(at("127.0.0.1"));
    const Endpoint good = b.local_endpoint();
    const Endpoint closed = RealUdpTransport(at("127.0.0.1")).local_endpoint();
    const std::string too_long(a.max_datagram() + 1, 'x');
    const std::vector<Datagram> batch{
        {at("127.0.0.1", 0), bytes_of("no port")},
        {at("127.0.0.1", 0), bytes_of("no port")},
        {good, bytes_of("one")},
        {at("[::1]", good.port()), bytes_of("wrong family")},
        {closed, bytes_of("nobody there")},
        {good, bytes_of("two")},
        {good, bytes_of(too_long)},
        {good, bytes_of("three")},
    };
    EXPECT_EQ(a.send(batch), batch.size());
    EXPECT_EQ(receive(b, 3).payloads, (Payloads{"one", "two", "three"}));
    EXPECT_EQ(a.last_send_error(), std::errc::message_size);
}

/// Gives the address that the server says was reached.
Endpoint expect_answer_from(RealUdpTransport& server, RealUdpTransport& client,
                            const std::string& host) {
    const Endpoint reached = at(host, server.local_endpoint().port());
    send(client, reached, {"hello"});
    const Received hello = receive(server, 1);
    EXPECT_EQ(hello.source, client.local_endpoint());
    for (const Payloads& answer : {Payloads{"alone"}, Payloads{"a", "r", "u", "n"}}) {
        send(server, hello.source, answer, hello.reached);
        const Received received = receive(client, answer.size());
        EXPECT_EQ(received.payloads, answer);
        EXPECT_EQ(received.source.to_string(), reached.to_string());
    }
    return hello.reached;
}

TEST(Udp, ADatagramSaysHowLongItLayUnread) {
    RealUdpTransport a(at("127.0.0.1"));
    RealUdpTransport b(at("127.0.0.1"));
    const Duration pause = std::chrono::milliseconds(20);
    std::array<Datagram, 1> batch;
    // The kernel begins to stamp datagrams some time after it is asked to.
    for (int attempt = 0; attempt < 250 && batch[0].waited < pause; ++attempt) {
        send(a, b.local_endpoint(), {"old"});
        ASSERT_TRUE(becomes_readable(b));
        std::this_thread::sleep_for(pause);
        ASSERT_EQ(b.recv(batch), 1U);
    }
    EXPECT_GE(batch[0].waited, pause);
    EXPECT_LT(batch[0].waited, b.now()) << "it cannot have waited since before the machine began";
}

TEST(Udp, AWildcardAnswersFromTheAddressThatWasReached) {
    RealUdpTransport server(at("0.0.0.0"));
    RealUdpTransport client(at("127.0.0.1"));
    expect_answer_from(server, client, "127.0.0.2");
    expect_answer_from(server, client, "127.0.0.3");
}

TEST(Udp, TheIpv6WildcardServesBothFamilies) {
    if (!has_ipv6()) {
        GTEST_SKIP() << "no IPv6 loopback";
    }
    RealUdpTransport server(at("[::]"));
    RealUdpTransport client4(at("127.0.0.1"));
    RealUdpTransport client6(at("[::1]"));
    expect_answer_from(server, client4, "127.0.0.2");
    expect_answer_from(server, client6, "[::1]");
}

TEST(UdpNetwork, AnswersFromGlobalAndLinkLocalIpv6Addresses) {
    in_private_network([] {
        for (const char* prefix : {"fd00::7/128", "fe80::7/64", "fe80::8/64"}) {
            ASSERT_TRUE(add_address(prefix)) << prefix;
        }
        RealUdpTransport server(at("[::]"));
        RealUdpTransport client(at("[::1]"));
        RealUdpTransport neighbour(at("[fe80::8%1]"));
        expect_answer_from(server, client, "[fd00::7]");
        expect_answer_from(server, neighbour, "[fe80::7%1]");
    });
}

TEST(UdpNetwork, StillAnswersAfterTheReachedAddressIsTakenAway) {
    in_private_network([] {
        for (const auto& [address, host, client_host] :
             {std::array<std::string, 3>{"10.0.0.7/32", "10.0.0.7", "127.0.0.1"},
              std::array<std::string, 3>{"fd00::7/128", "[fd00::7]", "[::1]"}}) {
            ASSERT_TRUE(add_address(address)) << address;
            RealUdpTransport server(at("[::]"));
            RealUdpTransport client(at(client_host));
            const Endpoint reached = expect_answer_from(server, client, host);
            ASSERT_TRUE(shell("ip address del " + address + " dev lo"));
            send(server, client.local_endpoint(), {"a", "b"}, reached);
            EXPECT_EQ(receive(client, 2).payloads, (Payloads{"a", "b"}));
        }
    });
}

/// An IPv6 packet to [::1] that holds an empty UDP datagram, with its checksum (RFC 8200, 8.1).
std::array<std::uint8_t, 48> raw_ipv6_datagram(const Endpoint& source, std::uint16_t port) {
    std::array<std::uint8_t, 48> packet{0x60, 0, 0, 0, 0, 8, IPPROTO_UDP, 64};
    const auto put = [&](std::size_t offset, std::uint32_t word) {
        packet[offset] = static_cast<std::uint8_t>(word >> 8);
        packet[offset + 1] = static_cast<std::uint8_t>(word);
    };
    std::ranges::copy(source.address(), packet.begin() + 8);
    packet[39] = 1;
    put(40, source.port());
    put(42, port);
    put(44, 8);
    std::uint32_t sum = 8 + IPPROTO_UDP;
    for (std::size_t i = 8; i < packet.size(); i += 2) {
        sum += static_cast<std::uint32_t>(packet[i] << 8 | packet[i + 1]);
        sum = (sum & 0xffff) + (sum >> 16);
    }
    put(46, ~sum);
    return packet;
}

TEST(UdpNetwork, AnIpv6PacketCannotPassForOneFromIpv4Loopback) {
    in_private_network([] {
        RealUdpTransport server(at("[::]"));
        const detail::Descriptor raw(socket(AF_INET6, SOCK_RAW, IPPROTO_RAW));
        const sockaddr_in6 to{.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
        for (const Endpoint& source : {at("127.0.0.1", 9), at("[fd00::9]", 9)}) {
            const auto packet = raw_ipv6_datagram(source, server.local_endpoint().port());
            ASSERT_EQ(sendto(raw.get(), packet.data(), packet.size(), 0,
                             reinterpret_cast<const sockaddr*>(&to), sizeof to),
                      std::ssize(packet));
        }
        EXPECT_EQ(receive(server, 1, 1).source, at("[fd00::9]", 9));
    });
}

TEST(UdpNetwork, DatagramsLongerThanTheMtuAreLostAndHoldUpNoOthers) {
    in_private_network([] {
        ASSERT_TRUE(shell("ip link set lo mtu 1280"));
        for (const auto& [from, to] :
             {std::pair("127.0.0.1", "127.0.0.1"), {"[::1]", "[::1]"}, {"[::]", "127.0.0.1"}}) {
            RealUdpTransport a(at(from));
            RealUdpTransport b(at(to));
            const Payloads payloads = numbered({3000, 3000, 3000, 100});
            EXPECT_EQ(send(a, b.local_endpoint(), payloads), 4U);
            EXPECT_EQ(receive(b, 1).payloads, Payloads{payloads.back()}) << from;
            EXPECT_EQ(a.last_send_error(), std::errc::message_size) << from;
        }
    });
}

TEST(UdpNetwork, ASessionFindsTheMtuOfItsDevice) {
    in_private_network([] {
        ASSERT_TRUE(shell("ip link set lo mtu 576"));
        RealUdpTransport a(at("127.0.0.1"));
        RealUdpTransport b(at("127.0.0.1"));
        Session sender(a, b.local_endpoint());
        Session receiver(b, a.local_endpoint());
        std::size_t received = 0;
        receiver.on_message([&](const Message& message) { received = message.payload.size(); });
        ASSERT_TRUE(sender.send(Class::ReliableOrdered, std::vector<std::byte>(100'000)));
        EXPECT_TRUE(drive({&sender, &receiver}, [&] { return received == 100'000; }));
        EXPECT_LE(sender.stats().max_datagram, 548U);
    });
}

TEST(UdpNetwork, AFullSocketGivesAShortCountAndLosesNothing) {
    in_private_network([] {
        if (!shell("tc qdisc add dev lo root tbf rate 8mbit burst 2k limit 1m")) {
            GTEST_SKIP() << "no tbf";
        }
        RealUdpTransport a(at("127.0.0.1"), {.socket_buffer = 8000, .offload = false});
        RealUdpTransport b(at("127.0.0.1"));
        const Payloads payloads = numbered(std::vector<std::size_t>(100, 1000));
        std::size_t taken = send(a, b.local_endpoint(), payloads);
        EXPECT_LT(taken, payloads.size());
        pollfd writable{a.fd(), POLLOUT, 0};
        while (taken < payloads.size() && poll(&writable, 1, 5000) == 1) {
            taken += send(a, b.local_endpoint(), {payloads.begin() + taken, payloads.end()});
        }
        const Payloads received = receive(b, payloads.size()).payloads;
        EXPECT_TRUE(std::ranges::is_permutation(received, payloads));
    });
}

} // namespace
} // namespace taut::test
