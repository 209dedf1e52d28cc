#include "sim/network.h"

#include <stdexcept>

namespace taut::sim {

Port& Network::port(const Endpoint& address) {
    if (Port* const found = ports_by_key_.find(lookup_key_of(address))) {
        return *found;
    }
    if (addressing_.holder_of(address) != address) {
        throw std::invalid_argument("An endpoint has moved to " + address.to_string() +
                                    ": name it by the address that it was made with");
    }
    Port& port = ports_.emplace_back(*this, pool_, address, seed_);
    ports_by_key_.insert(lookup_key_of(address), port);
    return port;
}

void Network::move(const Endpoint& name, const Endpoint& address) {
    port(name);
    const std::optional<Endpoint> holder = addressing_.holder_of(address);
    if (holder && *holder != name && ports_by_key_.find(lookup_key_of(*holder)) != nullptr) {
        throw std::invalid_argument("Another endpoint has the address " + address.to_string());
    }
    addressing_.move(name, address);
}

void Network::send(Port& source, const Datagram& datagram) {
    ++stats_.datagrams;
    stats_.bytes += datagram.bytes.size();
    if (!addressing_.is_plain()) {
        return send_translated(source, datagram);
    }

    const Port::Route& route = route_to(source, datagram.peer);
    const std::uint32_t index = source.next_index(route.key);
    DatagramEvent event{.id = {source.local_endpoint(), datagram.peer, now_, index},
                        .bytes = datagram.bytes,
                        .source = source.local_endpoint(),
                        .target = datagram.peer};
    if (!topology_.all_plain() || filter.is_set() || !doomed_.empty() ||
        datagram.bytes.size() > source.max_datagram()) {
        return send_impaired(source, route, event);
    }
    const Verdict verdict = topology_.default_link(route.link_key).judge_plain({now_, index}, now_);
    event.fate = verdict.fate;
    event.arrival = verdict.arrival;
    if (event.fate == Fate::InFlight) {
        launch(event, route.port);
    } else {
        ++stats_.lost;
    }
    report(event);
}

/// Links join names, so an endpoint takes its links along when its address changes.
void Network::send_translated(Port& source, const Datagram& datagram) {
    const Endpoint from = source.local_endpoint();
    const Endpoint seen_as = addressing_.leave(from, datagram.peer, now_);
    const Endpoint to = addressing_.addressee(datagram.peer, now_).value_or(datagram.peer);
    const Port::Route& route = route_to(source, to);
    DatagramEvent event{.id = {from, to, now_, source.next_index(route.key)},
                        .bytes = datagram.bytes,
                        .source = seen_as,
                        .target = datagram.peer};
    send_impaired(source, route, event);
}

void Network::send_impaired(const Port& source, const Port::Route& route, DatagramEvent& event) {
    const std::size_t size = event.bytes.size();
    Port* const destination = route.port; // The filter may send, which changes the route.
    const Verdict verdict =
        size > source.max_datagram()
            ? Verdict{.fate = Fate::TooBig, .arrival = now_}
            : topology_.judge(source.key(), route.key, route.link_key, event.id, size);
    event.fate = is_dropped_by_hand(event.id, event.bytes) ? Fate::Dropped : verdict.fate;
    event.arrival = verdict.arrival;
    event.queued = verdict.queued;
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
    DatagramEvent copy = event;
    copy.arrival = *verdict.copy_arrival;
    copy.corrupted = false;
    copy.duplicate = true;
    ++stats_.duplicated;
    launch(copy, destination);
    report(event);
    report(copy);
}

const Port::Route& Network::route_to(Port& source, const Endpoint& address) const {
    Port::Route& route = source.route;
    if (route.port == nullptr || route.address != address) {
        route.address = address;
        route.port = ports_by_key_.find(lookup_key_of(address));
        route.key = route.port != nullptr ? route.port->key() : key_of(address);
        route.link_key = source.link_keys[route.key];
    }
    return route;
}

bool Network::is_dropped_by_hand(const DatagramId& id, ByteSpan bytes) {
    const bool filtered = filter.is_set() && filter(id, bytes);
    const bool doomed = !doomed_.empty() && doomed_.erase(id) > 0;
    return filtered || doomed;
}

Packet& Network::launch(const DatagramEvent& event, Port* destination) {
    Packet& packet = pool_.take();
    packet.id = event.id;
    packet.source = event.source;
    packet.target = event.target;
    packet.destination = destination;
    packet.hold(event.bytes);
    packet.flipped_bit.reset();
    packet.duplicate = event.duplicate;
    packet.queued = event.queued;
    packet.dropped = false;
    flights_.add(event.arrival, packet);
    return packet;
}

void Network::land_next() {
    now_ = flights_.next_arrival();
    Packet& packet = flights_.take_next();
    if (packet.destination == nullptr) {
        packet.destination = ports_by_key_.find(lookup_key_of(packet.id.to));
    }
    if (packet.dropped) {
        return lose_on_arrival(packet, Fate::Dropped);
    }
    if (packet.destination == nullptr ||
        (!addressing_.is_plain() &&
         !addressing_.admits(packet.id, packet.source, packet.target, now_))) {
        return lose_on_arrival(packet, Fate::Unreachable);
    }
    if (packet.destination->is_full()) {
        return lose_on_arrival(packet, Fate::Overflowed);
    }
    if (packet.flipped_bit) {
        flip_bit(packet.bytes, *packet.flipped_bit);
    }
    packet.arrived = now_;
    packet.destination->accept(packet);
    mark_ready(*packet.destination);
    ++stats_.arrived;
    report(packet.event(Fate::Arrived, now_));
}

void Network::lose_on_arrival(Packet& packet, Fate fate) {
    ++stats_.lost;
    report(packet.event(fate, now_));
    pool_.release(packet);
}

void Network::report(const DatagramEvent& event) {
    if (tap.is_set()) {
        tap(event);
    }
}

void Network::mark_ready(Port& port) {
    if (!std::exchange(port.listed_as_ready, true)) {
        ready_.push_back(&port);
    }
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
