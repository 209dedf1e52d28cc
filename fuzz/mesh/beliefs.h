#pragma once

#include "ledger.h"

namespace taut::mesh {

/// Follows what `on_member` tells one life, and checks each change against the last and the truth.
class Beliefs {
public:
    Beliefs(World& world, Ledger& ledger, Life& life)
        : world_(world), ledger_(ledger), life_(life) {}

    void on_member(const Member& member);

    /// With no handler call waiting, `members()` must be just what the changes add up to.
    void compare_with_table();

    Time changed_at() const { return changed_at_; }

private:
    struct Belief {
        Member member;
        Flow* flow = nullptr;
        Time suspected_at{};
    };

    bool may_follow(const Belief* before, const Member& member) const;
    void check_truth(const Member& member, const Life& other);
    void check_accusation(const Belief& belief, const Member& member);
    void note_in_flows(const Belief* before, const Member& member, Flow& flow);

    World& world_;
    Ledger& ledger_;
    Life& life_;
    std::map<std::string, Belief> by_name_;
    Time changed_at_{};
};

/// Says how some running node's view differs from the truth. It is empty when none does.
std::string disagreement(World& world);

} // namespace taut::mesh
