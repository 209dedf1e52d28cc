#include "secure/key_text.h"

#include <fcntl.h>
#include <strings.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "descriptor.h"

namespace taut::secure {
namespace {

/// In UTF-8: space, tab, no-break space, zero-width space, and the byte-order mark, which lands in
/// the middle when files are joined.
constexpr std::array<std::string_view, 5> blanks{" ", "\t", "\xc2\xa0", "\xe2\x80\x8b",
                                                 "\xef\xbb\xbf"};

std::string_view without_blanks(std::string_view text) {
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        for (const std::string_view blank : blanks) {
            text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
            text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
        }
    }
    return text;
}

/// Moves the bytes to a larger buffer, and leaves no copy.
void grow_wiping(Bytes& bytes, std::size_t size) {
    Bytes larger(size);
    std::ranges::copy(bytes, larger.begin());
    wipe(bytes);
    bytes = std::move(larger);
}

void write_all(int fd, std::string_view text, const std::string& failure) {
    while (!text.empty()) {
        const auto count = write(fd, text.data(), text.size());
        if (count >= 0 || errno != EINTR) {
            text.remove_prefix(static_cast<std::size_t>(detail::checked(count, failure)));
        }
    }
    detail::checked(fsync(fd), failure);
}

} // namespace

std::string_view take_until(std::string_view& text, std::string_view separators) {
    const std::string_view taken = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(taken.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    return taken;
}

bool starts_in_any_case(std::string_view text, std::string_view start) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length is checked first.
    return text.size() >= start.size() && strncasecmp(text.data(), start.data(), start.size()) == 0;
}

std::string_view take_line(std::string_view& text) {
    std::string_view line = take_until(text, "\r\n");
    return without_blanks(take_until(line, "#"));
}

void refuse(const std::string& where, const std::string& cause) {
    throw std::invalid_argument(where + ": " + cause);
}

void check_text(std::string_view text, std::size_t limit, const std::string& name) {
    if (text.size() > limit) {
        refuse(name, "it is larger than the limit of " + std::to_string(limit / 1024) + " KiB");
    }
    if (text.find('\0') != std::string_view::npos) {
        refuse(name, "it has zero bytes, so it is UTF-16 or not text. Save it as UTF-8");
    }
}

std::string name_for_errors(const std::string& kind, const std::filesystem::path& path) {
    for (const char* const start : {"taut-key-1:", "taut-identity-1:", "taut-authority-1:"}) {
        if (strcasestr(path.c_str(), start) != nullptr) {
            return kind + " (its name looks like a key; give the file's name)";
        }
    }
    return kind + " " + path.string();
}

std::string in_quotes(std::string_view name) {
    std::string text = "\"";
    for (const char letter : name) {
        if (letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\') {
            text += letter;
        } else {
            append_hex(text += "\\x", bytes_in({&letter, 1}));
        }
    }
    return text + '"';
}

/// Not a stream, whose own buffer would keep a copy.
FileText::FileText(const std::filesystem::path& path, std::size_t limit, const std::string& name) {
    const std::string failure = "cannot read " + name;
    const detail::Descriptor file(
        detail::checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), failure));
    std::size_t size = 0;
    while (size <= limit) {
        if (size == bytes_.size()) {
            grow_wiping(bytes_, std::min(2 * size + 4096, limit + 1));
        }
        const auto count = read(file.get(), &bytes_[size], bytes_.size() - size);
        if (count < 0 && errno == EINTR) {
            continue;
        }
        if (detail::checked(count, failure) == 0) {
            break;
        }
        size += static_cast<std::size_t>(count);
    }
    bytes_.resize(size);
}

void write_private(const std::filesystem::path& path, std::string_view text, Writing how) {
    const std::string failure = "cannot write " + path.string();
    const int flags =
        O_WRONLY | O_CLOEXEC | O_CREAT | (how == Writing::NewFile ? O_EXCL : O_APPEND);
    const detail::Descriptor file(detail::checked(open(path.c_str(), flags, 0600), failure));
    try {
        write_all(file.get(), text, failure);
    } catch (const std::system_error&) {
        if (how == Writing::NewFile) {
            unlink(path.c_str()); // Or half a file would stand in the way of the next try.
        }
        throw;
    }
    // A new file's name is on the disk only once its folder is.
    const std::filesystem::path folder = std::filesystem::absolute(path).parent_path();
    const detail::Descriptor parent(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
    fsync(parent.get());
}

} // namespace taut::secure
