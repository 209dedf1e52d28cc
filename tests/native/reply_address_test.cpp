#include <algorithm>
#include <deque>

#include "native/network.h"
#include "support/bytes.h"
#include "support/wrapper.h"
#include "taut/node.h"
#include "taut/session.h"

namespace taut::test {
namespace {

/// A client's socket, which keeps what it sent and notes where answers come from.
struct ClientSocket : Wrapper {
    using Wrapper::Wrapper;

    std::size_t send(std::span<const Datagram> batch) override {
        for (const Datagram& datagram : batch) {
            sent.emplace_back(datagram.bytes.begin(), datagram.bytes.end());
        }
        return Wrapper::send(batch);
    }

    std::size_t recv(std::span<Datagram> batch) override {
        const std::size_t count = Wrapper::recv(batch);
        for (const Datagram& datagram : batch.first(count)) {
            sources.push_back(datagram.peer.to_string());
        }
        return count;
    }

    /// What a forger could do with this socket's address: replays, and then garbage.
    void forge(const Endpoint& to) {
        sent.emplace_back(20, std::byte{0x44});
        for (const Bytes& bytes : sent) {
            Wrapper::send(std::array{Datagram{to, bytes}});
        }
    }

    std::deque<Bytes> sent;
    std::vector<std::string> sources;
};

struct ReplyAddress : testing::Test {
    RealUdpTransport server_socket{at("0.0.0.0")};
    RealUdpTransport real_client_socket{at("127.0.0.1")};
    ClientSocket client_socket{real_client_socket};
    const Endpoint known_as = at("127.0.0.2", server_socket.local_endpoint().port());
    const Endpoint other_address = at("127.0.0.3", known_as.port());
    int received = 0;
};

TEST_F(ReplyAddress, ForgeriesDoNotMoveASessions) {
    Session server(server_socket, client_socket.local_endpoint());
    Session client(client_socket, known_as);
    server.on_message([&](const Message&) { ++received; });
    client.on_message([&](const Message&) { ++received; });
    client.send(Class::ReliableOrdered, {});
    ASSERT_TRUE(drive({&server, &client}, [&] { return client.stats().messages_delivered == 1; }));
    ASSERT_TRUE(drive({&server, &client}, [&] { return client.stats().packets_in_flight == 0; }));

    client_socket.forge(other_address);
    ASSERT_TRUE(drive({&server}, [&] { return server.stats().packets_foreign == 1; }));
    server.send(Class::Unreliable, {});
    EXPECT_TRUE(drive({&server, &client}, [&] { return received == 2; }));
}

TEST_F(ReplyAddress, ForgeriesDoNotMoveANodes) {
    Node server(server_socket, {.name = "server"});
    Node client(client_socket, {.name = "client"});
    client.on_message([&](const Member&, const Message&) { ++received; });
    client.join({known_as});
    ASSERT_TRUE(drive({&server, &client}, [&] { return client.member("server").has_value(); }));

    client_socket.forge(other_address);
    ASSERT_TRUE(drive({&server}, [&] { return server.stats().packets_foreign == 1; }));
    const std::uint64_t probes = server.stats().probes;
    server.send("client", Class::ReliableOrdered, {});
    ASSERT_TRUE(
        drive({&server, &client}, [&] { return received == 1 && server.stats().probes > probes; }));
    EXPECT_EQ(client_socket.sources.back(), known_as.to_string());
    // Only a challenge, which changes nothing, answers a stranger's ping from where that came.
    EXPECT_LE(std::ranges::count(client_socket.sources, other_address.to_string()),
              server.stats().strangers_challenged);
    EXPECT_EQ(
        std::ranges::count(client_socket.sources, at("127.0.0.1", known_as.port()).to_string()), 0);
}

} // namespace
} // namespace taut::test
