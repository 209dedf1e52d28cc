#pragma once

#include "taut/types.h"

namespace taut::wire {

/// CRC-32C (Castagnoli). `crc32c(b, crc32c(a))` is the checksum of `a` followed by `b`.
std::uint32_t crc32c(ByteSpan data, std::uint32_t previous = 0);

/// The same value without the CPU's instruction.
std::uint32_t crc32c_portable(ByteSpan data, std::uint32_t previous = 0);

} // namespace taut::wire
