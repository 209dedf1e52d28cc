#pragma once

#include <set>

#include "sim/flights.h"
#include "sim/key_index.h"
#include "sim/port.h"
#include "sim/topology.h"

namespace taut::sim {

/// The clock, the ports, and the datagrams in flight between them.
class Network {
public:
    using Tap = std::function<void(const DatagramEvent&)>;
    using Filter = std::function<bool(const DatagramId&, ByteSpan)>;

    Network(std::uint64_t seed, const Impairments& impairments)
        : seed_(seed), topology_(seed, impairments) {}

    Time now() const { return now_; }
    Topology& topology() { return topology_; }
    const SimStats& stats() const { return stats_; }
    Port& port(const Endpoint& address);

    void send(Port& source, const Datagram& datagram);

    void advance_to(Time time) {
        while (flights_.next_arrival() <= time) {
            land_next();
        }
        now_ = std::max(now_, time);
    }

    /// `Time::max()` when nothing is in flight.
    Time next_arrival() const { return flights_.next_arrival(); }

    void mark_ready(Port& port);
    std::span<Port* const> take_ready();

    void drop(const DatagramId& id);
    void set_tap(Tap tap) { tap_ = share(std::move(tap)); }
    void set_filter(Filter filter) { filter_ = share(std::move(filter)); }

private:
    /// Handlers are shared with the call in progress, so that one may replace itself.
    template <typename Handler>
    static std::shared_ptr<Handler> share(Handler handler) {
        return handler ? std::make_shared<Handler>(std::move(handler)) : nullptr;
    }

    const Port::Route& route_to(Port& source, const Endpoint& address) const;
    bool is_dropped_by_hand(const DatagramId& id, ByteSpan bytes);
    Packet& launch(const DatagramEvent& event, Port* destination);
    void land_next();
    void report(const DatagramEvent& event);

    std::uint64_t seed_;
    Time now_{};
    Topology topology_;
    PacketPool pool_;
    std::deque<Port> ports_;
    KeyIndex<Port> ports_by_key_;
    Flights flights_;
    std::vector<Port*> ready_;
    std::vector<Port*> taken_;
    std::set<DatagramId> doomed_;
    std::shared_ptr<Tap> tap_;
    std::shared_ptr<Filter> filter_;
    SimStats stats_;
};

} // namespace taut::sim
