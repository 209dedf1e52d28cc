#include "services/messaging/patterns.h"

#include <algorithm>

namespace taut::detail::messaging {

bool Patterns::add(std::uint64_t id, std::string_view pattern) {
    if (charged_ + pattern.size() + overhead > capacity || by_id_.contains(id)) {
        return false;
    }
    sorted_.emplace(by_id_.emplace(id, pattern).first->second, id);
    charged_ += pattern.size() + overhead;
    return true;
}

void Patterns::remove(std::uint64_t id) {
    if (const auto found = by_id_.find(id); found != by_id_.end()) {
        charged_ -= found->second.size() + overhead;
        sorted_.erase({found->second, id});
        by_id_.erase(found);
    }
}

void Patterns::clear() {
    sorted_.clear();
    by_id_.clear();
    charged_ = 0;
}

template <typename Found>
bool Patterns::search(std::string& start, std::string_view rest, const Found& found) const {
    const std::size_t slash = rest.find('/');
    const std::size_t start_size = start.size();
    for (const std::string_view segment : {rest.substr(0, slash), std::string_view("*")}) {
        start.resize(start_size);
        start += segment;
        if (slash == std::string_view::npos) {
            for (auto next = sorted_.lower_bound({start, 0});
                 next != sorted_.end() && next->first == start; ++next) {
                if (found(next->second)) {
                    return true;
                }
            }
            continue;
        }
        start += '/';
        const auto next = sorted_.lower_bound({start, 0});
        if (next != sorted_.end() && next->first.starts_with(start) &&
            search(start, rest.substr(slash + 1), found)) {
            return true;
        }
    }
    return false;
}

std::string_view Patterns::common_start() const {
    if (sorted_.empty()) {
        return {};
    }
    const std::string_view first = sorted_.begin()->first;
    const auto differs = std::ranges::mismatch(first, sorted_.rbegin()->first).in1;
    return first.substr(
        0, std::min(static_cast<std::size_t>(differs - first.begin()), first.find('*')));
}

bool Patterns::matches(std::string_view topic) const {
    std::string start;
    return search(start, topic, [](std::uint64_t /*id*/) { return true; });
}

std::vector<std::uint64_t> Patterns::matching(std::string_view topic) const {
    std::vector<std::uint64_t> ids;
    std::string start;
    search(start, topic, [&](std::uint64_t id) {
        ids.push_back(id);
        return false;
    });
    std::ranges::sort(ids);
    return ids;
}

} // namespace taut::detail::messaging
