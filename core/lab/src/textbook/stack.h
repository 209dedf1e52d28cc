#pragma once

#include "engine/host.h"

namespace taut::lab::textbook {

/// Each end has a sender and a receiver, so that replies can travel too.
std::unique_ptr<Stack> make_stack(Host& host, const Host& peer, const TextbookConfig& config);

} // namespace taut::lab::textbook
