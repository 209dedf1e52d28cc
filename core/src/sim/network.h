#pragma once

#include <set>
#include <unordered_map>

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
    void advance_to(Time time);
    std::optional<Time> next_arrival() const;

    void mark_ready(Port& port);
    std::span<Port* const> take_ready();

    void drop(const DatagramId& id);
    void set_tap(Tap tap) { tap_ = share(std::move(tap)); }
    void set_filter(Filter filter) { filter_ = share(std::move(filter)); }

private:
    struct Flight {
        Time arrival;
        std::uint64_t order; ///< Breaks ties, so that a link without jitter keeps its order.
        Packet* packet;

        friend bool operator>(const Flight& a, const Flight& b) {
            return a.arrival != b.arrival ? a.arrival > b.arrival : a.order > b.order;
        }
    };

    /// Handlers are shared with the call in progress, so that one may replace itself.
    template <typename Handler>
    static std::shared_ptr<Handler> share(Handler handler) {
        return handler ? std::make_shared<Handler>(std::move(handler)) : nullptr;
    }

    Port* find_port(std::uint64_t key) const;
    bool is_dropped_by_hand(const DatagramId& id, ByteSpan bytes);
    void launch(const DatagramEvent& event, Port* destination,
                std::optional<std::uint64_t> flipped_bit);
    void land(Packet& packet);
    void report(const DatagramEvent& event);

    std::uint64_t seed_;
    Time now_{};
    Topology topology_;
    PacketPool pool_;
    std::unordered_map<std::uint64_t, std::unique_ptr<Port>> ports_;
    std::vector<Flight> flights_; ///< A heap, earliest first.
    std::uint64_t flights_launched_ = 0;
    std::vector<Port*> ready_;
    std::vector<Port*> taken_;
    std::set<DatagramId> doomed_;
    std::shared_ptr<Tap> tap_;
    std::shared_ptr<Filter> filter_;
    SimStats stats_;
};

} // namespace taut::sim
