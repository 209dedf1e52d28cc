#pragma once

#include <atomic>
#include <future>

#include "rig/forwarder.h"
#include "rig/host.h"

namespace taut::bench {

/// The name of each host's device.
inline constexpr const char* device_name = "taut0";

/// New namespaces, with the addresses that a `Switchboard` expects.
std::vector<Host> anonymous_hosts(std::size_t count);

/// Joins hosts, each to every other, by TUN devices. Host N must have `address_of_host(N)`.
/// Every way starts as a perfect link. Packets move only while the forwarders are driven.
class Switchboard {
public:
    Switchboard(const std::vector<Host>& hosts, std::uint64_t seed);

    Way& way(std::size_t from, std::size_t to) { return *ways_.at(from).at(to); }
    void for_each_way(const std::function<void(std::size_t from, std::size_t to, Way&)>& action);

    /// Makes all the ways one half-duplex channel. Call it before any packet moves.
    void share_one_transmitter();

    void add_forwarders_to(Reactor& reactor);

private:
    std::vector<Descriptor> devices_;
    std::vector<std::vector<std::unique_ptr<Way>>> ways_;
    std::deque<Forwarder> forwarders_;
};

/// While it lives, one thread forwards for all of these switchboards.
class Carrier {
public:
    /// `Light` traffic is timed finely, so the thread takes the second core for itself. `Heavy`
    /// traffic has to share the cores with two busy ends, as the kernel sees fit.
    enum class Traffic : bool { Light, Heavy };

    /// A null entry stands for a link that the kernel carries.
    Carrier(const std::vector<Switchboard*>& boards, Traffic traffic);
    Carrier(const Carrier&) = delete;
    Carrier& operator=(const Carrier&) = delete;
    ~Carrier() { stopping_ = true; }

    /// Throws what stopped the thread, if anything has.
    void check();

private:
    Reactor reactor_;
    std::atomic<bool> stopping_ = false;
    std::future<void> thread_; ///< Last, so that it is joined first.
};

} // namespace taut::bench
