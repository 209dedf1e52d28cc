#include "rig/cores.h"

#include "rig/posix.h"

namespace taut::bench {

OwnCore::OwnCore(std::size_t rank, Urgency urgency) {
    checked(::sched_getaffinity(0, sizeof allowed_, &allowed_), "sched_getaffinity");
    std::vector<int> cores;
    for (int core = 0; core < CPU_SETSIZE; ++core) {
        if (CPU_ISSET(core, &allowed_)) {
            cores.push_back(core);
        }
    }
    cpu_set_t chosen{};
    CPU_SET(cores[rank % cores.size()], &chosen);
    checked(::sched_setaffinity(0, sizeof chosen, &chosen), "sched_setaffinity");
    if (urgency == Urgency::Urgent) {
        // A refusal costs only accuracy, which each run measures.
        const sched_param lowest{.sched_priority = 1};
        ::sched_setscheduler(0, SCHED_RR | SCHED_RESET_ON_FORK, &lowest);
    }
}

OwnCore::~OwnCore() {
    const sched_param ordinary{};
    ::sched_setscheduler(0, SCHED_OTHER, &ordinary);
    ::sched_setaffinity(0, sizeof allowed_, &allowed_);
}

Precedence::Precedence() {
    const sched_param above_programs{.sched_priority = 2};
    ::sched_setscheduler(0, SCHED_RR, &above_programs);
}

Precedence::~Precedence() {
    const sched_param ordinary{};
    ::sched_setscheduler(0, SCHED_OTHER, &ordinary);
}

} // namespace taut::bench
