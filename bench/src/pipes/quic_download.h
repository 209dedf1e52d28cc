#pragma once

#include <filesystem>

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
    /// A temporary folder, removed with all that is in it.
    struct Folder {
        Folder();
        Folder(const Folder&) = delete;
        Folder& operator=(const Folder&) = delete;
        ~Folder();

        std::filesystem::path path;
    };

    const Host& client_host_;
    std::string address_;
    Duration limit_;
    std::function<void(std::size_t)> on_bytes_;
    Folder folder_;
    Descriptor output_;
    std::vector<std::byte> discarded_;
    std::optional<Child> server_;
    std::optional<Child> client_;
};

} // namespace taut::bench
