#include "rig/link.h"

#include <fstream>
#include <sstream>

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// netem sits on a router between the hosts. On a host's own device it would see segmentation
/// batches, drop them whole, and hold the sender's socket buffer for the length of the delay.
void make_veth(const Host& host, const Host& router, const std::string& port, std::uint32_t peer) {
    // With one hardware address everywhere, no ARP has to cross the lossy link.
    const std::string hardware = "02:00:00:00:00:01";
    router.run({"ip", "link", "add", port, "address", hardware, "type", "veth", "peer", "name",
                device_name, "address", hardware, "netns", host.path()});
    host.run({"ethtool", "--offload", device_name, "tx", "off", "tso", "off", "gso", "off"});
    host.bring_up(device_name, {dotted(host.ipv4()), "peer", dotted(peer)});
    router.bring_up(port, {dotted(router.ipv4()), "peer", dotted(host.ipv4())});
}

/// netem reorders by sending a packet at once, ahead of those that it is holding.
bool netem_can_reorder(const Impairments& impairments) {
    return impairments.reorder == 0 || impairments.delay + impairments.jitter > 0ms;
}

bool kernel_has_netem() {
    const Host scratch = Host::anonymous(0);
    try {
        scratch.run({"tc", "qdisc", "add", "dev", "lo", "root", "netem"});
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

std::uint64_t bytes_sent(const Host& host, std::uint64_t header_per_packet) {
    std::ifstream table;
    host.enter([&] { table.open("/proc/thread-self/net/dev"); });
    for (std::string line; std::getline(table, line);) {
        if (line.find(device_name) != std::string::npos) {
            // Eight columns for receiving come first, then bytes and packets sent.
            std::istringstream columns(line.substr(line.find(':') + 1));
            std::array<std::uint64_t, 10> counters{};
            for (std::uint64_t& counter : counters) {
                columns >> counter;
            }
            return counters[8] - header_per_packet * counters[9];
        }
    }
    throw std::runtime_error("the link's device has disappeared");
}

} // namespace

const char* name_of(Backend backend) {
    return backend == Backend::Tun ? "tun" : "netem";
}

std::vector<std::string> netem_command(const std::string& device, const Impairments& impairments) {
    if (impairments.fade > 0ms) {
        throw std::invalid_argument("netem has no fades in time: use the tun back end");
    }
    if (!netem_can_reorder(impairments)) {
        throw std::invalid_argument("netem cannot reorder with neither delay nor jitter: use the "
                                    "tun back end, or --reorder 0");
    }
    // tc refuses to reorder with a delay of zero, whatever the jitter.
    const Duration delay =
        std::max<Duration>(impairments.delay, impairments.reorder > 0 ? 1us : 0us);
    const auto percent = [](double share) { return std::to_string(share * 100) + "%"; };
    const auto time = [](Duration duration) { return std::to_string(duration / 1us) + "us"; };
    std::vector<std::string> command{"tc", "qdisc", "replace", "dev", device, "root", "netem"};
    command.insert(command.end(),
                   {"limit", device_queue_packets, "delay", time(delay), time(impairments.jitter),
                    "loss", percent(impairments.loss), "duplicate", percent(impairments.dup),
                    "reorder", percent(impairments.reorder)});
    return command;
}

Backend choose_backend(const std::string& wanted, const Impairments& impairments) {
    static const bool has_netem = kernel_has_netem();
    if (wanted == "netem" && !has_netem) {
        throw std::runtime_error("this kernel has no netem, or tc is missing: use --backend tun");
    }
    const bool suits = has_netem && impairments.fade == 0ms && netem_can_reorder(impairments);
    return wanted == "netem" || (wanted == "auto" && suits) ? Backend::Netem : Backend::Tun;
}

Link::Link(std::vector<Host> hosts, Backend backend, std::uint64_t seed)
    : hosts_(std::move(hosts)), backend_(backend) {
    if (backend == Backend::Netem) {
        router_ = Host::anonymous(0x0a4d0001);
        router_->set_sysctl("net/ipv4/ip_forward", "1");
        make_veth(a(), *router_, "to-a", b().ipv4());
        make_veth(b(), *router_, "to-b", a().ipv4());
        return;
    }
    board_ = std::make_unique<Switchboard>(hosts_, seed);
}

void Link::impair(const Impairments& impairments) {
    sim::validate(impairments);
    if (router_) {
        router_->run(netem_command("to-a", impairments));
        router_->run(netem_command("to-b", impairments));
        return;
    }
    board_->for_each_way(
        [&](std::size_t /*from*/, std::size_t /*to*/, Way& way) { way.impair(impairments); });
}

std::uint64_t Link::wire_bytes() const {
    const std::uint64_t ethernet_header = backend_ == Backend::Netem ? 14 : 0;
    return bytes_sent(a(), ethernet_header) + bytes_sent(b(), ethernet_header);
}

} // namespace taut::bench
