#pragma once

#include <array>
#include <deque>
#include <queue>

#include "rig/reactor.h"
#include "rig/way.h"

namespace taut::bench {

/// Host N, counted from 0, owns the addresses 10.77.N+1.x.
constexpr std::uint32_t address_of_host(std::size_t index, std::uint8_t last = 1) {
    return 0x0a4d0000 | static_cast<std::uint32_t>(index + 1) << 8 | last;
}

/// Carries the IP packets that one TUN device sends, each by its `Way` to its host's device.
class Forwarder final : public Task {
public:
    static constexpr std::size_t mtu = 1500;

    struct Exit {
        int device = -1;
        Way* way = nullptr; ///< None for the host itself.
    };

    /// `exits` has an entry for each host.
    Forwarder(int source, std::vector<Exit> exits) : source_(source), exits_(std::move(exits)) {}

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
        int device;

        auto operator<=>(const Flight&) const = default;
    };

    const Exit* exit_for(const Buffer& packet) const;
    bool launch(Buffer& buffer, std::size_t size);
    Buffer& take_buffer();

    int source_;
    std::vector<Exit> exits_;
    std::priority_queue<Flight, std::vector<Flight>, std::greater<>> flights_;
    std::uint64_t flights_launched_ = 0;
    std::deque<Buffer> buffers_;
    std::vector<Buffer*> free_;
};

} // namespace taut::bench
