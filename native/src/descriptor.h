#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace taut::detail {

/// Gives the result of a system call, or throws `what: <errno as text>` if it is negative.
template <typename Result>
Result checked(Result result, std::string_view what) {
    if (result < 0) {
        const int error = errno;
        throw std::system_error(error, std::generic_category(), std::string(what));
    }
    return result;
}

/// Owns a file descriptor.
class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int fd) : fd_(fd) {}
    Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}

    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(fd_, other.fd_);
        return *this;
    }

    ~Descriptor() {
        if (fd_ >= 0) {
            close(fd_);
        }
    }

    int get() const { return fd_; }

private:
    int fd_ = -1;
};

} // namespace taut::detail
