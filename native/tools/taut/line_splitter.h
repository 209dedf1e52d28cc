#pragma once

#include <optional>
#include <string>
#include <utility>

namespace taut::tools {

/// Cuts a stream into lines, holding no more of one than `max_size` allows.
class LineSplitter {
public:
    struct Line {
        std::string text; ///< Without its LF or CRLF, or the stream's byte order mark.
        bool too_long = false;
    };

    explicit LineSplitter(std::size_t max_size) : max_size_(max_size) {}

    void add(std::string_view bytes) { buffer_ += bytes; }

    /// The stream has ended, so a last line needs no newline.
    void finish() {
        if (!buffer_.empty() && buffer_.back() != '\n') {
            buffer_ += '\n';
        }
    }

    std::optional<Line> next() {
        if (skipping_) {
            const std::size_t end = buffer_.find('\n');
            skipping_ = end == std::string::npos;
            buffer_.erase(0, skipping_ ? end : end + 1);
        }
        const std::size_t end = buffer_.find('\n');
        if (end == std::string::npos) {
            const bool overflows = buffer_.size() > max_size_ + byte_order_mark.size() + 1;
            skipping_ = skipping_ || overflows;
            return overflows ? std::optional(Line{.too_long = true}) : std::nullopt;
        }
        std::string text = buffer_.substr(0, end);
        buffer_.erase(0, end + 1);
        if (std::exchange(first_, false) && text.starts_with(byte_order_mark)) {
            text.erase(0, byte_order_mark.size());
        }
        if (text.ends_with('\r')) {
            text.pop_back();
        }
        const bool too_long = text.size() > max_size_;
        return Line{std::move(text), too_long};
    }

private:
    static constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

    std::size_t max_size_;
    std::string buffer_;
    bool first_ = true;
    bool skipping_ = false;
};

} // namespace taut::tools
