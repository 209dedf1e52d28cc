#include "rig/host.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <fstream>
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

} // namespace taut::bench
