#pragma once

#include <fcntl.h>

#include "descriptor.h"

namespace taut::detail {

/// And closed on `exec`.
inline void make_nonblocking(const Descriptor& descriptor, std::string_view failure) {
    checked(fcntl(descriptor.get(), F_SETFL, O_NONBLOCK), failure);
    checked(fcntl(descriptor.get(), F_SETFD, FD_CLOEXEC), failure);
}

} // namespace taut::detail
