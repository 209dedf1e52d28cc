#include "settings.h"

#include <cmath>
#include <stdexcept>

namespace taut::wasm {
namespace {

/// In bits per second; 0 means no limit.
std::optional<std::uint64_t> read_rate(Fields& fields, const char* key) {
    constexpr double most_mbps = 1e9;
    double mbps = 0;
    fields.read(key, mbps);
    if (mbps < 0 || mbps > most_mbps) {
        fields.refuse(key, "a rate from 0 to 1e9");
    }
    return mbps == 0 ? std::nullopt : std::optional<std::uint64_t>(std::llround(mbps * 1e6));
}

void read_priorities(Fields& fields, Config& config) {
    const val priorities = fields.take("priorities");
    if (priorities.isUndefined()) {
        return;
    }
    const char* expected = "an array of up to 16 whole numbers from 0 to 7";
    if (!priorities.isArray() || priorities["length"].as<double>() > channel_count) {
        fields.refuse("priorities", expected);
    }
    std::size_t channel = 0;
    for (const val& entry : emscripten::vecFromJSArray<val>(priorities)) {
        const double priority = entry.isNumber() ? entry.as<double>() : -1;
        if (priority < 0 || priority > 7 || priority != std::floor(priority)) {
            fields.refuse("priorities", expected);
        }
        config.priorities[channel++] = static_cast<std::uint8_t>(priority);
    }
}

SwimConfig read_swim_preset(Fields& fields) {
    std::string preset = "lan";
    fields.read("preset", preset);
    if (preset == "slowLink") {
        return SwimConfig::slow_link();
    }
    if (preset == "patient") {
        return SwimConfig::patient();
    }
    if (preset != "lan") {
        fields.refuse("preset", "lan, slowLink or patient");
    }
    return SwimConfig::lan();
}

SwimConfig read_swim_config(Fields fields) {
    SwimConfig swim = read_swim_preset(fields);
    fields.read("probeIntervalMs", swim.probe_interval);
    fields.read("probeTimeoutMs", swim.probe_timeout);
    fields.read("probeAttempts", swim.probe_attempts);
    fields.read("indirectProbes", swim.indirect_probes);
    fields.read("suspicionTimeoutMs", swim.suspicion_timeout);
    fields.read("unconfirmedFactor", swim.unconfirmed_factor);
    fields.read("maxSlowdown", swim.max_slowdown);
    fields.read("gossipIntervalMs", swim.gossip_interval);
    fields.read("gossipFanout", swim.gossip_fanout);
    fields.read("syncIntervalMs", swim.sync_interval);
    fields.read("redialIntervalMs", swim.redial_interval);
    fields.read("joinTimeoutMs", swim.join_timeout);
    fields.read("forgetAfterMs", swim.forget_after);
    fields.read("maxMembers", swim.max_members);
    fields.finish();
    return swim;
}

} // namespace

Endpoint read_address(const val& address) {
    const std::string expected = "expected an address such as \"10.0.0.1:7000\" or \"[::1]:7000\"";
    if (!address.isString()) {
        throw std::invalid_argument(expected);
    }
    const auto text = address.as<std::string>();
    const std::optional<Endpoint> endpoint = Endpoint::parse(text);
    if (!endpoint) {
        throw std::invalid_argument(expected + ", found \"" + text + "\"");
    }
    return *endpoint;
}

std::vector<Endpoint> read_addresses(const val& addresses) {
    if (!addresses.isArray()) {
        throw std::invalid_argument("expected an array of addresses");
    }
    std::vector<Endpoint> endpoints;
    for (const val& address : emscripten::vecFromJSArray<val>(addresses)) {
        endpoints.push_back(read_address(address));
    }
    return endpoints;
}

Impairments read_link(Fields fields) {
    Impairments link{.delay = std::chrono::milliseconds(1)};
    fields.read("delayMs", link.delay);
    fields.read("jitterMs", link.jitter);
    fields.read("loss", link.loss);
    fields.read("fadeMs", link.fade);
    fields.read("duplicate", link.dup);
    fields.read("corrupt", link.corrupt);
    link.rate = read_rate(fields, "rateMbps");
    fields.read("queueBytes", link.queue);
    fields.read("mtu", link.mtu);
    fields.finish();
    return link;
}

Config read_session_config(Fields fields) {
    Config config;
    fields.read("windowPackets", config.window_pkts);
    fields.read("rtoFloorMs", config.rto_floor);
    fields.read("peerTimeoutMs", config.peer_timeout);
    fields.read("redundancy", config.redundancy);
    fields.read("maxDatagram", config.max_datagram);
    config.max_rate = read_rate(fields, "maxRateMbps");
    fields.read("cluster", config.cluster);
    fields.read("maxMessage", config.max_message);
    fields.read("sendBuffer", config.send_buffer);
    fields.read("receiveBuffer", config.receive_buffer);
    read_priorities(fields, config);
    fields.finish();
    return config;
}

NodeConfig read_node_config(Fields fields) {
    NodeConfig config;
    fields.read("name", config.name);
    fields.read("metadata", config.metadata);
    config.session = read_session_config(fields.nested("session"));
    config.swim = read_swim_config(fields.nested("swim"));
    fields.finish();
    return config;
}

Delivery read_delivery(Fields fields) {
    Delivery delivery;
    auto cls = static_cast<unsigned>(delivery.cls);
    fields.read("class", cls);
    if (cls > static_cast<unsigned>(Class::ReliableOrdered)) {
        fields.refuse("class", "0, 1 or 2");
    }
    delivery.cls = static_cast<Class>(cls);
    fields.read("channel", delivery.options.channel);
    if (delivery.options.channel >= channel_count) {
        fields.refuse("channel", "0 to " + std::to_string(channel_count - 1));
    }
    fields.read("ttlMs", delivery.options.ttl);
    if (delivery.options.ttl == Duration::zero()) {
        fields.refuse("ttlMs", "a time above 0");
    }
    fields.read("key", delivery.options.key);
    fields.finish();
    return delivery;
}

} // namespace taut::wasm
