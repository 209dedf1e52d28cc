// One robot of a fleet: it publishes its pose and its camera, and moves when it is told to.

#include <iostream>

#include "taut/event_loop.h"
#include "taut/metrics.h"
#include "taut/node.h"
#include "taut/secure.h"
#include "taut/udp.h"

using namespace std::chrono_literals;

namespace {

taut::Endpoint address_in(const std::string& text) {
    if (const auto address = taut::Endpoint::parse(text)) {
        return *address;
    }
    throw std::invalid_argument(text + " is not an address such as 10.0.0.1:7000");
}

void run_robot(const std::vector<std::string>& args) {
    taut::RealUdpTransport udp(address_in(args[2]));
    taut::SecureTransport sealed(udp, taut::read_key_file(args[1]));
    taut::NodeConfig config{.name = args[0], .session = {.priorities = {0, 4}}};
    if (args.size() > 4) {
        config.advertise = address_in(args[4]);
    }
    taut::Node node(sealed, config);
    node.join({address_in(args[3])});
    taut::serve_members(node); // For `taut members`.

    std::string place = "dock";
    node.serve("move", [&](const taut::Member&, taut::ByteSpan goal, const taut::Responder& to) {
        place.assign(reinterpret_cast<const char*>(goal.data()), goal.size());
        std::cout << "moved to " << place << '\n' << std::flush;
        to.reply(goal);
    });

    // A newer pose or frame replaces one that waits, and poses outrank frames.
    taut::EventLoop loop;
    loop.every(20ms, [&] {
        node.publish("robot/" + args[0] + "/pose", taut::Class::Unreliable,
                     std::as_bytes(std::span(place)), {.channel = 1, .key = 0, .retain = true});
    });
    const std::vector<std::byte> frame(30'000);
    loop.every(200ms, [&] {
        node.publish("robot/" + args[0] + "/camera", taut::Class::ReliableUnordered, frame,
                     {.key = 0});
    });
    loop.add(node);
    loop.stop_on_signals();
    loop.run();
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 5 && argc != 6) {
        std::cerr << "usage: fleet_robot NAME KEY_FILE BIND JOIN [ADVERTISE]\n";
        return 2;
    }
    try {
        run_robot({argv + 1, argv + argc});
    } catch (const std::exception& error) {
        std::cerr << "fleet_robot: " << error.what() << '\n';
        return 1;
    }
}
