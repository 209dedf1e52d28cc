#pragma once

#include <set>

#include "engine/world.h"
#include "mesh/beliefs.h"
#include "taut/membership_observer.h"

namespace taut::lab {

/// The world of the mesh. It starts the nodes, and times how their beliefs follow the truth.
class Mesh final : public World {
public:
    Mesh(const Scenario& scenario, Trace& trace);

    /// Makes the host. It stays down until its time comes.
    void add_node(const std::string& name);

    /// Calls once, at the end of the instant in which a node next suspects another.
    void at_next_suspicion(std::function<void()> call) { awaiting_suspicion_ = std::move(call); }

    Time next_time() const override;
    void run_instant() override;
    void apply(const Action& action) override;
    void host_resumed(const Host& host) override;

    void on_verdict(const Host& observer, const event::Verdict& verdict);
    void on_forgotten(const Host& observer, std::string_view member);
    void on_member(const Host& observer, const Member& member);

    void write_report(JsonWriter& out) const;
    void write_views(JsonWriter& out) const;

private:
    /// Something that the nodes have to notice.
    struct Change {
        std::string_view type;
        std::vector<std::size_t> nodes;
        Time at{};
        bool is_fault = false; ///< Whether it put a node out of some other's reach.
        std::optional<Duration> first_suspicion;
        std::optional<Duration> first_death;
        std::optional<Duration> agreed;
    };

    Host& node(std::string_view name) const { return *hosts_named(name).front(); }
    Time start_time(std::size_t founder) const;
    void start_founders();
    void set_both_ways(const Host& a, const Host& b, bool is_cut);
    void start(Host& host, const std::vector<Endpoint>& introducers);
    bool is_behind_nat(const Host& host) const;
    std::vector<Endpoint> introducers_of(const Host& host, bool only_running) const;
    void join_late(const Action& action, Host& host);
    void update_islands();
    void apply_to_node(const Action& action, Host& host);
    void open_change(std::string_view type, std::vector<std::size_t> nodes, bool is_fault);
    void count_accusation(std::size_t observer, std::size_t subject, const event::Verdict& verdict);
    Change* cause_of_silence(std::size_t observer, std::size_t subject);
    void check_agreement();
    void write_change(JsonWriter& out, const Change& change) const;

    const MeshConfig& config_;
    Duration warmup_;
    Time next_start_;
    Beliefs beliefs_;
    std::vector<std::optional<std::uint64_t>> lives_; ///< The latest of each node that has begun.
    std::size_t founders_started_ = 0;
    std::set<std::size_t> stopped_; ///< A founder that is stopped before its turn stays down.
    std::function<void()> awaiting_suspicion_;
    bool suspicion_came_ = false;

    std::vector<Change> changes_;
    std::vector<std::size_t> open_changes_;
    std::optional<Time> formed_;
    std::optional<std::pair<std::uint64_t, std::uint64_t>> last_agreement_;
    std::uint64_t suspicions_ = 0;
    std::uint64_t false_suspicions_ = 0;
    std::uint64_t false_deaths_ = 0;
};

} // namespace taut::lab
