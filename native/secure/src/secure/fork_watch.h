#pragma once

#include <sys/mman.h>

#include <atomic>
#include <memory>

#include "descriptor.h"

namespace taut::secure {

/// Nonces are counters, so two processes that went on from one fork would repeat them. Whichever
/// seals first goes on, and the other never seals again.
class ForkWatch {
public:
    ForkWatch() {
        void* const page =
            mmap(nullptr, sizeof(Turn), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        detail::checked(page == MAP_FAILED ? -1 : 0, "cannot map a page");
        shared_ = std::construct_at(static_cast<Turn*>(page), 0);
    }
    ForkWatch(const ForkWatch&) = delete;
    ForkWatch& operator=(const ForkWatch&) = delete;
    ~ForkWatch() { munmap(shared_, sizeof(Turn)); }

    /// The program has had control.
    void begin_run() { checked_ = false; }

    bool may_seal() {
        if (!std::exchange(checked_, true) && !overtaken_) {
            std::size_t expected = turn_++;
            overtaken_ = !shared_->compare_exchange_strong(expected, turn_);
        }
        return !overtaken_;
    }

private:
    using Turn = std::atomic<std::size_t>;

    Turn* shared_ = nullptr; ///< A fork shares this, and copies the rest.
    std::size_t turn_ = 0;
    bool checked_ = false;
    bool overtaken_ = false;
};

} // namespace taut::secure
