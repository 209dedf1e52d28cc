#include "socket.h"

#include "wire/envelope.h"
#include "world.h"

namespace taut::mesh {

Socket::Socket(World& world, const Endpoint& address, std::size_t longest_allowed)
    : world_(world), inner_(world.net.endpoint(address)), longest_allowed_(longest_allowed) {
    // Handshakes carry 32 bits of microseconds, so some clocks pass that mark while one is likely.
    constexpr Duration wrap = std::chrono::microseconds(std::int64_t{1} << 32);
    if (world.dice.chance(0.3)) {
        const Duration wait = world.dice.up_to({100ms, 10s});
        origin_ = wrap - world.now() - wait;
        world.after(wait, [&world] { world.count("fault: clock passed 2^32 microseconds"); });
    } else {
        origin_ = world.dice.up_to({1ns, 24h, std::chrono::years(50)});
    }
}

void Socket::afflict(Ailment ailment, Time until) {
    ailment_ = ailment;
    ailing_until_ = until;
}

void Socket::set_cap(std::optional<std::uint64_t> rate) {
    cap_ = rate;
    allowance_ = {};
}

void Socket::check(const Datagram& datagram) {
    world_.require(datagram.bytes.size() <= longest_allowed_, "4 datagram size",
                   datagram.bytes.size(), " bytes from ", local_endpoint());
    // Gossip never waits for the cap, and what an ailing socket refuses is offered again.
    if (cap_ && !has_ailed() &&
        wire::type_of(wire::first_of(datagram.bytes)) == wire::PacketType::Numbered) {
        world_.count("feature: cap on a whole node");
        world_.require(allowance_.spend(world_.now(), datagram.bytes.size(), *cap_, false),
                       "4 node's cap", local_endpoint(), " sends more than it");
    }
}

std::size_t Socket::send(std::span<const Datagram> batch) {
    ++calls_;
    for (const Datagram& datagram : batch) {
        check(datagram);
    }
    backed_up_ = false;
    if (world_.now() >= ailing_until_) {
        return inner_.send(batch);
    }
    if (ailment_ == Ailment::Failing) {
        world_.count("fault: send error");
        return batch.size();
    }
    const std::size_t taken = ailment_ == Ailment::Full ? 0 : world_.dice.below(batch.size() + 1);
    if (taken < batch.size()) {
        world_.count("fault: short send count");
        backed_up_ = true;
    }
    return inner_.send(batch.first(taken));
}

std::size_t Socket::recv(std::span<Datagram> batch) {
    ++calls_;
    return inner_.recv(batch);
}

} // namespace taut::mesh
