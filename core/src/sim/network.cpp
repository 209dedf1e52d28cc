#include "sim/network.h"

#include <algorithm>

namespace taut::sim {

Port& Network::port(const Endpoint& address) {
    std::unique_ptr<Port>& port = ports_[key_of(address)];
    if (!port) {
        port = std::make_unique<Port>(*this, pool_, address, seed_);
    }
    return *port;
}

Port* Network::find_port(std::uint64_t key) const {
    const auto found = ports_.find(key);
    return found == ports_.end() ? nullptr : found->second.get();
}

void Network::send(Port& source, const Datagram& datagram) {
    const std::size_t size = datagram.bytes.size();
    ++stats_.datagrams;
    stats_.bytes += size;

    const std::uint64_t to = key_of(datagram.peer);
    const DatagramId id{source.local_endpoint(), datagram.peer, now_, source.next_index(to)};
    const Verdict verdict = size > source.max_datagram()
                                ? Verdict{.fate = Fate::TooBig, .arrival = now_}
                                : topology_.judge(source.key(), to, id, size);
    DatagramEvent event{id, verdict.fate, verdict.arrival, datagram.bytes};
    if (is_dropped_by_hand(id, datagram.bytes)) {
        event.fate = Fate::Dropped;
    }
    if (event.fate != Fate::InFlight) {
        ++stats_.lost;
        report(event);
        return;
    }

    // Both copies are launched before either is reported, so that the tap can drop them.
    DatagramEvent copy = event;
    event.corrupted = verdict.flipped_bit.has_value();
    stats_.corrupted += event.corrupted ? 1 : 0;
    launch(event, find_port(to), verdict.flipped_bit);
    if (verdict.copy_arrival) {
        copy.duplicate = true;
        copy.arrival = *verdict.copy_arrival;
        ++stats_.duplicated;
        launch(copy, find_port(to), std::nullopt);
    }
    report(event);
    if (copy.duplicate) {
        report(copy);
    }
}

bool Network::is_dropped_by_hand(const DatagramId& id, ByteSpan bytes) {
    const std::shared_ptr<Filter> filter = filter_;
    const bool filtered = filter && (*filter)(id, bytes);
    const bool doomed = !doomed_.empty() && doomed_.erase(id) > 0;
    return filtered || doomed;
}

void Network::launch(const DatagramEvent& event, Port* destination,
                     std::optional<std::uint64_t> flipped_bit) {
    Packet& packet = pool_.take();
    packet.id = event.id;
    packet.destination = destination;
    packet.bytes.assign(event.bytes.begin(), event.bytes.end());
    packet.flipped_bit = flipped_bit;
    packet.duplicate = event.duplicate;
    packet.dropped = false;
    flights_.push_back({event.arrival, flights_launched_++, &packet});
    std::push_heap(flights_.begin(), flights_.end(), std::greater{});
}

void Network::advance_to(Time time) {
    while (!flights_.empty() && flights_.front().arrival <= time) {
        std::pop_heap(flights_.begin(), flights_.end(), std::greater{});
        const Flight flight = flights_.back();
        flights_.pop_back();
        now_ = flight.arrival;
        land(*flight.packet);
    }
    now_ = std::max(now_, time);
}

void Network::land(Packet& packet) {
    Port* port = packet.destination ? packet.destination : find_port(key_of(packet.id.to));
    Fate fate = Fate::Arrived;
    if (packet.dropped) {
        fate = Fate::Dropped;
    } else if (port == nullptr) {
        fate = Fate::Unreachable;
    } else if (port->is_full()) {
        fate = Fate::Overflowed;
    } else {
        if (packet.flipped_bit) {
            flip_bit(packet.bytes, *packet.flipped_bit);
        }
        port->accept(packet);
        mark_ready(*port);
    }
    ++(fate == Fate::Arrived ? stats_.arrived : stats_.lost);
    report({packet.id, fate, now_, packet.bytes, packet.flipped_bit.has_value(), packet.duplicate});
    if (fate != Fate::Arrived) {
        pool_.release(packet);
    }
}

void Network::report(const DatagramEvent& event) {
    if (const std::shared_ptr<Tap> tap = tap_) {
        (*tap)(event);
    }
}

std::optional<Time> Network::next_arrival() const {
    return flights_.empty() ? std::nullopt : std::optional(flights_.front().arrival);
}

void Network::mark_ready(Port& port) {
    if (!std::exchange(port.listed_as_ready, true)) {
        ready_.push_back(&port);
    }
}

std::span<Port* const> Network::take_ready() {
    advance_to(now_);
    taken_.clear();
    taken_.swap(ready_);
    for (Port* port : taken_) {
        port->listed_as_ready = false;
    }
    return taken_;
}

void Network::drop(const DatagramId& id) {
    bool found = false;
    for (const Flight& flight : flights_) {
        if (flight.packet->id == id) {
            flight.packet->dropped = true;
            found = true;
        }
    }
    if (!found && id.sent >= now_) {
        doomed_.insert(id);
    }
}

} // namespace taut::sim
