#pragma once

#include "swim/prober.h"

namespace taut::membership {

/// This node's own record, and its defence: against accusations, and against other lives that
/// have its name. Such a rival is usually its own predecessor, which it outbids. But it may be a
/// live namesake, so a rival that could be alive is probed first, and one of the two gives way.
class OwnRecord {
public:
    OwnRecord(Context& context, RumourQueue& rumours, Prober& prober, LocalHealth& health)
        : context_(context), rumours_(rumours), prober_(prober), health_(health) {}

    /// Under identities, brings the proof up to date. Every change here does so itself.
    void sign();

    void set_metadata(std::string metadata);
    void set_whereabouts(const Endpoint& address, Life gateway);
    void leave();

    /// This node's record has gone out in a handshake.
    void on_introduced();

    /// Takes a record that bears this node's name, its address already localized.
    RumourEffect hear(const Record& record);

    /// A namesake has just proved itself alive, in a handshake that it began.
    void on_rival_introduced(const Record& record);

    void on_rival_answered(Life life);
    void on_rival_silent(Life life);

    /// The cluster has dealt with this node, and raised no objection to its name.
    void on_accepted();

    bool is_unannounced() const { return claim_ == Claim::Unmade; }
    bool is_established() const { return claim_ == Claim::Established; }
    bool contested() const { return rival_.has_value(); }

    /// True once after each outbidding: the others do not know this life until it is introduced.
    bool take_outbid() { return std::exchange(outbid_, false); }

private:
    /// How far this node's claim to its name has come. It only moves forward.
    enum class Claim : std::uint8_t { Unmade, Pending, Established };

    void establish();
    RumourEffect hear_of_self(const Record& record);
    RumourEffect hear_of_rival(const Record& record);
    void raise_above(Incarnation incarnation, MemberState state);
    void presume_dead(const Member& rival);
    void outbid(Incarnation incarnation);
    void report_conflict(Life life, const Endpoint& address);
    void yield(const Member& rival);

    Context& context_;
    RumourQueue& rumours_;
    Prober& prober_;
    LocalHealth& health_;
    std::optional<Member> rival_; ///< The one being probed.
    Life last_silent_ = 0;
    unsigned times_silent_ = 0;
    Life last_reported_ = 0;
    Claim claim_ = Claim::Unmade;
    bool outbid_ = false;
};

} // namespace taut::membership
