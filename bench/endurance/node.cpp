// One process of the endurance run, started by run.ts. It sends to random members for ever, and
// prints each delivery and outcome for ledger.ts to check.

#include <algorithm>
#include <cstring>
#include <iostream>
#include <random>

#include "taut/event_loop.h"
#include "taut/node.h"
#include "taut/secure.h"
#include "taut/udp.h"

namespace {

using namespace std::chrono_literals;

constexpr taut::Duration burst_interval = 200ms;
constexpr int messages_per_burst = 10;

/// Starts every message, and names it among all those of the run.
struct Label {
    std::uint64_t process = 0;
    taut::MessageId id = 0;
};

class Traffic {
public:
    Traffic(taut::Node& node, std::uint64_t process)
        : node_(node), next_{process, 1}, random_(node.transport().random()) {}

    void send_burst() {
        std::vector<taut::Member> members = node_.members();
        std::erase_if(members, [this](const taut::Member& member) {
            return !member.live() || member.name == node_.self().name;
        });
        if (members.empty()) {
            return;
        }
        const taut::Member& receiver = members[below(members.size())];
        for (int i = 0; i < messages_per_burst; ++i) {
            send_one(receiver.name);
        }
    }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool one_in(std::size_t count) { return below(count) == 0; }

    void send_one(const std::string& receiver) {
        taut::SendOptions options{.channel = static_cast<unsigned>(below(3))};
        if (one_in(8)) {
            options.ttl = 20ms;
        }
        if (one_in(8)) {
            options.key = below(2);
        }
        std::vector<std::byte> payload(sizeof(Label) + below(one_in(20) ? 5000 : 200));
        std::memcpy(payload.data(), &next_, sizeof(Label));
        const auto cls = static_cast<taut::Class>(below(3));
        if (const taut::SendResult result = node_.send(receiver, cls, payload, options)) {
            next_.id = result.id + 1;
        }
    }

    taut::Node& node_;
    Label next_;
    std::mt19937_64 random_;
};

void print_delivery(const taut::Member& /*from*/, const taut::Message& message) {
    Label label;
    std::memcpy(&label, message.payload.data(), std::min(sizeof(Label), message.payload.size()));
    // Flushed before the handler returns, so that a kill cannot hide a delivery.
    std::cout << "got " << label.process << ' ' << label.id << ' ' << static_cast<int>(message.cls)
              << ' ' << static_cast<int>(message.channel) << '\n'
              << std::flush;
}

void print_outcome(taut::MessageId id, taut::Outcome outcome) {
    constexpr std::array names{"delivered", "dropped", "unknown"};
    std::cout << names.at(static_cast<std::size_t>(outcome)) << ' ' << id << '\n';
}

void run(taut::UdpTransport& transport, std::uint64_t process, const std::string& name,
         std::vector<taut::Endpoint> introducers) {
    // Short memories, so that what the dead leave behind reaches its steady state in the warm-up.
    taut::Node node(transport,
                    {.name = name,
                     .session = {.peer_timeout = 5s, .redundancy = process % 2 == 0 ? 0.0 : 1.0},
                     .swim = {.forget_after = 10s}});
    node.on_message(print_delivery);
    node.on_outcome(print_outcome);
    node.join(std::move(introducers));

    Traffic traffic(node, process);
    taut::EventLoop loop;
    loop.add(node);
    loop.every(burst_interval, [&] {
        traffic.send_burst();
        std::cout.flush(); // Or a full buffer could end in half a line.
    });
    loop.run();
}

} // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    if (arguments.size() != 4 && arguments.size() != 5) {
        throw std::invalid_argument("expected NUMBER NAME ADDRESS INTRODUCER [KEY_FILE]");
    }
    taut::RealUdpTransport socket(taut::Endpoint::parse(arguments[2]).value());
    std::optional<taut::SecureTransport> sealed;
    if (arguments.size() == 5) {
        sealed.emplace(socket, taut::read_key_file(arguments[4]));
    }
    run(sealed ? static_cast<taut::UdpTransport&>(*sealed) : socket, std::stoull(arguments[0]),
        arguments[1], {taut::Endpoint::parse(arguments[3]).value()});
} catch (const std::exception& error) {
    std::cerr << "endurance_node: " << error.what() << '\n';
    return 1;
}
