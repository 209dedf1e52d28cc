#include "services/reports/recorder_tape.h"

#include <algorithm>
#include <cassert>
#include <utility>

namespace taut::detail {

bool Tape::add(Time time, std::string_view line, Keep keep) {
    if (line.size() > max_bytes_ / 2) {
        ++omitted_;
        whole_after_ = time;
        return true;
    }
    const bool is_full = older_bytes_ + recent_.size() + line.size() > max_bytes_;
    if (is_full) {
        drop_older_half();
    }
    if (recent_.size() + line.size() > recent_.capacity()) {
        recent_.reserve(max_bytes_); // Once, since growing would copy it while the node waits.
    }
    recent_ += line;
    entries_.push_back({time, static_cast<std::uint32_t>(line.size()), keep});
    assert(older_bytes_ + recent_.size() <= max_bytes_);
    return is_full;
}

void Tape::drop_older_half() {
    std::string_view rest = recent_;
    while (older_bytes_ + rest.size() > max_bytes_ / 2) {
        const Entry entry = entries_.front();
        entries_.pop_front();
        if (entry.keep == Keep::Long) {
            keep_long(rest.substr(0, entry.size));
        } else {
            ++omitted_;
        }
        whole_after_ = std::max(whole_after_, entry.time);
        rest.remove_prefix(entry.size);
    }
    recent_.erase(0, recent_.size() - rest.size());
    taken_ = 0;
}

void Tape::keep_long(std::string_view line) {
    older_.emplace_back(line);
    older_bytes_ += line.size();
    while (older_bytes_ > max_bytes_ / 8) {
        older_bytes_ -= older_.front().size();
        older_.pop_front();
        ++omitted_;
        ++omitted_long_;
    }
}

void Tape::copy_to(std::string& text) const {
    text.reserve(text.size() + older_bytes_ + recent_.size());
    for (const std::string& line : older_) {
        text += line;
    }
    text += recent_;
}

std::string_view Tape::take_news() {
    return std::string_view(recent_).substr(std::exchange(taken_, recent_.size()));
}

} // namespace taut::detail
