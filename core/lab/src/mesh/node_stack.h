#pragma once

#include "engine/taut_stack.h"
#include "mesh/mesh.h"
#include "taut/node.h"

namespace taut::lab {

class NodeStack final : public TautStack {
public:
    NodeStack(Host& host, Mesh& mesh, const MeshConfig& config);

    Node& node() { return node_; }

    void step() override;
    void flush() override;
    std::optional<Time> next_deadline() const override { return node_.next_deadline(); }
    Counters counters(const Host& peer) const override;
    void watch() override;

private:
    /// A node's figures for a peer end with that connection, and a flow's must not.
    struct Tally {
        Counters ended;
        Stats latest;
    };

    void observe_membership(MembershipEvents which);
    void update_tallies();
    void update_tally(const Host& peer);
    SendResult transmit(const Host& peer, Class cls, ByteSpan payload,
                        const SendOptions& options) override;
    Stats stats(const Host& peer) const override {
        return node_.stats(peer.name()).value_or(Stats{});
    }

    Mesh& mesh_;
    Node node_;
    std::map<std::uint32_t, Tally> tallies_; ///< By the index of a flow's other end.
};

std::string_view name_of(Beliefs::Belief belief);

} // namespace taut::lab
