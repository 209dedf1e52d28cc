#pragma once

#include "cluster.h"

namespace taut::mesh {

/// Fills the time until `Plan::heal_at` with bursts of traffic and the plan's faults. Every fault
/// has ended by then, though the datagrams that it delayed may be under way.
class Faults {
public:
    explicit Faults(Cluster& cluster);

private:
    void start_episode();
    void inject(Fault fault, Process& victim, Process& other);
    Time draw_end(std::initializer_list<Duration> scales);

    void cut_one_way(std::size_t place, std::size_t other);
    void narrow(std::size_t place, std::size_t other);
    void move(std::size_t place);
    void partition(std::size_t place);
    void freeze(Life& life);
    void break_socket(Life& life);
    void start_namesake(const Life& life);
    void plan_restart(const Life& life);
    void restart(const Life& life);

    Cluster& cluster_;
    World& world_;
    Dice& dice_;
};

} // namespace taut::mesh
