// A node on a real socket, under a memory cap, among thousands of strangers. The test keeps the
// clock and waits for every datagram, so the machine's load changes nothing.

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <deque>
#include <fstream>
#include <thread>

#include "heap.h"
#include "strangers.h"
#include "watched_transport.h"

namespace taut::bounds {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t waves = 1000;

/// Few enough that the kernel's default receive buffer holds a whole wave.
constexpr std::size_t strangers_per_wave = 10;

/// So the flood lasts 20 s, several times what it takes to declare a death.
constexpr Duration wave_interval = 20ms;

/// About 50 bytes for each stranger.
constexpr std::int64_t headroom = 512 * kibibyte;

struct LoopbackNode {
    explicit LoopbackNode(const std::string& name) : node(transport, {.name = name}) {}

    RealUdpTransport socket{any_loopback_port};
    WatchedTransport transport{socket, Time{}};
    Node node;
    std::size_t echoes = 0;
};

/// Members that send to one target, which echoes them.
class Siege {
public:
    Siege() : strangers(nodes.emplace_back("target").node.self()) {
        target().on_message([this](const Member& from, const Message& message) {
            target().send(from.name, message.cls, message.payload);
        });
        for (const char* const name : {"a", "b", "c"}) {
            LoopbackNode& member = nodes.emplace_back(name);
            member.node.on_message([&member](const Member&, const Message&) { ++member.echoes; });
            member.node.join({target().self().endpoint});
        }
    }

    Node& target() { return nodes.front().node; }

    /// Each member's message arrives behind a wave of that many strangers.
    void run(std::size_t count, std::size_t strangers_each) {
        for (; count > 0; --count) {
            strangers.send_wave(strangers_each);
            time_ += wave_interval;
            for (LoopbackNode& member : nodes) {
                member.transport.time = time_;
                member.node.send("target", Class::ReliableOrdered, ping_frame);
                member.node.flush();
            }
            settle();
        }
    }

    std::deque<LoopbackNode> nodes;
    Strangers strangers;

private:
    /// Steps everybody, and says whether all that was sent has been read.
    bool step() {
        std::size_t sent = strangers.sent;
        std::size_t received = 0;
        for (LoopbackNode& each : nodes) {
            each.node.step();
            sent += each.transport.sent;
            received += each.transport.received;
        }
        strangers.read_answers();
        return received + strangers.answers >= sent;
    }

    void settle() {
        for (int turns = 0; !step(); ++turns) {
            if (turns == 60'000) {
                throw std::runtime_error("the kernel lost a datagram on loopback");
            }
            std::this_thread::sleep_for(turns < 10 ? 0ms : 1ms);
        }
    }

    Time time_{};
};

/// Lets the address space grow by `headroom` and no more.
void cap_memory() {
    malloc_trim(0);
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const auto bytes = static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + headroom);
    const rlimit cap{bytes, bytes};
    detail::checked(setrlimit(RLIMIT_AS, &cap), "setrlimit");
    EXPECT_EQ(mmap(nullptr, 2 * headroom, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
              MAP_FAILED);
}

void expect_all_alive(const Siege& siege) {
    for (const LoopbackNode& each : siege.nodes) {
        EXPECT_EQ(each.node.members().size(), siege.nodes.size());
        EXPECT_EQ(each.node.stats().probes_failed, 0);
        for (const Member& member : each.node.members()) {
            EXPECT_EQ(member.state, MemberState::Alive);
            EXPECT_EQ(member.incarnation, 0); // So it was never accused.
        }
    }
}

void expect_counted(Siege& siege, const NodeStats& before) {
    const NodeStats stats = siege.target().stats();
    const NodeStats& expected = siege.strangers.expected;
    EXPECT_EQ(stats.packets_foreign - before.packets_foreign, expected.packets_foreign);
    EXPECT_EQ(stats.packets_rejected - before.packets_rejected, expected.packets_rejected);
    EXPECT_EQ(stats.strangers_challenged - before.strangers_challenged,
              expected.strangers_challenged);
    EXPECT_EQ(stats.connections, before.connections);
}

void withstand_flood() {
    Siege siege;
    siege.run(100, 0);
    const NodeStats stats_before = siege.target().stats();
    for (LoopbackNode& each : siege.nodes) {
        each.echoes = 0;
    }
    const std::int64_t heap_before = heap_bytes();
    // A sanitizer maps memory for its own ends, so there only the count of the heap applies.
    if (!sanitized()) {
        cap_memory();
    }

    siege.run(waves, strangers_per_wave);

    EXPECT_LT(heap_bytes() - heap_before, 64 * kibibyte);
    EXPECT_GT(siege.strangers.distinct_ports(), 4000);
    expect_counted(siege, stats_before);
    expect_all_alive(siege);
    for (std::size_t i = 1; i < siege.nodes.size(); ++i) {
        EXPECT_EQ(siege.nodes[i].echoes, waves);
    }
    // A challenge for the ping and a reset for the opening.
    EXPECT_EQ(siege.strangers.answers, 2 * waves * strangers_per_wave);
    EXPECT_LT(siege.strangers.longest_answer, 32);
}

/// The cap cannot be lifted, so it is put on a child. An exception there aborts it.
void run_child(void (*test)()) noexcept {
    test();
    std::fflush(stdout);
    _exit(testing::Test::HasFailure() ? 1 : 0);
}

TEST(Flood, ANodeUnderAMemoryCapServesItsMembersAndCountsThousandsOfStrangers) {
    std::fflush(stdout);
    const pid_t child = detail::checked(fork(), "fork");
    if (child == 0) {
        run_child(withstand_flood);
    }
    int status = 0;
    detail::checked(waitpid(child, &status, 0), "waitpid");
    EXPECT_EQ(status, 0);
}

} // namespace
} // namespace taut::bounds
