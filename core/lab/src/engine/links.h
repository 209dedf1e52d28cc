#pragma once

#include "engine/host.h"

namespace taut::lab {

/// The links of one world, as the scenario and its actions have made them.
class Links {
public:
    Links(const Scenario& scenario, World& world);

    /// Joins a new host to the earlier ones that it talks to.
    void add_host(const Host& host);
    void change(const Action& action);

    void set_cut(const Host& from, const Host& to, bool is_cut);
    bool is_cut(const Host& from, const Host& to) const;
    bool has_had_cuts() const { return has_cuts_; }

    /// The loss that `"lossBy": "message"` takes away from the network, for the wiretap to deal.
    double loss_by_message(const Host& from) const;

private:
    using Ends = std::pair<std::uint32_t, std::uint32_t>;

    bool loses_by_message(const Host& from, const Link& link) const;
    std::uint32_t queue_of(const Host& from, const Host& to, const Link& link) const;
    void change(Ends ends, const LinkChange& change);
    void install_usual();

    const Scenario& scenario_;
    World& world_;
    Link usual_;
    bool has_cuts_ = false;
    std::map<Ends, Link> own_; ///< All of a flow's; of a mesh's, those that differ from the usual.
    std::map<std::uint32_t, const Capacity*> capacities_; ///< What each queue follows.
};

} // namespace taut::lab
