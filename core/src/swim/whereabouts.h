#pragma once

#include "swim/own_record.h"

namespace taut::membership {

/// Where this node is to be found: its address as others see it and, if it is hard to reach, its
/// gateway, a member that can. Both go in its record.
class Whereabouts {
public:
    /// An `advertised` address is the user's word, and stays.
    Whereabouts(Context& context, Courier& courier, OwnRecord& record, bool advertised)
        : context_(context), courier_(courier), record_(record), bound_(context.self().endpoint),
          advertised_(advertised) {}

    /// `teller` gets this node's datagrams from `seen`. Its own reached this host at `local`.
    void on_seen(Life teller, const Endpoint& seen, const Endpoint& local);

    /// The address behind the NAT, if there is one.
    const std::optional<Endpoint>& inside() const { return inside_; }

    /// `neighbour` has just served as a first relay, or is zero.
    void set_hard_to_reach(bool hard, Life neighbour);

    void on_member_changed(const Member& member);

    /// Pings the gateway, which keeps a NAT's mapping open, and shows the gateway a new one.
    void call_gateway();

    void tick();
    Time deadline() const { return next_call_; }

private:
    bool is_fit(Life gateway) const;
    void choose_gateway(Life preferred);

    Context& context_;
    Courier& courier_;
    OwnRecord& record_;
    Endpoint bound_;
    bool advertised_;
    std::optional<Endpoint> inside_;
    bool hard_to_reach_ = false;
    Time next_call_ = never;
};

} // namespace taut::membership
