#include "rig/switchboard.h"

#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <sys/ioctl.h>

#include "base/random.h"
#include "rig/cores.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// A TUN device offers no offloads unless asked, so the kernel hands over single packets.
Descriptor make_tun(const Host& host) {
    Descriptor device;
    host.enter([&] {
        device = own(::open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC), "open /dev/net/tun");
        ifreq request{};
        std::string_view(device_name).copy(request.ifr_name, IFNAMSIZ - 1);
        request.ifr_flags = IFF_TUN | IFF_NO_PI;
        checked(::ioctl(device.get(), TUNSETIFF, &request), "make a TUN device");
    });
    host.bring_up(device_name, {dotted(host.ipv4()) + "/16"});
    return device;
}

} // namespace

std::vector<Host> anonymous_hosts(std::size_t count) {
    std::vector<Host> hosts;
    hosts.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        hosts.push_back(Host::anonymous(address_of_host(i)));
    }
    return hosts;
}

Switchboard::Switchboard(const std::vector<Host>& hosts, std::uint64_t seed) {
    devices_.reserve(hosts.size());
    for (const Host& host : hosts) {
        devices_.push_back(make_tun(host));
    }
    std::uint64_t ways_made = 0;
    for (std::size_t from = 0; from < hosts.size(); ++from) {
        auto& ways = ways_.emplace_back(hosts.size());
        std::vector<Forwarder::Exit> exits(hosts.size());
        for (std::size_t to = 0; to < hosts.size(); ++to) {
            if (to != from) {
                ways[to] = std::make_unique<Way>(detail::derive(seed, ways_made++));
                exits[to] = {devices_[to].get(), ways[to].get()};
            }
        }
        forwarders_.emplace_back(devices_[from].get(), std::move(exits));
    }
}

void Switchboard::for_each_way(const std::function<void(std::size_t, std::size_t, Way&)>& action) {
    for (std::size_t from = 0; from < ways_.size(); ++from) {
        for (std::size_t to = 0; to < ways_.size(); ++to) {
            if (to != from) {
                action(from, to, way(from, to));
            }
        }
    }
}

void Switchboard::share_one_transmitter() {
    for_each_way([this](std::size_t /*from*/, std::size_t /*to*/, Way& each) {
        each.share_transmitter_of(way(0, 1));
    });
}

void Switchboard::add_forwarders_to(Reactor& reactor) {
    for (Forwarder& forwarder : forwarders_) {
        reactor.add(forwarder);
    }
}

Carrier::Carrier(const std::vector<Switchboard*>& boards, Traffic traffic)
    : reactor_(traffic == Traffic::Light ? latency_tick : Duration{}) {
    for (Switchboard* board : boards) {
        if (board != nullptr) {
            board->add_forwarders_to(reactor_);
        }
    }
    thread_ = std::async(std::launch::async, [this, traffic] {
        std::optional<OwnCore> core;
        if (traffic == Traffic::Light) {
            core.emplace(1, OwnCore::Urgency::Urgent);
        }
        while (!stopping_) {
            reactor_.run_until(monotonic_now() + 50ms);
        }
    });
}

void Carrier::check() {
    if (thread_.wait_for(0s) == std::future_status::ready) {
        thread_.get();
    }
}

} // namespace taut::bench
