#include <gtest/gtest.h>

#include "taut/node.h"
#include "taut/sim_net.h"

namespace taut {
namespace {

using namespace std::chrono_literals;

TEST(NodeWritable, ASenderThatWaitsForRoomIsWokenForTheMembersNewLife) {
    const Endpoint sender_address{1, 1};
    const Endpoint receiver_address{2, 2};
    const std::array<std::byte, 8> payload{};
    SimNet net(1, {.delay = 1ms});
    Node sender(net.endpoint(sender_address), {.name = "a", .session = {.send_buffer = 1}});
    std::optional<Node> receiver;
    const auto start_receiver = [&] {
        receiver.emplace(net.endpoint(receiver_address), NodeConfig{.name = "b"});
        receiver->join({sender_address});
    };
    std::vector<std::uint64_t> woken_for;
    sender.on_writable([&](const Member& member) { woken_for.push_back(member.life); });

    start_receiver(); // It has no handler, so what it is sent stays in the sender's buffer.
    net.run_for({&sender, &*receiver}, 1s);
    ASSERT_TRUE(sender.send("b", Class::ReliableOrdered, payload));
    ASSERT_EQ(sender.send("b", Class::ReliableOrdered, payload).status, SendStatus::WouldBlock);
    net.run_for({&sender, &*receiver}, 1s);
    EXPECT_TRUE(woken_for.empty());

    start_receiver();
    net.run_for({&sender, &*receiver}, 1s);
    EXPECT_EQ(woken_for, std::vector{receiver->self().life});
    EXPECT_TRUE(sender.send("b", Class::ReliableOrdered, payload));
}

} // namespace
} // namespace taut
