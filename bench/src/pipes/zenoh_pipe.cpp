#include <sys/socket.h>

#include <array>
#include <filesystem>

#include "pipes/pipe.h"
#include "rig/certificate.h"

namespace taut::bench {
namespace {

std::filesystem::path peer_program() {
    return std::filesystem::read_symlink("/proc/self/exe").replace_filename("taut_zenoh_peer");
}

constexpr const char* rto_floor_setting = "net/ipv4/tcp_rto_min_us";

const Certificate& certificate() {
    static const Certificate one;
    return one;
}

/// It talks only to the addresses that it is given: it does not scout, or share memory.
std::string configuration(const Host& host, const MeshRole& role, const ZenohSettings& settings) {
    const auto locator = [&](const Endpoint& address) {
        return std::string(settings.quic ? "'quic/" : "'tcp/") + address.to_string() + "',";
    };
    std::string text = settings.router ? "{mode: 'router'" : "{mode: 'peer'";
    text += ", listen: {endpoints: [" + locator({host.ipv4(), role.port}) + "]}";
    text += ", connect: {endpoints: [";
    for (const Endpoint& introducer : role.introducers) {
        text += locator(introducer);
    }
    text += "]}, scouting: {multicast: {enabled: false}";
    text += settings.router ? "}" : ", gossip: {enabled: false}}";
    text += ", transport: {shared_memory: {enabled: false}, link: {";
    if (settings.lease) {
        text += "tx: {lease: " + std::to_string(settings.lease->count()) + "},";
    }
    if (settings.quic) {
        text += "tls: {verify_name_on_connect: false, root_ca_certificate: '" + certificate().file +
                "', listen_certificate: '" + certificate().file + "', listen_private_key: '" +
                certificate().key_file + "'}";
    }
    return text + "}}}";
}

/// Exchanges records with `taut_zenoh_peer`.
class ZenohPipe final : public Pipe {
public:
    ZenohPipe(const Host& host, const std::vector<std::string>& command, Duration limit) {
        std::array<int, 2> ends{};
        checked(::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
        socket_ = Descriptor(ends[0]);
        const Descriptor other_end(ends[1]);
        host.enter([&] { session_.emplace(command, limit, other_end.get()); });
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
    std::optional<Child> session_;
    std::array<std::byte, 65'536> record_{};
    bool established_ = false;
    bool refused_ = false;
};

} // namespace

void require_zenoh(const ZenohSettings& settings) {
    if (!std::filesystem::exists(peer_program())) {
        throw std::runtime_error("this build has no zenoh-c");
    }
    if (settings.quic) {
        run_command({"openssl", "version"});
    }
    if (settings.tuned && !std::filesystem::exists(std::string("/proc/sys/") + rto_floor_setting)) {
        throw std::runtime_error("tcp_rto_min_us needs Linux 6.11");
    }
}

void prepare_for_zenoh(const Host& host, std::vector<std::string> route,
                       const ZenohSettings& settings) {
    route.insert(route.begin(), {"ip", "route", "replace"});
    route.insert(route.end(), {"congctl", settings.tuned ? "bbr" : "cubic"});
    host.run(route);
    if (settings.tuned) {
        host.set_sysctl("net/ipv4/tcp_thin_linear_timeouts", "1");
        host.set_sysctl(rto_floor_setting, "2000");
    }
}

std::unique_ptr<Pipe> make_zenoh_worker(const Host& host, const MeshRole& role,
                                        const ZenohSettings& settings, Duration limit,
                                        const std::string& work) {
    const std::vector<std::string> command{peer_program(),
                                           work,
                                           role.name,
                                           role.peer,
                                           settings.tuned ? "express" : "batched",
                                           configuration(host, role, settings)};
    return std::make_unique<ZenohPipe>(host, command, limit);
}

std::unique_ptr<Pipe> make_zenoh_pipe(const Host& host, const MeshRole& role,
                                      const ZenohSettings& settings, Duration limit) {
    const char* const work = role.manner == Manner::Ask      ? "ask"
                             : role.manner == Manner::Answer ? "answer"
                                                             : "exchange";
    return make_zenoh_worker(host, role, settings, limit, work);
}

} // namespace taut::bench
