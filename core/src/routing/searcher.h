#pragma once

#include <map>
#include <set>

#include "routing/post.h"
#include "routing/relay.h"

namespace taut::routing {

/// Finds routes that nobody knows yet, by asking every member to pass a `Search` on.
///
/// The first goes one relay deep, and is also a roll call. A second goes deeper, but only towards
/// the members that did not answer that, so in a well-connected mesh it spreads no further.
class Searcher {
public:
    Searcher(membership::Context& mesh, Post& post, const Relay& relay)
        : mesh_(mesh), post_(post), relay_(relay) {}

    bool mesh_is_small() const { return mesh_.cluster_size() <= largest_searched_mesh; }

    /// One search serves for all who are `sought`. Does nothing if one has only just gone.
    void search(std::span<const Life> sought);

    /// Passes it on. True if this node is sought, and has yet to answer often enough.
    bool on_search(const Entry& sender, const wire::Search& search);

    /// Gives its round trip, if it answers a recent search.
    std::optional<Duration> on_found(Life from, const wire::Found& found);

    void forget(Life life) { visits_.erase(life); }

private:
    /// The latest search of one origin's.
    struct Visit {
        std::uint64_t id = 0;
        Time at = Time::min();
        Via shortest{};
        unsigned answers = 0;
    };

    void pass_on(wire::Search search);

    membership::Context& mesh_;
    Post& post_;
    const Relay& relay_;
    std::map<Life, Visit> visits_;
    std::set<Life> neighbours_; ///< Who answered the last roll call.
    Time last_search_ = Time::min();
    bool called_roll_ = false; ///< The last search was one.
};

} // namespace taut::routing
