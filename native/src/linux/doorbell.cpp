#include "doorbell.h"

#include <sys/eventfd.h>

namespace taut::detail {

Doorbell::Doorbell()
    : descriptor_(checked(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC), "cannot make an eventfd")) {}

void Doorbell::ring() const {
    eventfd_write(fd(), 1);
}

void Doorbell::clear() const {
    eventfd_t rings = 0;
    eventfd_read(fd(), &rings);
}

} // namespace taut::detail
