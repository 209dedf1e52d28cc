#include "routing/searcher.h"

namespace taut::routing {
namespace {

using namespace std::chrono_literals;

/// A member that searches more often than this is not helped.
constexpr Duration least_gap = 10ms;

/// How long an answer, or the way that a search came, is news.
constexpr Duration fresh_for = 4s;

constexpr unsigned most_answers = 3;

} // namespace

void Searcher::search(std::span<const Life> sought) {
    if (last_search_ > mesh_.now - 2 * least_gap) {
        return;
    }
    const bool deep = called_roll_ && last_search_ > mesh_.now - fresh_for;
    called_roll_ = !deep;
    last_search_ = mesh_.now;
    wire::Search search{.trail = {mesh_.self().life, {}}, .id = post_.next_stamp()};
    for (const Life life : sought) {
        search.sought.add(life, search.id);
        const auto visit = visits_.find(life);
        if (visit != visits_.end() && visit->second.at > mesh_.now - fresh_for &&
            search.seen.size() < wire::max_seen_trails) {
            search.seen.push_back({life, visit->second.shortest});
        }
    }
    search.onward = search.sought;
    if (deep) {
        search.depth = wire::max_relays;
        for (const Entry* entry : mesh_.table.live()) {
            if (!neighbours_.contains(entry->member.life)) {
                search.onward.add(entry->member.life, search.id);
            }
        }
    } else {
        neighbours_.clear();
    }
    for (const Entry* entry : mesh_.table.live()) {
        post_.send(*entry, {}, post_.clock(), search);
    }
}

bool Searcher::on_search(const Entry& sender, const wire::Search& search) {
    const Life self = mesh_.self().life;
    const auto& [origin, via] = search.trail;
    if (sender.member.life != (via.empty() ? origin : via.back()) || origin == self ||
        via.contains(self) || mesh_.table.find(origin) == nullptr) {
        return false;
    }
    Visit& visit = visits_[origin];
    const bool is_new = search.id > visit.id && visit.at <= mesh_.now - least_gap;
    if (is_new) {
        visit = {search.id, mesh_.now};
    } else if (search.id != visit.id) {
        return false;
    }
    const bool is_sought = search.sought.has(self, search.id);
    // The quickest way here may have too many relays to go any further.
    if (is_new || via.size() < visit.shortest.size()) {
        visit.shortest = via;
        pass_on(search);
        if (via.empty() && search.depth == 1 && !is_sought) {
            post_.send(sender, {}, post_.clock(), wire::Found{search.id, {}});
        }
    }
    if (!is_sought || visit.answers == most_answers) {
        return false;
    }
    ++visit.answers;
    return true;
}

void Searcher::pass_on(wire::Search search) {
    Via& via = search.trail.via;
    // Views of the mesh's size differ, so a relay allows more than an origin does.
    if (!mesh_.self().relays || via.size() == search.depth ||
        mesh_.cluster_size() > 2 * largest_searched_mesh) {
        return;
    }
    if (relay_.is_behind(mesh_.now)) {
        return; // Each answer would join the queue that has set off the search.
    }
    via.push_back(mesh_.self().life);
    const wire::LifeFilter& wanted = via.size() == search.depth ? search.sought : search.onward;
    for (const Entry* entry : mesh_.table.live()) {
        const Life life = entry->member.life;
        if (wanted.has(life, search.id) && life != search.trail.origin && !via.contains(life)) {
            post_.send(*entry, {}, post_.clock(), search);
        }
    }
}

std::optional<Duration> Searcher::on_found(Life from, const wire::Found& found) {
    const std::uint64_t now = std::max(post_.clock(), found.id);
    const Duration age = std::chrono::microseconds(now - found.id);
    if (last_search_ <= mesh_.now - fresh_for || age > fresh_for) {
        return std::nullopt;
    }
    if (found.via.empty()) {
        neighbours_.insert(from);
    }
    return age;
}

} // namespace taut::routing
