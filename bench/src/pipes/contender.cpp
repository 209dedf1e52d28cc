#include "pipes/contender.h"

#include <stdexcept>
#include <thread>

#include "pipes/quic_download.h"

namespace taut::bench {

using namespace std::chrono_literals;

namespace {

/// The usual `net.core.rmem_max`, and so the most that an unprivileged program gets by asking.
constexpr std::size_t stock_socket_buffer = 212'992;

Contender with_repair(const std::string& budget) {
    return {"taut-r" + budget, "taut, repair " + budget,
            TautSettings{.config = {.redundancy = std::stod(budget)}}};
}

} // namespace

const std::vector<Contender>& all_contenders() {
    static const std::vector<Contender> contenders = {
        {"tcp", "TCP", TcpSettings{}},
        {"tcp-tuned-cubic", "tuned TCP, CUBIC", TcpSettings{"cubic", true}},
        {"tcp-tuned-bbr", "tuned TCP, BBR", TcpSettings{"bbr", true}},
        {"enet", "ENet", EnetSettings{}},
        {"taut", "taut", TautSettings{}},
        {"taut-class1", "taut, class 1", TautSettings{.cls = Class::ReliableUnordered}},
        {"taut-floor2", "taut, floor 2 ms", TautSettings{.config = {.rto_floor = 2ms}}},
        {"taut-fixed", "taut, fixed 64",
         TautSettings{.config = {.window_pkts = 64, .congestion = Congestion::Fixed}}},
        {"taut-stock", "taut, stock buffers", TautSettings{.socket = {stock_socket_buffer}}},
        {"taut-sealed", "taut, sealed", TautSettings{.sealed = true}},
        with_repair("0.25"),
        with_repair("0.5"),
        with_repair("1"),
        with_repair("2"),
        with_repair("4"),
        {"taut-r4-sealed", "taut, repair 4, sealed",
         TautSettings{.config = {.redundancy = 4}, .sealed = true}},
        {"bbr", "BBR", TcpSettings{"bbr"}},
        {"cubic", "CUBIC", TcpSettings{"cubic"}},
        {"ngtcp2", "ngtcp2", QuicSettings{}},
        {"zenoh", "Zenoh", ZenohSettings{}},
        {"zenoh-tuned", "Zenoh, lease 300 ms", ZenohSettings{300ms}},
        {"taut-send", "taut, by send", TautSettings{.always_sends = true}},
        {"zenoh-peer", "Zenoh", ZenohSettings{.router = false}},
        {"zenoh-peer-tuned", "Zenoh, tuned", ZenohSettings{.tuned = true, .router = false}},
        {"zenoh-peer-quic", "Zenoh, QUIC", ZenohSettings{.quic = true, .router = false}},
    };
    return contenders;
}

const Contender& contender_named(const std::string& name) {
    for (const Contender& contender : all_contenders()) {
        if (contender.name == name) {
            return contender;
        }
    }
    throw std::invalid_argument("no transport is called " + name);
}

PipePair Contender::make_pipes(const Host& a, const Host& b, std::size_t message_size) const {
    if (const auto* taut = std::get_if<TautSettings>(&settings)) {
        return make_taut_pipes(a, b, *taut);
    }
    if (const auto* tcp = std::get_if<TcpSettings>(&settings)) {
        return make_tcp_pipes(a, b, *tcp, message_size);
    }
    return make_enet_pipes(a, b);
}

std::optional<std::string> Contender::obstacle() const {
    try {
        if (std::holds_alternative<QuicSettings>(settings)) {
            QuicDownload::require_programs();
        } else if (const auto* zenoh = std::get_if<ZenohSettings>(&settings)) {
            require_zenoh(*zenoh);
        } else {
            make_pipes(Host::loopback(), Host::loopback(), 1);
        }
        return std::nullopt;
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

void establish_all(const std::vector<Pipe*>& pipes, Duration pause) {
    const Time limit = monotonic_now() + longest_handshake;
    while (monotonic_now() < limit) {
        bool all = true;
        for (Pipe* pipe : pipes) {
            all = pipe->establish() && all;
        }
        if (all) {
            return;
        }
        std::this_thread::sleep_for(pause);
    }
    throw std::runtime_error("a handshake took more than 30 s on a link without loss");
}

} // namespace taut::bench
