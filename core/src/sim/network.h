#pragma once

#include <set>

#include "base/key_index.h"
#include "sim/addressing.h"
#include "sim/flights.h"
#include "sim/hook.h"
#include "sim/port.h"
#include "sim/topology.h"

namespace taut::sim {

/// The clock, the ports, and the datagrams in flight between them.
class Network {
public:
    Network(std::uint64_t seed, const Impairments& impairments)
        : seed_(seed), topology_(seed, impairments) {}

    Time now() const { return now_; }
    Topology& topology() { return topology_; }
    Addressing& addressing() { return addressing_; }
    const SimStats& stats() const { return stats_; }
    Port& port(const Endpoint& address);
    void move(const Endpoint& name, const Endpoint& address);

    void send(Port& source, const Datagram& datagram);

    void advance_to(Time time) {
        while (flights_.next_arrival() <= time) {
            land_next();
        }
        now_ = detail::later(now_, time);
    }

    /// `Time::max()` when nothing is in flight.
    Time next_arrival() const { return flights_.next_arrival(); }

    void mark_ready(Port& port);

    /// Visits the ports that have been marked since the last call.
    template <typename Visit>
    void take_ready(Visit visit) {
        advance_to(now_);
        for (Port* port : ready_) {
            port->listed_as_ready = false;
            visit(*port);
        }
        ready_.clear();
    }

    void drop(const DatagramId& id);

    Hook<void(const DatagramEvent&)> tap;
    Hook<bool(const DatagramId&, ByteSpan)> filter;

private:
    const Port::Route& route_to(Port& source, const Endpoint& address) const;
    void send_translated(Port& source, const Datagram& datagram);
    void send_impaired(const Port& source, const Port::Route& route, DatagramEvent& event);
    bool is_dropped_by_hand(const DatagramId& id, ByteSpan bytes);
    Packet& launch(const DatagramEvent& event, Port* destination);
    void land_next();
    void lose_on_arrival(Packet& packet, Fate fate);
    void report(const DatagramEvent& event);

    std::uint64_t seed_;
    Time now_{};
    Topology topology_;
    Addressing addressing_;
    PacketPool pool_;
    std::deque<Port> ports_;
    detail::KeyIndex<Port> ports_by_key_;
    Flights flights_;
    std::vector<Port*> ready_;
    std::set<DatagramId> doomed_;
    SimStats stats_;
};

} // namespace taut::sim
