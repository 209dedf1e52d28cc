#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <queue>

#include "rig/reactor.h"
#include "sim/link_model.h"

namespace taut::bench {

/// Carries IP packets one way between two TUN devices, through SimNet's link model.
class Forwarder final : public Task {
public:
    static constexpr std::size_t mtu = 1500;

    Forwarder(int source, int destination, std::uint64_t key)
        : source_(source), destination_(destination), key_(key) {}

    /// Restarts the link's clock and its count of packets, which key the draws. Thread-safe.
    void impair(const Impairments& impairments);

    void step() override;
    void on_deadline() override;
    std::optional<Time> next_deadline() const override;
    int fd() const override { return source_; }

private:
    using Buffer = std::array<std::byte, mtu>;

    struct Flight {
        Time arrival;
        std::uint64_t order;
        Buffer* buffer;
        std::size_t size;

        auto operator<=>(const Flight&) const = default;
    };

    void admit(Buffer& buffer, std::size_t size, Time now);
    Buffer& take_buffer();

    int source_;
    int destination_;
    std::uint64_t key_;

    std::mutex mutex_; ///< Guards the next four.
    Impairments impairments_;
    Time origin_{};
    sim::LinkState state_;
    std::uint32_t packets_judged_ = 0;

    std::priority_queue<Flight, std::vector<Flight>, std::greater<>> flights_;
    std::uint64_t flights_launched_ = 0;
    std::deque<Buffer> buffers_;
    std::vector<Buffer*> free_;
};

} // namespace taut::bench
