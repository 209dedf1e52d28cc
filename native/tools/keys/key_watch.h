#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "taut/transport.h"
#include "wire/envelope.h"

namespace taut::tools {

/// A sign that somebody has another key, or none. Anybody can fake one, so it is only a hint.
struct KeyMismatch {
    Endpoint source;
    std::optional<std::string> key_id; ///< Empty if the datagram was not sealed.
    bool has_identity = false;         ///< Then the id is its fleet's.
};

/// Passes a socket's datagrams through untouched, and points out those of a peer that is set up
/// differently. Stray bytes are not mistaken for one.
class KeyWatch final : public UdpTransport {
public:
    KeyWatch(UdpTransport& socket, std::string_view cluster)
        : socket_(socket), checksum_(cluster) {}

    /// The ids of this side's keys. With none, it is plain datagrams that are expected.
    void expect(const std::vector<std::string>& key_ids);

    std::function<void(const KeyMismatch&)> on_mismatch = [](const KeyMismatch&) {};

    /// The reader asks for more once it has dealt with the last.
    std::function<void()> before_recv = [] {};

    std::size_t send(std::span<const Datagram> batch) override { return socket_.send(batch); }
    std::size_t recv(std::span<Datagram> batch) override;
    Time now() const override { return socket_.now(); }
    std::uint64_t random() override { return socket_.random(); }
    std::size_t max_datagram() const override { return socket_.max_datagram(); }
    Endpoint local_endpoint() const override { return socket_.local_endpoint(); }
    int fd() const override { return socket_.fd(); }
    Medium medium() const override { return socket_.medium(); }
    std::size_t overhead() const override { return socket_.overhead(); }

private:
    void examine_sealed(const Datagram& datagram);

    UdpTransport& socket_;
    wire::Checksum checksum_;
    std::vector<std::uint32_t> own_ids_;
    std::deque<std::uint32_t> strange_ids_; ///< The last few.
};

} // namespace taut::tools
