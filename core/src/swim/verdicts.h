#pragma once

#include "swim/dialer.h"
#include "swim/probe_round.h"
#include "swim/suspicions.h"

namespace taut::membership {

/// The rules by which a node changes its mind about the other members. Every change to their
/// entries is made here.
class Verdicts {
public:
    Verdicts(Context& context, RumourQueue& rumours, ProbeRound& round, Prober& prober,
             Suspicions& suspicions, Dialer& dialer)
        : context_(context), rumours_(rumours), round_(round), prober_(prober),
          suspicions_(suspicions), dialer_(dialer) {}

    /// Where a record came from, and whether to pass it on if it is news.
    struct Source {
        VerdictReason reason = VerdictReason::Rumour;
        bool spread = true;
    };

    /// Weighs a record about another name, its address already localized.
    RumourEffect hear(const Record& record, Source source);

    /// True if `hear` would take it as a newer sign of life than any that this node has had.
    bool is_good_news(const Record& record) const;

    /// A handshake has shown where the member can be reached.
    void relocate(Entry& entry, const Endpoint& address);

    /// The member is at `address` now, and no longer where it was.
    void move(Entry& entry, const Endpoint& address);

    /// Its identity has been revoked, so it leaves and is forgotten.
    void expel(Entry& entry);

    void on_probe_failed(const Probe& probe);

    /// Forgets the members whose time has come.
    void tick();
    Time deadline() const;

private:
    RumourEffect hear_of_new_life(const Record& record, Source source);
    RumourEffect hear_alive(Entry& entry, const Record& record, Source source);
    RumourEffect hear_suspect(Entry& entry, const Record& record, Source source);
    RumourEffect hear_dead(Entry& entry, const Record& record);
    RumourEffect hear_left(Entry& entry, const Record& record, Source source);
    void suspect(Entry& entry, Incarnation incarnation, std::uint32_t accuser, Source source);
    void bury(Entry& entry, MemberState state, Incarnation incarnation, Source source);
    void announce(Entry& entry, MemberChange change, Source source, std::uint32_t accuser = 0);
    bool make_room();
    void forget(Entry& entry);

    Context& context_;
    RumourQueue& rumours_;
    ProbeRound& round_;
    Prober& prober_;
    Suspicions& suspicions_;
    Dialer& dialer_;
};

} // namespace taut::membership
