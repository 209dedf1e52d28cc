#include "file/input.h"

#include <fcntl.h>

#include "file/blocking.h"

namespace taut::tools::file {

using detail::checked;

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : "'" + path + "'"), failure_("cannot read " + name_),
      descriptor_(checked(path == "-" ? dup_for(O_RDONLY, STDIN_FILENO)
                                      : open(path.c_str(), O_RDONLY | O_NOCTTY),
                          failure_)) {
    const struct stat opened = status();
    if (S_ISDIR(opened.st_mode)) {
        throw std::runtime_error(name_ + " is a directory; to send one, pipe tar into --in -");
    }
    const off_t start = lseek(descriptor_.get(), 0, SEEK_CUR);
    if (S_ISREG(opened.st_mode) && start >= 0 && start < opened.st_size) {
        size_ = opened.st_size - start;
    }
}

Bytes Input::read(std::size_t limit) {
    if (ended_) {
        return {};
    }
    if (!before_reading_) {
        before_reading_ = status();
    }
    Bytes bytes(limit);
    const int fd = descriptor_.get();
    bytes.resize(
        checked(block_on(fd, POLLIN, [&] { return ::read(fd, bytes.data(), limit); }), failure_));
    hash_.add(bytes);
    if (bytes.empty()) {
        ended_ = true;
        check_unchanged();
    }
    return bytes;
}

struct stat Input::status() const {
    struct stat result{};
    checked(fstat(descriptor_.get(), &result), failure_);
    return result;
}

/// The digests would agree on a mixture of old and new bytes, which never was the file.
void Input::check_unchanged() const {
    const struct stat& before = *before_reading_;
    const struct stat now = status();
    if (S_ISREG(now.st_mode) &&
        (now.st_size != before.st_size || now.st_mtim.tv_sec != before.st_mtim.tv_sec ||
         now.st_mtim.tv_nsec != before.st_mtim.tv_nsec)) {
        throw std::runtime_error(name_ + " changed while it was being sent");
    }
}

} // namespace taut::tools::file
