#include <gtest/gtest.h>

#include <cstdlib>
#include <new>

#include "taut/session.h"
#include "taut/sim_net.h"

namespace {

std::size_t allocations = 0;
std::size_t live_bytes = 0;

/// Room for a block's size in front of it.
constexpr std::size_t prefix = alignof(std::max_align_t);

} // namespace

// Counting replaces the allocator, which is why these tests are a program of their own.
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    auto* const block = static_cast<char*>(std::malloc(prefix + size));
    if (block == nullptr) {
        std::abort();
    }
    *reinterpret_cast<std::size_t*>(block) = size;
    ++allocations;
    live_bytes += size;
    return block + prefix;
}

void* operator new(std::size_t size) {
    return operator new(size, std::nothrow);
}

[[gnu::noinline]] void operator delete(void* pointer) noexcept {
    if (pointer != nullptr) {
        char* const block = static_cast<char*>(pointer) - prefix;
        live_bytes -= *reinterpret_cast<std::size_t*>(block);
        std::free(block);
    }
}

void operator delete(void* pointer, std::size_t /*size*/) noexcept {
    operator delete(pointer);
}

namespace taut {
namespace {

using namespace std::chrono_literals;

struct Echo {
    explicit Echo(const Config& config)
        : net(1, {.loss = 0.05, .delay = 5ms}),
          a(std::in_place, net.endpoint({1, 1}), Endpoint{2, 2}, config),
          b(net.endpoint({2, 2}), {1, 1}, config) {
        a->on_message([this](const Message&) { ++echoes; });
        b.on_message([this](const Message& message) { b.send(message.cls, message.payload); });
    }

    void run(int milliseconds, int messages_each) {
        for (int step = 0; step < milliseconds; ++step) {
            for (int i = 0; i < messages_each; ++i) {
                a->send(static_cast<Class>(i % 3), ByteSpan(payload).first(i == 5 ? 2000 : 100),
                        {.ttl = 10s, .key = ++key});
            }
            net.advance(1ms);
            a->step();
            b.step();
        }
    }

    SimNet net;
    std::optional<Session> a;
    Session b;
    std::array<std::byte, 2000> payload{};
    std::uint64_t key = 0;
    std::size_t echoes = 0;
};

TEST(Memory, ASteadyFlowAllocatesNothingPerMessage) {
    for (const double redundancy : {0.0, 1.0}) {
        Echo echo({.window_pkts = 256, .redundancy = redundancy});
        echo.run(5000, 6);
        const std::size_t allocations_before = allocations;
        const std::size_t echoes_before = echo.echoes;
        echo.run(5000, 6);
        // A new record in the length of a queue may still take one.
        EXPECT_LT(allocations - allocations_before, (echo.echoes - echoes_before) / 100);
    }
}

TEST(Memory, AConnectionThatHasGoneIdleHoldsAtMostFourKibibytes) {
    for (const double redundancy : {0.0, 1.0}) {
        Echo echo({.window_pkts = 4096, .redundancy = redundancy});
        echo.run(500, 30);
        echo.run(40'000, 0);
        const std::size_t with_session = live_bytes;
        echo.a.reset();
        EXPECT_LE(with_session - live_bytes, 4096U);
    }
}

} // namespace
} // namespace taut
