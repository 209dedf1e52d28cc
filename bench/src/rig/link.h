#pragma once

#include "rig/switchboard.h"

namespace taut::bench {

enum class Backend : std::uint8_t { Tun, Netem };

const char* name_of(Backend backend);

/// Impairs `device` with netem. Throws `std::invalid_argument` for what netem cannot do.
std::vector<std::string> netem_command(const std::string& device, const Impairments& impairments);

/// `wanted` is `tun`, `netem`, or `auto`: netem if the kernel has it and it can make this link.
Backend choose_backend(const std::string& wanted, const Impairments& impairments);

/// Hosts joined with the same impairments every way, and no segmentation offloads.
class Link {
public:
    /// Host N must have `address_of_host(N)`. netem joins only two.
    Link(std::vector<Host> hosts, Backend backend, std::uint64_t seed);
    Link(Backend backend, std::uint64_t seed) : Link(anonymous_hosts(2), backend, seed) {}

    const Host& a() const { return hosts_[0]; }
    const Host& b() const { return hosts_[1]; }
    Backend backend() const { return backend_; }

    /// For a `Carrier`; null under netem.
    Switchboard* board() const { return board_.get(); }

    void impair(const Impairments& impairments);

    /// IP bytes that the first two hosts have sent so far, lost or not.
    std::uint64_t wire_bytes() const;

private:
    std::vector<Host> hosts_;
    Backend backend_;
    std::optional<Host> router_; ///< netem's own namespace, between the two.
    std::unique_ptr<Switchboard> board_;
};

} // namespace taut::bench
