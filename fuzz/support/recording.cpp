#include "support/recording.h"

#include <set>

#include "taut/inspect.h"
#include "taut/node.h"
#include "taut/session.h"
#include "taut/sim_net.h"
#include "wire/routing_packet.h"

namespace taut::fuzz {
namespace {

using namespace std::chrono_literals;

Node recorded_node(SimNet& net, const std::string& name, const Endpoint& address) {
    Node node(net.endpoint(address),
              {.name = name, .metadata = "role=" + name, .session = {.redundancy = 1}});
    node.on_message([](const Member&, const Message&) {});
    return node;
}

void send_recorded_message(Node& node, unsigned round) {
    constexpr std::array<std::size_t, 5> sizes{0, 8, 8, 40, 2400};
    SendOptions options{.channel = round % 2};
    if (round % 7 == 0) {
        options.ttl = 10ms;
    }
    node.broadcast(static_cast<Class>(round % 3), Bytes(sizes[round % sizes.size()]), options);
}

void run_recorded_mesh(SimNet& net) {
    const Endpoint first_address{0x0a000001, 7000};
    const Endpoint second_address = *Endpoint::parse("[2001:db8::2]:7000");
    const Endpoint third_address{0x0a000003, 7000};
    std::optional<Node> first = recorded_node(net, "a", first_address);
    Node second = recorded_node(net, "b", second_address);
    Node third = recorded_node(net, "c", third_address);
    const auto run = [&](Duration duration) { net.run_for({&*first, &second, &third}, duration); };
    second.join({first_address});
    third.join({first_address});
    run(2s);
    for (unsigned round = 0; round < 200; ++round) {
        send_recorded_message(round % 4 == 0 ? third : second, round);
        run(5ms);
    }
    net.set_link(second_address, third_address, {.loss = 1});
    net.set_link(first_address, second_address, {.delay = 10ms, .rate = 64'000, .mtu = 548});
    first->set_metadata(std::string(max_metadata_size, 'm'));
    for (unsigned round = 0; round < 30; ++round) {
        send_recorded_message(second, round);
        run(100ms);
    }
    net.partition({third_address});
    run(12s);
    net.heal();
    first.reset();
    first = recorded_node(net, "a", first_address);
    send_recorded_message(second, 1);
    run(5s);
    second.leave();
    run(3s);
}

/// A fast stream with a thin way back, whose sender changes its address.
void run_recorded_move(SimNet& net) {
    constexpr Endpoint from{1, 1};
    constexpr Endpoint to{2, 2};
    net.set_link(to, from, {.delay = 10ms, .rate = 20'000});
    Session sender(net.endpoint(from), to);
    Session receiver(net.endpoint(to), from);
    receiver.on_message([](const Message&) {});
    sender.send(Class::ReliableOrdered, Bytes(300'000));
    net.run_for({&sender, &receiver}, 500ms);
    net.move(from, {3, 3});
    sender.send(Class::ReliableOrdered, Bytes(8));
    net.run_for({&sender, &receiver}, 2s);
}

} // namespace

std::vector<Bytes> record_packets() {
    std::vector<Bytes> packets;
    std::set<std::set<std::string>> shapes;
    SimNet net(1, {.loss = 0.15, .delay = 10ms, .jitter = 3ms});
    net.tap([&](const DatagramEvent& event) {
        std::set<std::string> shape{std::to_string(std::to_integer<int>(event.bytes.front()))};
        for (const PacketPart& part : inspect(event.bytes)) {
            shape.insert(part.name);
        }
        if (const auto routing = wire::read_routing_packet(body_of(event.bytes))) {
            shape.insert("kind " + std::to_string(routing->content.index()));
        }
        if (shapes.insert(shape).second) {
            packets.push_back(copy_of(body_of(event.bytes)));
        }
    });
    run_recorded_mesh(net);
    run_recorded_move(net);
    return packets;
}

std::vector<Recorded> record_stream(double loss) {
    constexpr Endpoint from{1, 1};
    constexpr Endpoint to{2, 2};
    std::vector<Recorded> packets;
    SimNet net(1, {.loss = loss, .delay = 10ms});
    net.tap([&](const DatagramEvent& event) {
        if (event.id.from == from && event.fate != Fate::Arrived) {
            packets.push_back({copy_of(body_of(event.bytes)), event.fate != Fate::InFlight});
        }
    });
    Session sender(net.endpoint(from), to, {.redundancy = 2});
    Session receiver(net.endpoint(to), from);
    receiver.on_message([](const Message&) {});
    for (unsigned round = 0; round < 60; ++round) {
        sender.send(static_cast<Class>(round % 3), Bytes(round % 8));
        net.run_for({&sender, &receiver}, 4ms);
    }
    return packets;
}

} // namespace taut::fuzz
