#pragma once

#include "process.h"
#include "route_watch.h"

namespace taut::mesh {

/// Starts and ends processes, and runs the event loop.
class Cluster {
public:
    explicit Cluster(World& shared);

    /// Those of the spine keep their addresses, and are the others' introducers.
    const std::vector<std::string>& names() const { return names_; }
    const std::vector<Process*>& processes() const { return active_; }
    Process* at(std::size_t place) const;
    std::optional<std::size_t> free_place();

    /// Gives null if the address is taken.
    Process* start(const std::string& name, std::size_t place, bool joins = true);

    /// Ends the process without a word.
    void end(Process& process);

    /// Asks `done` after each instant, and gives true as soon as it does. A failure gives false.
    bool run_until(Time end, const std::function<bool()>& done = {});
    bool run_for(Duration duration, const std::function<bool()>& done = {}) {
        return run_until(world.now() + duration, done);
    }

    /// Called when a node has left, aborted or yielded, and its process has ended.
    std::function<void(const Life&)> on_stopped;

    World& world;
    Ledger ledger{world};
    Chatter chatter{world};
    Traffic traffic{world, ledger, chatter};
    RouteWatch routes{world};

private:
    std::vector<Endpoint> draw_introducers(std::size_t place);
    Time next_event() const;
    void note_arrivals();
    void run_instant();
    void retire_if_stopped(Process& process);
    void audit_all();

    Wiretap wiretap_{world, ledger};
    std::vector<std::string> names_;
    std::deque<Process> every_process_; ///< Ended ones stay, since the agenda may refer to them.
    std::vector<Process*> active_;
    Time next_audit_{};
    Time instant_{};
    std::size_t drives_in_instant_ = 0;
};

} // namespace taut::mesh
