#include "pipes/quic_download.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

namespace taut::bench {
namespace {

constexpr const char* server_port = "4433";

/// The server makes up as many bytes as the path's name says.
constexpr const char* body_bytes = "100000000000";

constexpr Duration time_to_listen = std::chrono::milliseconds(500);
constexpr int pipe_bytes = 1 << 20;

} // namespace

void QuicDownload::require_programs() {
    run_command({"gtlsserver", "--help"});
    run_command({"gtlsclient", "--help"});
    run_command({"openssl", "version"});
}

QuicDownload::QuicDownload(const Host& server, const Host& client, Duration limit,
                           std::function<void(std::size_t)> on_bytes)
    : client_host_(client), address_(dotted(server.ipv4())), limit_(limit),
      on_bytes_(std::move(on_bytes)), discarded_(pipe_bytes) {
    // The client saves into a named pipe, so each byte is timed as it is handed over.
    const std::filesystem::path saved = folder_.path / body_bytes;
    checked(::mkfifo(saved.c_str(), 0600), "mkfifo");
    output_ = own(::open(saved.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC), "open a named pipe");
    checked(::fcntl(output_.get(), F_SETPIPE_SZ, pipe_bytes), "enlarge a named pipe");

    const std::filesystem::path served = folder_.path / "served";
    std::filesystem::create_directory(served);
    server.enter([&] {
        server_.emplace(std::vector<std::string>{"gtlsserver", "--quiet", "--cc=bbr",
                                                 "--max-dyn-length=100G", "--htdocs", served,
                                                 address_, server_port, certificate_.key_file,
                                                 certificate_.file},
                        limit_);
    });
    std::this_thread::sleep_for(time_to_listen);
}

void QuicDownload::start() {
    const std::vector<std::string> command{"gtlsclient",
                                           "--quiet",
                                           "--download",
                                           folder_.path,
                                           address_,
                                           server_port,
                                           std::string("https://localhost/") + body_bytes};
    client_host_.enter([&] { client_.emplace(command, limit_); });
}

void QuicDownload::step() {
    if (const ssize_t size = ::read(fd(), discarded_.data(), discarded_.size()); size > 0) {
        on_bytes_(static_cast<std::size_t>(size));
    }
}

} // namespace taut::bench
