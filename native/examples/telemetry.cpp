// A telemetry mesh: every node tells all the others its load average, once a second.
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <taut/event_loop.h>
#include <taut/node.h>
#include <taut/udp.h>

int main(int argc, char** argv) try {
    const auto bind = taut::Endpoint::parse(argc == 4 ? argv[2] : "");
    const auto introducer = taut::Endpoint::parse(argc == 4 ? argv[3] : "");
    if (!bind || !introducer) {
        throw std::invalid_argument("usage: telemetry NAME IP:PORT INTRODUCER_IP:PORT");
    }
    taut::RealUdpTransport transport(*bind);
    taut::Node node(transport, {.name = argv[1]});
    node.on_message([](const taut::Member& from, const taut::Message& message) {
        if (double load = 0; message.payload.size() == sizeof load) {
            std::memcpy(&load, message.payload.data(), sizeof load);
            std::cout << std::quoted(from.name) << " has load " << load << '\n' << std::flush;
        }
    });
    node.join({*introducer});

    taut::EventLoop loop;
    loop.add(node);
    loop.every(std::chrono::seconds(1), [&] {
        double load = 0;
        getloadavg(&load, 1);
        // With a key, a new reading replaces one that is still waiting for a slow member.
        node.broadcast(taut::Class::ReliableOrdered, std::as_bytes(std::span(&load, 1)),
                       {.key = 0});
    });
    loop.run();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
}
