#pragma once

#include <sched.h>

#include <cstddef>

namespace taut::bench {

/// While it lives, the calling thread keeps to one core: the `rank`th of those that it may use.
/// Left alone, the kernel often puts two threads that wake each other on the same core.
class OwnCore {
public:
    /// An urgent thread runs ahead of every ordinary process, where the system permits that.
    enum class Urgency : bool { Ordinary, Urgent };

    OwnCore(std::size_t rank, Urgency urgency);
    OwnCore(const OwnCore&) = delete;
    OwnCore& operator=(const OwnCore&) = delete;
    ~OwnCore();

private:
    cpu_set_t allowed_{};
};

/// While it lives, the calling thread runs ahead of every ordinary process, where the system
/// permits that. So do the threads and programs that it starts.
class Precedence {
public:
    Precedence();
    Precedence(const Precedence&) = delete;
    Precedence& operator=(const Precedence&) = delete;
    ~Precedence();
};

} // namespace taut::bench
