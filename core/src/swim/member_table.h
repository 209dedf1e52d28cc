#pragma once

#include <deque>
#include <map>
#include <memory>
#include <unordered_map>

#include "base/key_index.h"
#include "path/path.h"
#include "swim/stamp_window.h"

namespace taut::membership {

struct Entry {
    Member member;
    StampWindow stamps{};
    detail::Path path{detail::Route{member.endpoint}};
    bool spreading = false; ///< The rumour queue holds it.
    bool relayed = false;   ///< Its route has relays.
    Time heard_directly = Time::min();
    Time last_replied_to = Time::min();

    Duration least_ping = std::chrono::hours(1); ///< Of its last few dozen.

    /// The quickest of its recent pings, and the latest, however late.
    std::optional<Duration> quickest_ping{};
    Duration ping_took{};
    Time ping_answered = Time::min();

    detail::Route direct_route() const { return {member.endpoint, path.route.local}; }
};

/// The members that one node knows, itself included. Other parts refer to a member by its life,
/// which stops being found when the member restarts or is forgotten.
class MemberTable {
public:
    explicit MemberTable(Member self);
    MemberTable(const MemberTable&) = delete;
    MemberTable& operator=(const MemberTable&) = delete;

    Entry& self() { return *self_; }
    const Entry& self() const { return *self_; }
    Entry* find(Life life) const { return by_life_.find(life); }
    Entry* find(std::string_view name) const;
    const std::map<std::string_view, std::shared_ptr<Entry>>& by_name() const { return by_name_; }
    std::size_t size() const { return by_name_.size(); }

    /// For the connection to a member in the table, which may outlast its place there.
    std::shared_ptr<detail::Path> share_path(const Member& member) const {
        const std::shared_ptr<Entry>& entry = by_name_.at(member.name);
        return {entry, &entry->path};
    }

    /// The other members that are alive or suspect, in no order.
    const std::vector<Entry*>& live() const { return live_; }

    /// Equal on two nodes that hold the same lives live, at the same incarnations.
    std::uint32_t digest() const { return digest_; }

    /// True once any member has died, left or been replaced.
    bool has_lost_any() const { return !departures_.empty() || !erased_.empty(); }

    /// Adds a live member whose name and life are both new.
    Entry& insert(Member member);
    void update(Entry& entry, MemberState state, Incarnation incarnation, Time now);
    void erase(Entry& entry);

    struct Departure {
        Entry* entry = nullptr;
        Time time{};
    };

    /// The member that has been dead or gone for longest.
    std::optional<Departure> oldest_departure() const;

    /// Up to `count` different live members that are `wanted`. The view lasts until the next call.
    template <typename Wanted>
    std::span<Entry* const> sample(std::size_t count, detail::Random& random, Wanted wanted) {
        std::size_t taken = 0;
        for (std::size_t tried = 0; tried < live_.size() && taken < count; ++tried) {
            const auto skip = static_cast<std::size_t>(random.below(live_.size() - tried));
            std::swap(live_[tried], live_[tried + skip]);
            if (wanted(*live_[tried])) {
                std::swap(live_[taken++], live_[tried]);
            }
        }
        return std::span(live_).first(taken);
    }

private:
    void unlist(Entry& entry);
    void toggle_in_digest(const Member& member);

    std::map<std::string_view, std::shared_ptr<Entry>> by_name_;
    detail::KeyIndex<Entry> by_life_;
    Entry* self_ = nullptr;
    std::vector<Entry*> live_;
    std::deque<Departure> departures_;
    std::uint32_t digest_ = 0;

    /// The last stamp of each of the lives erased most recently, or else a life that came back
    /// could have its old packets replayed.
    std::unordered_map<Life, Stamp> last_stamps_;
    std::deque<Life> erased_;
};

} // namespace taut::membership
