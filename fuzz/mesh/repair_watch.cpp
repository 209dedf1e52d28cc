#include "repair_watch.h"

#include <bit>

#include "packet_inside.h"

namespace taut::mesh {
namespace {

/// After a second of quiet, a receiver frees the packets that it kept for repair.
constexpr Duration surely_kept = 500ms;

} // namespace

void RepairWatch::on_received(const Life& life, const event::PacketReceived& packet) {
    if (!packet.number || packet.duplicate) {
        return;
    }
    const wire::Packet parsed = wire::read_packet(packet_inside(packet.bytes)).value();
    Receiver& receiver = receivers_[life.number];
    Arrivals& arrivals = receiver.connections[parsed.header.token];
    receiver.latest = &arrivals;
    arrivals[*packet.number] = world_.now();
    // One that has been overtaken may cover packets that the receiver has given up on.
    if (packet.kind != PacketKind::Repair || *packet.number != arrivals.rbegin()->first) {
        return;
    }
    for (wire::Reader in(parsed.frames); !in.empty();) {
        const wire::Frame frame = wire::read_frame(in);
        if (const auto* repair = std::get_if<wire::Repair>(&frame)) {
            on_repair(receiver, *packet.number, *repair);
        }
    }
}

void RepairWatch::on_repair(Receiver& receiver, std::uint64_t number, const wire::Repair& frame) {
    const Arrivals& arrivals = *receiver.latest;
    std::vector<std::uint64_t> missing;
    for (std::uint64_t left = frame.mask; left != 0; left &= left - 1) {
        const std::uint64_t source =
            number - frame.distance - static_cast<std::uint64_t>(std::countr_zero(left));
        const auto arrival = arrivals.find(source);
        if (arrival == arrivals.end()) {
            missing.push_back(source);
        } else if (world_.now() - arrival->second > surely_kept) {
            return;
        }
    }
    if (missing.size() == 1) {
        receiver.solvable.push_back({&arrivals, missing.front(), number});
        world_.count("feature: repair that mixes over 8 packets",
                     std::popcount(frame.mask) > 8 ? 1 : 0);
    }
}

void RepairWatch::on_rebuilt(const Life& life, std::uint64_t number) {
    world_.count("feature: packet rebuilt by repair");
    Arrivals& arrivals = *receivers_.at(life.number).latest;
    world_.require(arrivals.emplace(number, world_.now()).second, "2 duplicate", life,
                   " rebuilt packet ", number, ", which it had");
}

void RepairWatch::check(const Life& life) {
    for (const Solvable& packet : std::exchange(receivers_[life.number].solvable, {})) {
        world_.require(packet.arrivals->contains(packet.number), "repair", life,
                       " did not rebuild packet ", packet.number, ", the only unknown in packet ",
                       packet.repair);
    }
}

} // namespace taut::mesh
