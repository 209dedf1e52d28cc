#pragma once

#include <string>
#include <vector>

#include "fields.h"
#include "taut/node.h"
#include "taut/sim_net.h"

// JavaScript values to the core's types. Keys and defaults are those of a scenario, where it has
// them. Each function throws `std::invalid_argument`.
namespace taut::wasm {

Endpoint read_address(const val& address);
std::vector<Endpoint> read_addresses(const val& addresses);
Impairments read_link(Fields fields);
Nat read_nat(Fields fields);
RelayConfig read_relay(Fields fields);

/// From Mbit/s, where 0 is no limit, to bits per second.
std::optional<std::uint64_t> read_cap(Fields& fields, const char* key);

} // namespace taut::wasm
