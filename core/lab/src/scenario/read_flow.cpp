#include <algorithm>

#include "scenario/read_settings.h"
#include "scenario/reader.h"

namespace taut::lab {
namespace {

using namespace std::chrono_literals;

const Names workload_names = {"requestReply", "stream", "bulk", "live"};
const Names transport_names = {"taut", "tcp", "stopAndWait", "goBackN", "selectiveRepeat"};

constexpr std::size_t least_bytes = 4; // A message holds its own number.
constexpr std::size_t most_bytes = std::size_t{1} << 20;
constexpr std::size_t most_textbook_bytes = 65'000;

std::optional<Duration> unless_zero(Duration duration) {
    return duration == Duration{} ? std::nullopt : std::optional(duration);
}

Names workload_keys(WorkloadType type) {
    Names keys = {"type",  "bytes",   "startMs",  "stopMs", "messages",
                  "class", "channel", "channels", "ttlMs",  "latest"};
    if (type == WorkloadType::RequestReply) {
        keys.insert(keys.end(), {"pauseMs", "giveUpMs"});
    } else if (type == WorkloadType::Stream) {
        keys.emplace_back("perSecond");
    }
    return keys;
}

Workload read_workload(const Object& object) {
    Workload workload;
    workload.type = static_cast<WorkloadType>(object.require("type").choice(workload_names));
    object.allow(workload_keys(workload.type));
    workload.bytes = static_cast<std::size_t>(object.whole("bytes", 64, least_bytes, most_bytes));
    workload.start = object.time("startMs", {});
    const std::optional<Time> stop = unless_zero(object.time("stopMs", {}));
    workload.stop = stop.value_or(workload.stop);
    if ((workload.type == WorkloadType::Bulk && !stop) || object.find("messages")) {
        workload.messages = object.whole("messages", 10'000, 0, max_messages);
    }
    workload.cls = static_cast<Class>(object.whole("class", 2, 0, 2));
    workload.channels = static_cast<unsigned>(object.whole("channels", 1, 1, channel_count));
    workload.first_channel =
        static_cast<unsigned>(object.whole("channel", 0, 0, channel_count - 1));
    if (workload.first_channel + workload.channels > channel_count) {
        object.fail("\"channel\" and \"channels\" reach past the last channel, which is 15");
    }
    workload.ttl = unless_zero(object.time("ttlMs", {}));
    workload.latest = object.boolean("latest", false);
    if (workload.type == WorkloadType::Stream) {
        workload.per_second = object.number("perSecond", 100, 0.001, 10'000'000);
    } else if (workload.type == WorkloadType::RequestReply) {
        workload.pause = object.time("pauseMs", {});
        workload.give_up = unless_zero(object.time("giveUpMs", {}));
        if ((workload.cls == Class::Unreliable || workload.ttl) && !workload.give_up) {
            object.fail("with class 0 or \"ttlMs\" a reply may never come; set \"giveUpMs\"");
        }
    }
    return workload;
}

TcpConfig read_tcp(const Object& object, const Workload& workload) {
    object.allow({"type", "tuned", "rtoFloorMs", "congestion", "timestamps"});
    const bool tuned = object.boolean("tuned", false);
    // Thin-stream timeouts suit a lone message, and in Linux they need CUBIC.
    const bool bbr_is_better = tuned && workload.type != WorkloadType::RequestReply;
    return {
        .thin_timeouts = tuned,
        .congestion = static_cast<TcpCongestion>(
            object.choice("congestion", bbr_is_better ? 1 : 0, {"cubic", "bbr", "reno"})),
        .timestamps = object.boolean("timestamps", true),
        .rto_floor = object.time("rtoFloorMs", tuned ? 8ms : 200ms, 1ms, 60s),
    };
}

TextbookConfig read_textbook(const Object& object, const Flow& flow) {
    const bool has_window = flow.transport_name != "stopAndWait";
    Names keys = {"type", "timeoutMs", "sequenceSpace"};
    if (has_window) {
        keys.emplace_back("windowPackets");
    }
    object.allow(keys);
    if (flow.workload.bytes > most_textbook_bytes) {
        object.fail("it sends each message as one packet, so \"bytes\" is at most 65000");
    }
    return {
        .selective = flow.transport_name == "selectiveRepeat",
        .window = has_window ? object.whole("windowPackets", 4, 1, 4096) : 1,
        .sequence_space = object.whole("sequenceSpace", has_window ? 65'536 : 2, 1, 1U << 31),
        .timeout = object.time("timeoutMs", 100ms, 1ms, 60s),
    };
}

void read_transport(const Object& object, Flow& flow) {
    flow.transport_name = transport_names[object.choice("type", 0, transport_names)];
    if (flow.transport_name == "taut") {
        flow.transport = read_session(object, SettingsUse::Flow);
    } else if (flow.transport_name == "tcp") {
        flow.transport = read_tcp(object, flow.workload);
    } else {
        flow.transport = read_textbook(object, flow);
    }
}

/// `reason` says why the flow has no connection of its own.
void refuse_own_connection(const Object& object, const std::string& reason) {
    for (const std::string_view key : {"transport", "copies"}) {
        if (object.find(key)) {
            object.fail(reason + ", and has no " + quote(key));
        }
    }
}

void read_carrier(const Object& object, const Scenario& scenario, Flow& flow) {
    refuse_own_connection(object, "a flow with \"over\" uses that flow's connection");
    const Value over = object.require("over");
    const Flow* other = flow_named(scenario, over.text());
    if (!other || !std::holds_alternative<Config>(other->transport)) {
        over.expected("the name of a flow before this one, with a taut connection of its own");
    }
    flow.carrier = other->carrier;
    flow.transport = other->transport;
    flow.copies = other->copies;
}

Route read_route(const Object& object, const Scenario& scenario) {
    refuse_own_connection(object, "a flow with \"from\" and \"to\" runs over the mesh");
    object.allow({"name", "workload", "from", "to"});
    Route route{read_mesh_node(object.require("from"), scenario),
                read_mesh_node(object.require("to"), scenario)};
    if (route.from == route.to) {
        object.require("to").expected("a node other than \"from\"");
    }
    return route;
}

std::string read_flow_name(const Object& object, const Flow& flow, const Scenario& scenario) {
    std::string name(flow.transport_name);
    if (const auto found = object.find("name")) {
        name = read_name(*found);
    } else {
        object.note_default("name", quote(name));
    }
    if (flow_named(scenario, name)) {
        object.fail("another flow is called " + quote(name) + "; give each its own \"name\"");
    }
    return name;
}

} // namespace

std::string_view name_of(WorkloadType type) {
    return workload_names[static_cast<std::size_t>(type)];
}

const Flow* flow_named(const Scenario& scenario, std::string_view name) {
    const auto found = std::ranges::find(scenario.flows, name, &Flow::name);
    return found == scenario.flows.end() ? nullptr : &*found;
}

Flow read_flow(const Object& object, const Scenario& scenario) {
    object.allow({"name", "transport", "workload", "copies", "over", "from", "to"});
    Flow flow;
    flow.carrier = flow.index = static_cast<std::uint32_t>(scenario.flows.size());
    flow.workload = read_workload(Object(object.require("workload")));
    if (object.find("from") || object.find("to")) {
        flow.transport = read_route(object, scenario);
    } else if (object.find("over")) {
        read_carrier(object, scenario, flow);
    } else {
        read_transport(object.object("transport"), flow);
        flow.copies = static_cast<std::uint32_t>(object.whole("copies", 1, 1, max_copies));
    }
    flow.name = read_flow_name(object, flow, scenario);
    return flow;
}

} // namespace taut::lab
