#include "scenario/options.h"

#include "scenario/scenario.h"

namespace taut::lab {
namespace {

const Names event_names = {
    "message",    "held",         "delivered",   "outcome", "packet",       "received",
    "rejected",   "acked",        "lost",        "rebuilt", "repairWasted", "rtt",
    "rttSkipped", "timer",        "timerFired",  "window",  "peer",         "rate",
    "sample",     "misdelivered", "unreachable", "member",  "probe",        "probeEnded",
    "rumour",     "suspicion",    "incarnation", "health",  "synced",       "route",
    "agreement",  "action"};

constexpr std::size_t max_events = 2'000'000;

std::optional<TraceOptions::NameSet> read_name_set(const Object& object, std::string_view key) {
    if (!object.find(key)) {
        return std::nullopt;
    }
    TraceOptions::NameSet names;
    for (const Value& item : object.list(key, max_nodes)) {
        names.insert(item.text());
    }
    return names;
}

TraceOptions read_trace(const Object& object) {
    object.allow({"types", "flows", "nodes", "fromMs", "toMs", "packetGapMs", "bytes", "limit"});
    TraceOptions trace{
        .flows = read_name_set(object, "flows"),
        .nodes = read_name_set(object, "nodes"),
        .from = object.time("fromMs", {}),
        .to = object.time("toMs", max_time),
        .packet_gap = object.time("packetGapMs", {}),
        .bytes = object.boolean("bytes", false),
        .limit = static_cast<std::size_t>(object.whole("limit", 200'000, 0, max_events)),
    };
    if (trace.to < trace.from) {
        object.require("toMs").expected("a time that is not before \"fromMs\"");
    }
    if (!object.find("types")) {
        trace.types.set();
    }
    for (const Value& item : object.list("types", 100)) {
        trace.types.set(item.choice(event_names));
    }
    return trace;
}

} // namespace

std::string_view name_of(EventType type) {
    return event_names[static_cast<std::size_t>(type)];
}

Options read_options(std::string_view text) {
    Document document(text, "options");
    const Object root = document.root();
    root.allow({"seed", "trace", "recent"});
    Options options;
    if (const auto seed = root.find("seed")) {
        options.seed = seed->whole(0, max_seed);
    }
    if (root.find("trace")) {
        options.trace = read_trace(root.object("trace"));
    }
    if (const auto recent = root.find("recent")) {
        options.recent = static_cast<std::size_t>(recent->whole(1, max_messages));
    }
    return options;
}

} // namespace taut::lab
