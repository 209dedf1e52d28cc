#pragma once

#include <functional>

#include "rig/posix.h"

namespace taut::bench {

/// Deep enough that a whole large window waits rather than drops. Linux 7.3 allows no more.
inline constexpr const char* device_queue_packets = "32767";

/// An address in a network namespace.
class Host {
public:
    /// 127.0.0.1 in the caller's own namespace. Needs no privileges.
    static Host loopback();

    /// A new namespace with no name, which the kernel removes however this process ends.
    static Host anonymous(std::uint32_t ipv4);

    /// A namespace made by `ip netns add`.
    static Host named(const std::string& name, std::uint32_t ipv4);

    std::uint32_t ipv4() const { return ipv4_; }

    /// The namespace, as `ip` takes it.
    std::string path() const;

    /// Calls `action` with this thread in the namespace. Sockets made there stay there.
    void enter(const std::function<void()>& action) const;

    void run(const std::vector<std::string>& command) const;
    void set_sysctl(const std::string& path, const std::string& value) const;

    /// `address` is in the words of `ip address add`.
    void bring_up(const std::string& device, const std::vector<std::string>& address) const;

    /// How many UDP datagrams have found their socket's buffer full.
    std::uint64_t receive_buffer_overflows() const;

private:
    Host(Descriptor space, std::uint32_t ipv4) : space_(std::move(space)), ipv4_(ipv4) {}

    Descriptor space_;
    std::uint32_t ipv4_;
};

} // namespace taut::bench
