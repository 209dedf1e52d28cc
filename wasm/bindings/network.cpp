#include "network.h"

#include <emscripten/bind.h>

#include "calls.h"
#include "settings.h"
#include "taut/inspect.h"
#include "values.h"

namespace taut::wasm {
namespace {

val create_network(const val& settings) {
    return attempt([&] {
        Fields fields(settings, "settings");
        std::uint64_t seed = 1;
        fields.read("seed", seed);
        const Impairments link = read_link(fields.nested("link"));
        fields.finish();
        return std::make_shared<Network>(seed, link);
    });
}

val host_at(Network& network, const val& address) {
    return attempt([&] { return network.hosts.at(read_address(address)).index; });
}

/// One spelling of each address, so that JavaScript can compare them.
std::string address_of(Network& network, std::size_t host) {
    return network.hosts[host].address.to_string();
}

void set_frozen(Network& network, std::size_t host, bool frozen) {
    network.hosts.set_frozen(network.hosts[host], frozen);
}

double host_random(Network& network, std::size_t host) {
    return network.hosts[host].random.unit();
}

double network_random(Network& network) {
    return network.random.unit();
}

double network_now_ms(const Network& network) {
    return to_ms(network.net.now());
}

val run_until(Network& network, double end_ms, const val& should_stop) {
    return attempt([&] {
        network.hosts.run_until(from_ms(end_ms, "ms"),
                                [&] { return call_with_numbers(should_stop); });
    });
}

double index_of(Network& network, const Endpoint& address) {
    return static_cast<double>(network.hosts.at(address).index);
}

/// An undefined handler takes the tap away.
void set_tap(Network& network, const val& handler) {
    if (handler.isUndefined()) {
        return network.net.tap({});
    }
    network.net.tap([&network, handler](const DatagramEvent& event) {
        call_with_bytes(handler, event.bytes, val::undefined(),
                        {index_of(network, event.id.from), index_of(network, event.id.to),
                         to_ms(event.id.sent), to_ms(event.arrival),
                         static_cast<double>(event.fate),
                         (event.corrupted ? 1.0 : 0.0) + (event.duplicate ? 2.0 : 0.0)});
    });
}

void set_filter(Network& network, const val& filter) {
    if (filter.isUndefined()) {
        return network.net.drop_if({});
    }
    network.net.drop_if([&network, filter](const DatagramId& id, ByteSpan bytes) {
        return call_with_bytes(
            filter, bytes, val::undefined(),
            {index_of(network, id.from), index_of(network, id.to), to_ms(id.sent)});
    });
}

val inspect_datagram(const val& datagram, const std::string& cluster) {
    return attempt([&] {
        std::vector<std::byte> room;
        return to_js(inspect(copy_in(datagram, room), cluster));
    });
}

val set_default_link(Network& network, const val& link) {
    return attempt([&] { network.net.set_default(read_link({link, "link"})); });
}

val set_link(Network& network, const val& from, const val& to, const val& link) {
    return attempt([&] {
        network.net.set_link(read_address(from), read_address(to), read_link({link, "link"}));
    });
}

val reset_link(Network& network, const val& from, const val& to) {
    return attempt([&] { network.net.reset_link(read_address(from), read_address(to)); });
}

val set_capacity(Network& network, std::uint32_t bottleneck, const std::string& mahimahi) {
    return attempt([&] {
        network.net.set_capacity(bottleneck,
                                 mahimahi.empty() ? Capacity{} : Capacity::from_mahimahi(mahimahi));
    });
}

val set_nat(Network& network, const val& address, const val& nat) {
    return attempt([&] {
        network.net.set_nat(read_address(address),
                            nat.isNull() ? std::nullopt : std::optional(read_nat({nat, "nat"})));
    });
}

val rebind(Network& network, const val& address) {
    return attempt([&] { network.net.rebind(read_address(address)); });
}

val move_to(Network& network, const val& address, const val& to) {
    return attempt([&] { network.net.move(read_address(address), read_address(to)); });
}

val partition(Network& network, const val& side) {
    return attempt([&] { network.net.partition(read_addresses(side)); });
}

void heal(Network& network) {
    network.net.heal();
}

val network_stats(const Network& network) {
    return to_js(network.net.stats());
}

} // namespace

EMSCRIPTEN_BINDINGS(network) {
    emscripten::function("createNetwork", &create_network);
    emscripten::function("inspect", &inspect_datagram);
    emscripten::class_<Network>("Network")
        .smart_ptr<std::shared_ptr<Network>>("NetworkPointer")
        .function("nowMs", &network_now_ms)
        .function("hostAt", &host_at)
        .function("addressOf", &address_of)
        .function("setFrozen", &set_frozen)
        .function("hostRandom", &host_random)
        .function("random", &network_random)
        .function("setTap", &set_tap)
        .function("setFilter", &set_filter)
        .function("runUntil", &run_until)
        .function("setDefaultLink", &set_default_link)
        .function("setLink", &set_link)
        .function("resetLink", &reset_link)
        .function("setCapacity", &set_capacity)
        .function("setNat", &set_nat)
        .function("rebind", &rebind)
        .function("move", &move_to)
        .function("partition", &partition)
        .function("heal", &heal)
        .function("stats", &network_stats);
}

} // namespace taut::wasm
