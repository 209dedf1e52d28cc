#pragma once

#include <sys/eventfd.h>

#include "descriptor.h"

namespace taut::detail {

/// A descriptor that is readable from `ring` until `clear`.
class Doorbell {
public:
    Doorbell()
        : descriptor_(checked(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "cannot make an eventfd")) {}

    /// Safe from any thread and in a signal handler.
    void ring() const { eventfd_write(fd(), 1); }

    void clear() const {
        eventfd_t rings = 0;
        eventfd_read(fd(), &rings);
    }

    int fd() const { return descriptor_.get(); }

private:
    Descriptor descriptor_;
};

} // namespace taut::detail
