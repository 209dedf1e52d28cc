#pragma once

#include "engine/taut_stack.h"
#include "mesh/mesh.h"
#include "taut/node.h"

namespace taut::lab {

class NodeStack final : public TautStack {
public:
    NodeStack(Host& host, Mesh& mesh, const MeshConfig& config);

    Node& node() { return node_; }

    void step() override { node_.step(); }
    void flush() override { node_.flush(); }
    std::optional<Time> next_deadline() const override { return node_.next_deadline(); }
    Counters counters(const Host& peer) const override;
    void watch() override;

private:
    SendResult transmit(const Host& peer, Class cls, ByteSpan payload,
                        const SendOptions& options) override;

    Node node_;
};

std::string_view name_of(Beliefs::Belief belief);

} // namespace taut::lab
