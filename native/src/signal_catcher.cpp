#include "signal_catcher.h"

#include <array>
#include <atomic>
#include <thread>

namespace taut::detail {
namespace {

std::array<std::atomic<const Doorbell*>, NSIG> doorbells;
std::atomic<int> handlers_running;

void handle_signal(int signal) {
    const int interrupted_errno = errno;
    ++handlers_running;
    if (const Doorbell* const doorbell = doorbells[signal]) {
        doorbell->ring();
    }
    --handlers_running;
    errno = interrupted_errno;
}

} // namespace

SignalCatcher::SignalCatcher(int signal) : signal_(signal) {
    const auto refuse = [signal](int error) {
        throw std::system_error(error, std::generic_category(),
                                "cannot catch signal " + std::to_string(signal));
    };
    if (signal <= 0 || signal >= NSIG) {
        refuse(EINVAL);
    }
    const Doorbell* none = nullptr;
    if (!doorbells[signal].compare_exchange_strong(none, &doorbell_)) {
        refuse(EBUSY);
    }
    struct sigaction action{};
    action.sa_handler = handle_signal;
    action.sa_flags = SA_RESTART;
    if (sigaction(signal, &action, &previous_) < 0) {
        doorbells[signal] = nullptr;
        refuse(errno);
    }
}

SignalCatcher::~SignalCatcher() {
    sigaction(signal_, &previous_, nullptr);
    doorbells[signal_] = nullptr;
    // A handler on another thread may still hold the doorbell.
    while (handlers_running > 0) {
        std::this_thread::yield();
    }
}

} // namespace taut::detail
