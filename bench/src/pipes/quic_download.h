#pragma once

#include "rig/certificate.h"
#include "rig/host.h"
#include "rig/reactor.h"

namespace taut::bench {

/// An endless HTTP/3 download between ngtcp2's example programs, with its BBR.
class QuicDownload final : public Task {
public:
    /// Throws `std::runtime_error` if one is not installed.
    static void require_programs();

    /// Starts the server. `on_bytes` hears of what arrives.
    QuicDownload(const Host& server, const Host& client, Duration limit,
                 std::function<void(std::size_t)> on_bytes);

    /// Starts the client.
    void start();

    void step() override;
    std::optional<Time> next_deadline() const override { return std::nullopt; }
    int fd() const override { return output_.get(); }

private:
    const Host& client_host_;
    std::string address_;
    Duration limit_;
    std::function<void(std::size_t)> on_bytes_;
    TemporaryFolder folder_;
    Certificate certificate_;
    Descriptor output_;
    std::vector<std::byte> discarded_;
    std::optional<Child> server_;
    std::optional<Child> client_;
};

} // namespace taut::bench
