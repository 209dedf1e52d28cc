#include "sim/network.h"

namespace taut::sim {

Port& Network::port(const Endpoint& address) {
    if (Port* const found = ports_by_key_.find(key_of(address))) {
        return *found;
    }
    Port& port = ports_.emplace_back(*this, pool_, address, seed_);
    ports_by_key_.insert(port.key(), port);
    return port;
}

[[gnu::flatten]] void Network::send(Port& source, const Datagram& datagram) {
    const std::size_t size = datagram.bytes.size();
    ++stats_.datagrams;
    stats_.bytes += size;

    const Port::Route& route = route_to(source, datagram.peer);
    const std::uint64_t to = route.key;
    Port* const destination = route.port;
    DatagramEvent event{.id = {source.local_endpoint(), datagram.peer, now_, source.next_index(to)},
                        .bytes = datagram.bytes};
    const Verdict verdict = size > source.max_datagram()
                                ? Verdict{.fate = Fate::TooBig, .arrival = now_}
                                : topology_.judge(source.key(), to, route.link_key, event.id, size);
    event.fate = is_dropped_by_hand(event.id, datagram.bytes) ? Fate::Dropped : verdict.fate;
    event.arrival = verdict.arrival;
    if (event.fate != Fate::InFlight) {
        ++stats_.lost;
        report(event);
        return;
    }

    Packet& packet = launch(event, destination);
    if (verdict.flipped_bit) {
        packet.flipped_bit = verdict.flipped_bit;
        event.corrupted = true;
        ++stats_.corrupted;
    }
    if (!verdict.copy_arrival) {
        report(event);
        return;
    }
    // Both copies are launched before either is reported, so that the tap can drop them.
    const DatagramEvent copy{event.id, event.fate, *verdict.copy_arrival, event.bytes, false, true};
    ++stats_.duplicated;
    launch(copy, destination);
    report(event);
    report(copy);
}

const Port::Route& Network::route_to(Port& source, const Endpoint& address) const {
    Port::Route& route = source.route;
    if (route.port == nullptr || route.address != address) {
        route.address = address;
        route.key = key_of(address);
        route.link_key = topology_.link_key(source.key(), route.key);
        route.port = ports_by_key_.find(route.key);
    }
    return route;
}

bool Network::is_dropped_by_hand(const DatagramId& id, ByteSpan bytes) {
    const bool filtered = filter_ && (*std::shared_ptr(filter_))(id, bytes);
    const bool doomed = !doomed_.empty() && doomed_.erase(id) > 0;
    return filtered || doomed;
}

Packet& Network::launch(const DatagramEvent& event, Port* destination) {
    Packet& packet = pool_.take();
    packet.id = event.id;
    packet.destination = destination;
    packet.bytes.assign(event.bytes.begin(), event.bytes.end());
    packet.flipped_bit.reset();
    packet.duplicate = event.duplicate;
    packet.dropped = false;
    flights_.add(event.arrival, packet);
    return packet;
}

[[gnu::noinline, gnu::flatten]] void Network::land_next() {
    now_ = flights_.next_arrival();
    Packet& packet = flights_.take_next();
    Port* port = packet.destination ? packet.destination : ports_by_key_.find(key_of(packet.id.to));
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
    flights_.for_each([&](Packet& packet) {
        if (packet.id == id) {
            packet.dropped = true;
            found = true;
        }
    });
    if (!found && id.sent >= now_) {
        doomed_.insert(id);
    }
}

} // namespace taut::sim
