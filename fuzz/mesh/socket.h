#pragma once

#include "allowance.h"
#include "plan.h"

namespace taut::mesh {

class World;

/// One process's view of the network: a clock with an origin of its own, and sends that may fail.
class Socket final : public UdpTransport {
public:
    enum class Ailment : std::uint8_t {
        Full,     ///< Takes nothing.
        Sluggish, ///< Takes a part of each batch, perhaps none.
        Failing,  ///< Takes everything and sends nothing, as with no route.
    };

    Socket(World& world, const Endpoint& address, std::size_t longest_allowed);

    void afflict(Ailment ailment, Time until);

    /// Checks `max_total_rate` from now on.
    void set_cap(std::optional<std::uint64_t> rate);

    /// The last send was cut short, so the node may have work that its deadline does not show.
    bool backed_up() const { return backed_up_; }

    bool has_ailed() const { return ailing_until_ > Time{}; }

    /// Counts calls of `send` and `recv`.
    std::uint64_t calls() const { return calls_; }

    /// What this clock read when the world's read zero.
    Duration origin() const { return origin_; }

    std::size_t send(std::span<const Datagram> batch) override;
    std::size_t recv(std::span<Datagram> batch) override;
    Time now() const override { return inner_.now() + origin_; }
    std::uint64_t random() override { return inner_.random(); }
    std::size_t max_datagram() const override { return inner_.max_datagram(); }
    Endpoint local_endpoint() const override { return inner_.local_endpoint(); }

private:
    void check(const Datagram& datagram);

    World& world_;
    UdpTransport& inner_;
    std::size_t longest_allowed_;
    Duration origin_{};
    Ailment ailment_ = Ailment::Full;
    Time ailing_until_{};
    std::optional<std::uint64_t> cap_;
    Allowance allowance_;
    bool backed_up_ = false;
    std::uint64_t calls_ = 0;
};

} // namespace taut::mesh
