#pragma once

#include <array>
#include <vector>

#include "boundary.h"

// What crosses the boundary for every packet. Embind's general calls, which convert each argument
// by its registered type, cost more than the protocol does. The functions called must not throw.
namespace taut::wasm {

/// Calls `function(first, second)`, and gives whether the result is true.
bool call_with_numbers(const val& function, double first = 0, double second = 0);

/// The same for `function(bytes, extra, ...numbers)`, where the bytes are a Uint8Array of its own.
bool call_with_bytes(const val& function, ByteSpan bytes, const val& extra,
                     const std::array<double, 6>& numbers);

/// Copies a Uint8Array into `room`, which grows if it must.
ByteSpan copy_in(const val& bytes, std::vector<std::byte>& room);

} // namespace taut::wasm
