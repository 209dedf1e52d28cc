#pragma once

#include "swim/courier.h"
#include "swim/local_health.h"
#include "swim/round_trips.h"

namespace taut::membership {

/// One question, "is that life there?", asked several times and through helpers.
struct Probe {
    Probe(const Member& member, ProbeCause why, Time now) // NOLINT(modernize-pass-by-value)
        : target(member), cause(why), started(now) {}

    /// Who is asked. For `DeathRumour` this holds the rumour, which the probe carries to it.
    Member target;
    ProbeCause cause;
    Time started;
    Time last_ping{};
    Time deadline{};
    unsigned attempts = 0;
    Stamp first_stamp = 0;
    bool asked_helpers = false;
    bool heard_helper = false;
};

/// Runs probes, at most one for each life. It draws no conclusions: it gives back those that end.
class Prober {
public:
    Prober(Context& context, Courier& courier, const RoundTrips& round_trips, LocalHealth& health)
        : context_(context), courier_(courier), round_trips_(round_trips), health_(health) {}

    /// False if that life is being probed already, or too many others are.
    bool start(const Member& target, ProbeCause cause);

    /// An extra ping, unless the probe of that life has just sent one. An attempt may wait long,
    /// and only a ping finds out that the member has restarted.
    void repeat_ping(Life life);

    /// `echo` is the stamp that the answer names: an answer to an earlier probe does not count.
    /// Gives the cause of the probe that it ends.
    std::optional<ProbeCause> on_answer(Life life, Stamp echo, ProbeResult how);
    void on_traffic_acked(Life life);
    void on_nack(Life life);

    /// Makes the attempts that are due, until it finds a probe that has none left.
    std::optional<Probe> take_failure();

    Time deadline() const;
    bool idle() const { return probes_.empty(); }

    /// If that life came back to the table, a probe from before would have its misses held against
    /// it.
    void cancel(Life life);
    void cancel_all() { probes_.clear(); }

private:
    using Position = std::vector<Probe>::iterator;

    Position find(Life life);
    void attempt(Probe& probe);
    Stamp ping(Probe& probe, std::span<const Record> records);
    unsigned ask_helpers(const Probe& probe, std::span<const Record> records);
    std::optional<Record> message_of(const Probe& probe) const;
    void count_ping(Life life, bool answered);
    void finish(Position probe, ProbeResult result);

    Context& context_;
    Courier& courier_;
    const RoundTrips& round_trips_;
    LocalHealth& health_;
    std::vector<Probe> probes_;
};

} // namespace taut::membership
