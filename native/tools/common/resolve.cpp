#include "common/resolve.h"

#include <netdb.h>

#include <algorithm>
#include <charconv>
#include <memory>
#include <stdexcept>
#include <string>

#include "socket_address.h"

namespace taut::tools {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view reason) {
    throw std::invalid_argument(std::string("'").append(text).append("' ").append(reason));
}

struct HostAndPort {
    std::string host;
    std::uint16_t port = 0;
};

HostAndPort split(std::string_view text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos || colon == 0 || text.ends_with(']')) {
        refuse(text, "is not HOST:PORT, such as 127.0.0.1:7000 or [::1]:7000");
    }
    std::string_view host = text.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) {
        host = host.substr(1, host.size() - 2);
    } else if (host.find(':') != std::string_view::npos) {
        refuse(text, "is not HOST:PORT; an IPv6 address goes in brackets, as in [::1]:7000");
    } else if (host.find_first_not_of("0123456789.") == std::string_view::npos &&
               !Endpoint::parse(std::string(host) + ":0")) {
        // The resolver would read 10.0.1 as 10.0.0.1, and 010 as octal.
        refuse(text, "needs an IPv4 address of four numbers from 0 to 255, without leading zeros");
    }
    std::uint16_t port = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, port);
    if (error != std::errc{} || stop != end) {
        refuse(text, "needs a port from 0 to 65535");
    }
    return {std::string(host), port};
}

} // namespace

std::vector<Endpoint> resolve_all(std::string_view text) {
    const auto [host, port] = split(text);
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_DGRAM};
    addrinfo* first = nullptr;
    if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first)) {
        throw std::runtime_error("cannot resolve '" + host + "': " + gai_strerror(error));
    }
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
    std::vector<Endpoint> endpoints;
    for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next) {
        const Endpoint found = detail::SocketAddress(*entry->ai_addr, entry->ai_addrlen).endpoint();
        const auto first_ipv6 = std::ranges::find_if_not(endpoints, &Endpoint::is_ipv4);
        endpoints.insert(found.is_ipv4() ? first_ipv6 : endpoints.end(), found);
    }
    return endpoints;
}

Endpoint resolve(std::string_view text) {
    return resolve_all(text).front();
}

bool can_reach(const Endpoint& local, const Endpoint& peer) {
    const bool dual_stack = local.is_wildcard() && !local.is_ipv4();
    return dual_stack || local.is_ipv4() == peer.is_ipv4();
}

Endpoint resolve_peer(std::string_view text, const Endpoint& local) {
    for (const Endpoint& peer : resolve_all(text)) {
        if (peer.port() == 0 || peer.is_wildcard()) {
            refuse(text, "cannot be sent to: give the peer's own address and port");
        }
        if (can_reach(local, peer)) {
            return peer;
        }
    }
    refuse(text, "cannot be reached from " + local.to_string() +
                     ": one is IPv4 and the other IPv6 (bind [::] to use both)");
}

} // namespace taut::tools
