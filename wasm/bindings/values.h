#pragma once

#include <optional>
#include <vector>

#include "boundary.h"
#include "taut/inspect.h"
#include "taut/node.h"
#include "taut/session.h"
#include "taut/sim_net.h"

// The core's types as the plain values that wasm/src/network/types.ts declares.
namespace taut::wasm {

/// An accepted message's id, or the `SendStatus` of a refusal, negated.
double to_number(const SendResult& result);

val to_js(PeerEvent event);
val to_js(SessionState state);
val to_js(NodeState state);
val to_js(JoinResult result);
val to_js(const BroadcastResult& share);
val to_js(const PacketPart& part);
val to_js(const Member& member);
val to_js(const NameConflict& conflict);
val to_js(const event::RateChanged& change);
val to_js(const event::RouteChanged& change);
val to_js(const MemberRoute& route);
val to_js(const NodeStats& stats);
val to_js(const Stats& stats);
val to_js(const SimStats& stats);

template <typename Value>
val to_js(const std::optional<Value>& value) {
    return value ? to_js(*value) : val::undefined();
}

template <typename Value>
val to_js(const std::vector<Value>& values) {
    val array = val::array();
    for (const Value& value : values) {
        array.call<void>("push", to_js(value));
    }
    return array;
}

} // namespace taut::wasm
