#include "values.h"

#include <initializer_list>

namespace taut::wasm {
namespace {

/// `names` are in the order of the enumeration.
template <typename Enum>
val name_of(Enum value, std::initializer_list<const char*> names) {
    const auto index = static_cast<std::size_t>(value);
    return val(index < names.size() ? std::data(names)[index] : "unknown");
}

struct Counter {
    const char* key;
    std::uint64_t value;
};

/// Gives numbers, where a 64-bit integer would arrive as a BigInt.
val counters(std::initializer_list<Counter> entries) {
    val object = val::object();
    for (const auto& [key, value] : entries) {
        object.set(key, static_cast<double>(value));
    }
    return object;
}

template <typename Names>
val name_list(const Names& names) {
    val array = val::array();
    for (const std::string_view name : names) {
        if (!name.empty()) {
            array.call<void>("push", std::string(name));
        }
    }
    return array;
}

} // namespace

double to_number(const SendResult& result) {
    return result ? static_cast<double>(result.id) : -static_cast<double>(result.status);
}

val to_js(PeerEvent event) {
    return name_of(event, {"connected", "restarted", "timedOut", "closed"});
}

val to_js(SessionState state) {
    return name_of(state, {"idle", "connecting", "connected", "closing", "closed"});
}

val to_js(NodeState state) {
    return name_of(state, {"running", "leaving", "left", "nameTaken"});
}

val to_js(JoinResult result) {
    return name_of(result, {"joined", "noAnswer"});
}

val to_js(const BroadcastResult& share) {
    val object = val::object();
    object.set("member", share.member);
    object.set("result", to_number(share.result));
    return object;
}

val to_js(const PacketPart& part) {
    val object = counters({{"offset", part.offset}, {"size", part.size}});
    object.set("name", part.name);
    object.set("summary", part.summary);
    return object;
}

val to_js(const Member& member) {
    val object = val::object();
    object.set("name", member.name);
    object.set("address", member.endpoint.to_string());
    object.set("metadata", member.metadata);
    object.set("state", name_of(member.state, {"alive", "suspect", "dead", "left"}));
    object.set("change", name_of(member.change, {"joined", "updated", "suspected", "recovered",
                                                 "restarted", "died", "left"}));
    object.set("incarnation", static_cast<double>(member.incarnation));
    return object;
}

val to_js(const NameConflict& conflict) {
    val object = val::object();
    object.set("rival", conflict.rival.to_string());
    object.set("yielded", conflict.yielded);
    return object;
}

val to_js(const event::RateChanged& change) {
    val object = counters({{"windowBytes", change.window}});
    object.set("rateMbps", static_cast<double>(change.rate) / 1e6);
    object.set("queueMs", to_ms(change.queue));
    object.set("reason", name_of(change.reason, {"starting", "probing", "room", "queue", "loss",
                                                 "noise", "competing", "draining"}));
    return object;
}

val to_js(const event::RouteChanged& change) {
    val object = val::object();
    object.set("member", std::string(change.member));
    object.set("via", name_list(change.via));
    object.set("reason", name_of(change.reason,
                                 {"silence", "loss", "delay", "shorter", "moved", "withdrawn"}));
    return object;
}

val to_js(const MemberRoute& route) {
    val object = val::object();
    object.set("via", name_list(route.via));
    object.set("copiesVia", name_list(route.copies_via));
    return object;
}

val to_js(const NodeStats& stats) {
    return counters({
        {"gossipSent", stats.gossip_sent},
        {"gossipBytesSent", stats.gossip_bytes_sent},
        {"gossipReceived", stats.gossip_received},
        {"probes", stats.probes},
        {"probesFailed", stats.probes_failed},
        {"refutations", stats.refutations},
        {"connections", stats.connections},
        {"packetsForeign", stats.packets_foreign},
        {"packetsRejected", stats.packets_rejected},
        {"packetsRelayed", stats.packets_relayed},
        {"bytesRelayed", stats.bytes_relayed},
        {"relayDropped", stats.relay_dropped},
        {"routeChanges", stats.route_changes},
        {"routingSent", stats.routing_sent},
        {"routingBytesSent", stats.routing_bytes_sent},
    });
}

val to_js(const Stats& stats) {
    val object = counters({
        {"packetsInFlight", stats.packets_in_flight},
        {"sendBuffered", stats.send_buffered},
        {"receiveBuffered", stats.receive_buffered},
        {"messagesSent", stats.messages_sent},
        {"messagesReceived", stats.messages_received},
        {"messagesDelivered", stats.messages_delivered},
        {"messagesDropped", stats.messages_dropped},
        {"messagesUnknown", stats.messages_unknown},
        {"packetsSent", stats.packets_sent},
        {"bytesSent", stats.bytes_sent},
        {"packetsReceived", stats.packets_received},
        {"bytesReceived", stats.bytes_received},
        {"packetsLost", stats.packets_lost},
        {"spuriousLosses", stats.spurious_losses},
        {"retransmits", stats.retransmits},
        {"timeouts", stats.timeouts},
        {"packetsDuplicate", stats.packets_duplicate},
        {"packetsForeign", stats.packets_foreign},
        {"packetsRejected", stats.packets_rejected},
        {"repairSent", stats.repair_sent},
        {"repairBytesSent", stats.repair_bytes_sent},
        {"repairUsed", stats.repair_used},
        {"repairWasted", stats.repair_wasted},
        {"messagesStale", stats.messages_stale},
        {"messagesEvicted", stats.messages_evicted},
        {"messagesShed", stats.messages_shed},
        {"windowBytes", stats.window},
        {"maxDatagram", stats.max_datagram},
        {"relays", stats.relays},
    });
    object.set("srttMs", to_ms(stats.srtt));
    object.set("rttvarMs", to_ms(stats.rttvar));
    object.set("minRttMs", to_ms(stats.min_rtt));
    object.set("rtoMs", to_ms(stats.rto));
    object.set("loss", stats.loss);
    object.set("rateMbps", static_cast<double>(stats.rate) / 1e6);
    object.set("sendDelayMs", to_ms(stats.send_delay));
    object.set("limit",
               name_of(stats.limit, {"application", "network", "window", "maxRate", "receiver"}));
    return object;
}

val to_js(const SimStats& stats) {
    return counters({
        {"datagrams", stats.datagrams},
        {"bytes", stats.bytes},
        {"arrived", stats.arrived},
        {"lost", stats.lost},
        {"duplicated", stats.duplicated},
        {"corrupted", stats.corrupted},
    });
}

} // namespace taut::wasm
