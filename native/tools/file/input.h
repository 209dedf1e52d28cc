#pragma once

#include <sys/stat.h>

#include "descriptor.h"
#include "file/sha256.h"

namespace taut::tools::file {

/// What is being sent: a file, a device or, for `-`, standard input. Its calls may block, and throw
/// `std::runtime_error`.
class Input {
public:
    explicit Input(const std::string& path);

    /// The bytes to expect, where that is known. Some files, as under /sys, only pretend to a size.
    std::optional<std::uint64_t> size() const { return size_; }

    /// The next bytes, up to `limit` and as soon as there are any. Empty at the end, and ever
    /// after.
    Bytes read(std::size_t limit);

    /// Of the bytes read so far.
    Digest digest() const { return hash_.digest(); }

private:
    struct stat status() const;
    void check_unchanged() const;

    std::string name_;
    std::string failure_;
    detail::Descriptor descriptor_;
    std::optional<struct stat> before_reading_;
    std::optional<std::uint64_t> size_;
    Sha256 hash_;
    bool ended_ = false;
};

} // namespace taut::tools::file
