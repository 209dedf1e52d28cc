#include "rig/host.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace taut::bench {
namespace {

Descriptor present_namespace() {
    return own(::open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC), "open own namespace");
}

/// Brings the thread back to the namespace that it was in.
class ReturnTicket {
public:
    ~ReturnTicket() { ::setns(home_.get(), CLONE_NEWNET); }

private:
    Descriptor home_ = present_namespace();
};

} // namespace

Host Host::loopback() {
    return {Descriptor(), INADDR_LOOPBACK};
}

Host Host::anonymous(std::uint32_t ipv4) {
    const ReturnTicket ticket;
    checked(::unshare(CLONE_NEWNET),
            "a link needs root, to make network namespaces (`loopback` and `simnet` do not)");
    return {present_namespace(), ipv4};
}

Host Host::named(const std::string& name, std::uint32_t ipv4) {
    const std::string path = "/run/netns/" + name;
    return {own(::open(path.c_str(), O_RDONLY | O_CLOEXEC), path.c_str()), ipv4};
}

std::string Host::path() const {
    return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(space_.get());
}

void Host::enter(const std::function<void()>& action) const {
    if (space_.get() < 0) {
        action();
        return;
    }
    const ReturnTicket ticket;
    checked(::setns(space_.get(), CLONE_NEWNET), "entering a network namespace needs root");
    action();
}

void Host::run(const std::vector<std::string>& command) const {
    enter([&] { run_command(command); });
}

void Host::set_sysctl(const std::string& path, const std::string& value) const {
    enter([&] {
        if (!(std::ofstream("/proc/sys/" + path) << value << std::flush)) {
            throw std::runtime_error("cannot write /proc/sys/" + path);
        }
    });
}

void Host::bring_up(const std::string& device, const std::vector<std::string>& address) const {
    if (std::filesystem::exists("/proc/sys/net/ipv6")) {
        // Router solicitations would count as wire bytes.
        set_sysctl("net/ipv6/conf/" + device + "/disable_ipv6", "1");
    }
    std::vector<std::string> command{"ip", "address", "add", "dev", device};
    command.insert(command.end(), address.begin(), address.end());
    run(command);
    run({"ip", "link", "set", device, "txqueuelen", device_queue_packets, "arp", "off", "up"});
}

std::uint64_t Host::receive_buffer_overflows() const {
    std::ifstream table;
    enter([&] { table.open("/proc/thread-self/net/snmp"); });
    // Each protocol has a line of names, and then one of values.
    for (std::string names, values; std::getline(table, names) && std::getline(table, values);) {
        std::istringstream name_words(names);
        std::istringstream value_words(values);
        for (std::string name, value; name_words >> name && value_words >> value;) {
            if (names.starts_with("Udp:") && name == "RcvbufErrors") {
                return std::stoull(value);
            }
        }
    }
    throw std::runtime_error("/proc/net/snmp does not count UDP's RcvbufErrors");
}

} // namespace taut::bench
