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

} // namespace

val to_js(Outcome outcome) {
    return name_of(outcome, {"delivered", "dropped", "unknown"});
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

val to_js(MessageId id) {
    return val(static_cast<double>(id));
}

val to_js(const SendResult& result) {
    val object = val::object();
    object.set("status", name_of(result.status, {"ok", "wouldBlock", "tooLarge", "badOptions",
                                                 "closed", "unknownMember", "memberDown"}));
    if (result) {
        object.set("id", to_js(result.id));
    }
    return object;
}

val to_js(const BroadcastResult& share) {
    val object = to_js(share.result);
    object.set("member", share.member);
    return object;
}

val to_js(const Message& message) {
    val object =
        counters({{"class", static_cast<std::uint8_t>(message.cls)}, {"channel", message.channel}});
    object.set("payload", copy_bytes(message.payload));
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
    });
    object.set("srttMs", to_ms(stats.srtt));
    object.set("rttvarMs", to_ms(stats.rttvar));
    object.set("minRttMs", to_ms(stats.min_rtt));
    object.set("rtoMs", to_ms(stats.rto));
    object.set("loss", stats.loss);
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
