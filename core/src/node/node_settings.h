#pragma once

#include "base/settings.h"
#include "taut/node.h"

/// Each check throws `std::invalid_argument`, naming the setting.
namespace taut::detail {

/// Checks the whole configuration, and gives the connections' part of it.
Settings checked_settings(const NodeConfig& config, const UdpTransport& transport);

void check_total_rate(std::optional<std::uint64_t> rate);
void check_metadata(std::string_view metadata);
void check_address(const char* what, const Endpoint& address);

} // namespace taut::detail
