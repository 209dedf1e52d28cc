#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace taut::detail::messaging {

/// One member's subscriptions, indexed so that a topic is matched without trying each.
class Patterns {
public:
    /// Each counts as its length plus `overhead`. All of them then fit in one control.
    static constexpr std::size_t capacity = std::size_t{768} << 10;
    static constexpr std::size_t overhead = 10;

    Patterns() = default;
    Patterns(const Patterns&) = delete;
    Patterns& operator=(const Patterns&) = delete;

    /// False if there is no room, or the id is taken.
    bool add(std::uint64_t id, std::string_view pattern);
    void remove(std::uint64_t id);
    void clear();

    bool matches(std::string_view topic) const;

    /// In rising order.
    std::vector<std::uint64_t> matching(std::string_view topic) const;

    /// What every topic that matches begins with.
    std::string_view common_start() const;

    const std::map<std::uint64_t, std::string>& by_id() const { return by_id_; }

private:
    /// Follows the patterns that begin with `start`, until `found` gives true for an id.
    template <typename Found>
    bool search(std::string& start, std::string_view rest, const Found& found) const;

    std::map<std::uint64_t, std::string> by_id_;
    std::set<std::pair<std::string_view, std::uint64_t>> sorted_;
    std::size_t charged_ = 0;
};

} // namespace taut::detail::messaging
