#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace taut::tools::file {

/// Like `dup`, but fails now, and not at the first use, if `fd` is open only the other way.
inline int dup_for(int access, int fd) {
    const int opened_for = fcntl(fd, F_GETFL) & O_ACCMODE;
    if (opened_for != access && opened_for != O_RDWR) {
        errno = EBADF;
        return -1;
    }
    return dup(fd);
}

/// Repeats a `read` or `write` until it gives a count or a real error. An inherited pipe may be
/// nonblocking, and that flag is shared with other programs, so it is not ours to change.
template <typename Call>
ssize_t block_on(int fd, short events, Call call) {
    while (true) {
        const ssize_t count = call();
        if (count >= 0 || (errno != EAGAIN && errno != EINTR)) {
            return count;
        }
        pollfd request{fd, events, 0};
        poll(&request, 1, -1);
    }
}

} // namespace taut::tools::file
