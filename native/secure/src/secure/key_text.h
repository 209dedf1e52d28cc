#pragma once

#include <filesystem>
#include <string_view>

#include "secure/primitives.h"

namespace taut::secure {

/// A key is written `taut-key-1:<id>:<secret>`, the last two in hex. The 1 is the version.
inline constexpr std::string_view key_label = "taut-key-";
inline constexpr std::string_view key_version = "1";
inline constexpr std::size_t id_digits = 8;
inline constexpr std::size_t secret_digits = 64;

/// Takes from `text` all up to the first of `separators`, and that too, and gives what was before.
std::string_view take_until(std::string_view& text, std::string_view separators);

/// Takes a line from `text`, and gives it without its comment and the blanks around it.
std::string_view take_line(std::string_view& text);

bool starts_in_any_case(std::string_view text, std::string_view start);

/// Any part of a line may be a secret, so `where` and the cause are all that an error tells.
[[noreturn]] void refuse(const std::string& where, const std::string& cause);

/// Refuses what is longer than `limit`, or is not text.
void check_text(std::string_view text, std::size_t limit, const std::string& name);

/// A secret given in place of its file's name must not reach a log.
std::string name_for_errors(const std::string& kind, const std::filesystem::path& path);

/// A name between quotes, with all but printable ASCII as `\xNN`.
std::string in_quotes(std::string_view name);

/// A file's text, which is wiped afterwards. It stops one byte past `limit`.
class FileText {
public:
    FileText(const std::filesystem::path& path, std::size_t limit, const std::string& name);
    FileText(const FileText&) = delete;
    FileText& operator=(const FileText&) = delete;
    ~FileText() { wipe(bytes_); }

    std::string_view text() const { return text_in(bytes_); }

private:
    Bytes bytes_;
};

enum class Writing : std::uint8_t { NewFile, Append };

/// A file that this makes is private. The text is on the disk when it returns.
void write_private(const std::filesystem::path& path, std::string_view text, Writing how);

} // namespace taut::secure
