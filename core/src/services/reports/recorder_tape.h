#pragma once

#include <deque>
#include <string>

#include "taut/types.h"

namespace taut::detail {

/// The latest lines of a recording, within a size. Busy traffic fills that in seconds, so the
/// rare lines that explain a verdict are kept for longer, in a part of their own.
class Tape {
public:
    enum class Keep : std::uint8_t { Briefly, Long };

    explicit Tape(std::size_t max_bytes) : max_bytes_(max_bytes) {}

    /// True if older lines were dropped to make room.
    bool add(Time time, std::string_view line, Keep keep);

    /// Appends every line that is kept, in order.
    void copy_to(std::string& text) const;

    /// The lines since the last call. Some are missing if `add` has given true since then.
    std::string_view take_news();

    std::uint64_t omitted() const { return omitted_; }
    std::uint64_t omitted_long() const { return omitted_long_; }

    /// The time of the last line that was dropped.
    Time whole_after() const { return whole_after_; }

private:
    struct Entry {
        Time time;
        std::uint32_t size;
        Keep keep;
    };

    void drop_older_half();
    void keep_long(std::string_view line);

    std::size_t max_bytes_;
    std::string recent_;
    std::deque<Entry> entries_; ///< One for each line of `recent_`.
    std::size_t taken_ = 0;     ///< Bytes of `recent_`.
    std::deque<std::string> older_;
    std::size_t older_bytes_ = 0;
    std::uint64_t omitted_ = 0;
    std::uint64_t omitted_long_ = 0;
    Time whole_after_{};
};

} // namespace taut::detail
