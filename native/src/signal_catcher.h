#pragma once

#include <csignal>

#include "doorbell.h"

namespace taut::detail {

/// While it lives, a signal rings its doorbell. A signalfd would need the signal blocked in every
/// thread, which a library cannot arrange.
class SignalCatcher {
public:
    explicit SignalCatcher(int signal);
    SignalCatcher(const SignalCatcher&) = delete;
    SignalCatcher& operator=(const SignalCatcher&) = delete;
    ~SignalCatcher();

    const Doorbell& doorbell() const { return doorbell_; }

private:
    int signal_;
    Doorbell doorbell_;
    struct sigaction previous_{};
};

} // namespace taut::detail
