#include "obstacles.h"

#include "world.h"

namespace taut::mesh {

Obstacles::Obstacles(World& world) : world_(world) {
    world.net.drop_if([this](const DatagramId& id, ByteSpan bytes) {
        const std::optional<std::size_t> to = world_.find_place(id.to);
        return to && stops({World::place_of(id.from), *to}, bytes.size());
    });
    for (std::size_t place = 0; place < world.plan.size; ++place) {
        if (const std::optional<Nat> nat = world.plan.terrain.nat_of(place)) {
            world.net.set_nat(World::address(place), nat);
        }
    }
}

bool Obstacles::stops(Link link, std::size_t size) {
    if (is_cut(link.first, link.second)) {
        world_.count("fault: datagram lost on a cut link");
        return true;
    }
    const auto narrow = narrows_.find(link);
    if (narrow == narrows_.end() || size <= narrow->second.mtu ||
        world_.now() >= narrow->second.until) {
        return false;
    }
    world_.count("fault: datagram too long for its path");
    return true;
}

void Obstacles::cut(std::size_t from, std::size_t to, Time until) {
    world_.log("cut from @", from, " to @", to, " until ", until);
    cut_until_[{from, to}] = until;
}

bool Obstacles::is_cut(std::size_t from, std::size_t to) const {
    const auto cut = cut_until_.find({from, to});
    return !world_.plan.terrain.hears(from, to) ||
           (cut != cut_until_.end() && world_.now() < cut->second);
}

void Obstacles::narrow(std::size_t place, std::size_t other, std::size_t mtu, Time until) {
    narrows_[{place, other}] = narrows_[{other, place}] = {mtu, until};
}

void Obstacles::move(std::size_t place) {
    constexpr std::uint32_t first_elsewhere = 0xac100000;
    const Endpoint name = World::address(place);
    moved_.insert(place);
    ++moves_;
    if (world_.plan.terrain.nat_of(place) && world_.dice.chance(0.7)) {
        world_.log("the NAT of @", place, " forgets it");
        world_.count("fault: NAT rebinding");
        return world_.net.rebind(name);
    }
    const Endpoint address =
        world_.dice.chance(0.5)
            ? Endpoint(first_elsewhere + moves_, name.port())
            : Endpoint::from_address(name.address(), static_cast<std::uint16_t>(20'000 + moves_));
    world_.log("@", place, " moves to ", address);
    world_.count("fault: change of address");
    sources_.emplace(place, address);
    world_.net.move(name, address);
}

void Obstacles::move_back(std::size_t place) {
    if (moved_.erase(place) > 0) {
        world_.net.move(World::address(place), World::address(place));
    }
}

bool Obstacles::was_at(std::size_t place, const Endpoint& address) const {
    return address == World::address(place) || sources_.contains({place, address});
}

} // namespace taut::mesh
