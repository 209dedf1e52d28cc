#include "settings.h"

#include <cmath>
#include <stdexcept>

#include "base/setting_table.h"

namespace taut::wasm {
namespace {

constexpr Range probability{0, 1, "a share from 0 to 1, such as 0.1 for 10%"};
constexpr Range link_time{0, 24 * 3600e3, "a time from 0 to 24 hours"};
constexpr Range queue_size{0, 1 << 28, "0 to 256 MiB"};

/// In bits per second; 0 means no limit.
std::optional<std::uint64_t> read_rate(Fields& fields, const char* key) {
    double mbps = 0;
    fields.read(key, mbps);
    if (mbps != 0) {
        fields.read(key, mbps, {1e-6, detail::most_mbps, "0 for no limit, or 1e-6 to 1e9"});
    }
    return mbps == 0 ? std::nullopt : std::optional<std::uint64_t>(std::llround(mbps * 1e6));
}

} // namespace

std::optional<std::uint64_t> read_cap(Fields& fields, const char* key) {
    const std::optional<std::uint64_t> cap = read_rate(fields, key);
    if (cap && *cap < 1000) {
        fields.refuse(key, "0 for no limit, or at least 0.001");
    }
    return cap;
}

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
    fields.read("delayMs", link.delay, link_time);
    fields.read("jitterMs", link.jitter, link_time);
    fields.read("loss", link.loss, probability);
    fields.read("fadeMs", link.fade, link_time);
    fields.read("duplicate", link.dup, probability);
    fields.read("corrupt", link.corrupt, probability);
    link.rate = read_rate(fields, "rateMbps");
    fields.read("queueBytes", link.queue, queue_size);
    fields.read("mtu", link.mtu, {1, HUGE_VAL, "1 byte or more"});
    fields.read("keepOrder", link.keep_order);
    fields.read("overheadBytes", link.overhead, {0, 65'535, "0 to 65535"});
    fields.read("bottleneck", link.bottleneck);
    fields.read("pauseMs", link.pause, link_time);
    fields.read("pauseEveryMs", link.pause_every, link_time);
    if (link.pause > Duration::zero() && link.pause >= link.pause_every) {
        fields.refuse("pauseMs", "less than pauseEveryMs");
    }
    link.police_rate = read_rate(fields, "policeMbps");
    fields.read("policeBurstBytes", link.police_burst, queue_size);
    fields.finish();
    return link;
}

Nat read_nat(Fields fields) {
    Nat nat{.outside = read_address(fields.take("outside"))};
    std::string type = "portRestricted";
    fields.read("type", type);
    if (type == "fullCone") {
        nat.kind = NatKind::FullCone;
    } else if (type == "symmetric") {
        nat.kind = NatKind::Symmetric;
    } else if (type != "portRestricted") {
        fields.refuse("type", "one of: fullCone portRestricted symmetric");
    }
    fields.read("timeoutMs", nat.timeout, {1e-3, link_time.most, "a time above 0, up to 24 hours"});
    fields.finish();
    return nat;
}

RelayConfig read_relay(Fields fields) {
    RelayConfig relay;
    fields.read("enabled", relay.enabled);
    relay.max_rate = read_cap(fields, "maxRateMbps");
    fields.read("queueBytes", relay.queue, {2048, 1 << 30, "2 KiB to 1 GiB"});
    fields.finish();
    return relay;
}

} // namespace taut::wasm
