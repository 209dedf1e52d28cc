#include <sys/socket.h>

#include <array>
#include <filesystem>

#include "pipes/pipe.h"

namespace taut::bench {
namespace {

std::filesystem::path peer_program() {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename("taut_zenoh_peer");
}

/// Exchanges records with `taut_zenoh_peer`.
class ZenohPipe final : public Pipe {
public:
    ZenohPipe(const Host& host, const std::vector<std::string>& command, Duration limit) {
        std::array<int, 2> ends{};
        checked(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
        socket_ = Descriptor(ends[0]);
        const Descriptor other_end(ends[1]);
        host.enter([&] { router_.emplace(command, limit, other_end.get()); });
    }

    bool establish() override {
        step();
        return established_;
    }

    bool send(ByteSpan message) override {
        refused_ = !established_ ||
                   ::send(fd(), message.data(), message.size(), MSG_DONTWAIT | MSG_NOSIGNAL) < 0;
        return !refused_;
    }

    void step() override {
        ssize_t size = 0;
        while ((size = ::recv(fd(), record_.data(), record_.size(), MSG_DONTWAIT)) > 0) {
            if (size == 1) {
                established_ = true;
            } else {
                on_message(ByteSpan(record_).first(static_cast<std::size_t>(size)));
            }
        }
        if (size == 0) {
            throw std::runtime_error("taut_zenoh_peer has stopped");
        }
    }

    void flush() override {}
    std::optional<Time> next_deadline() const override { return std::nullopt; }
    int fd() const override { return socket_.get(); }
    bool wants_to_write() const override { return established_ && refused_; }

private:
    Descriptor socket_;
    std::optional<Child> router_;
    std::array<std::byte, 65'536> record_{};
    bool established_ = false;
    bool refused_ = false;
};

} // namespace

void require_zenoh() {
    if (!std::filesystem::exists(peer_program())) {
        throw std::runtime_error("this build has no zenoh-c");
    }
}

std::unique_ptr<Pipe> make_zenoh_pipe(const Host& host, const MeshRole& role,
                                      const ZenohSettings& settings, Duration limit) {
    std::vector<std::string> command{
        peer_program(), role.name, role.peer,
        settings.lease ? std::to_string(settings.lease->count()) : "default", dotted(host.ipv4())};
    for (const Endpoint& introducer : role.introducers) {
        const std::string address = introducer.to_string();
        command.push_back(address.substr(0, address.find(':')));
    }
    return std::make_unique<ZenohPipe>(host, command, limit);
}

} // namespace taut::bench
