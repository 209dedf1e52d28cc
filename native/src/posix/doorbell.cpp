#include "doorbell.h"

#include <array>

#include "nonblocking.h"

namespace taut::detail {

Doorbell::Doorbell() {
    constexpr std::string_view failure = "cannot make a pipe";
    std::array<int, 2> ends{};
    checked(pipe(ends.data()), failure);
    descriptor_ = Descriptor(ends[0]);
    write_end_ = Descriptor(ends[1]);
    make_nonblocking(descriptor_, failure);
    make_nonblocking(write_end_, failure);
}

void Doorbell::ring() const {
    [[maybe_unused]] const auto written = write(write_end_.get(), "", 1); // Full is rung.
}

void Doorbell::clear() const {
    std::array<char, 4096> rings;
    while (read(fd(), rings.data(), rings.size()) == std::ssize(rings)) {
    }
}

} // namespace taut::detail
