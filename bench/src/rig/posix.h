#pragma once

#include <netinet/in.h>

#include <string>
#include <vector>

#include "clock.h"
#include "descriptor.h"
#include "taut/endpoint.h"

namespace taut::bench {

using detail::checked;
using detail::Descriptor;
using detail::monotonic_now;

/// Takes a system call's new descriptor, or throws its error.
inline Descriptor own(int fd, std::string_view what) {
    return Descriptor(checked(fd, what));
}

std::string dotted(std::uint32_t ipv4);
sockaddr_in socket_address(std::uint32_t ipv4, std::uint16_t port);

/// A nonblocking socket of `type`, bound to a free port of `ipv4`.
Descriptor bound_socket(int type, std::uint32_t ipv4);
std::uint16_t port_of(int socket);

/// Asks for 16 MiB each way, as `RealUdpTransport` does.
void enlarge_buffers(int socket);

void allow_many_descriptors();

/// Runs a program to its end, and throws with what it printed if it fails.
void run_command(std::vector<std::string> words);

/// A program that runs in the caller's network namespace, unheard, while this lives. It ends by
/// itself after `limit`, should this process be killed first.
class Child {
public:
    Child(const std::vector<std::string>& words, Duration limit, int input = 0);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child();

private:
    pid_t process_;
};

} // namespace taut::bench
