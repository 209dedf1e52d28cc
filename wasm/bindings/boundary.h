#pragma once

#include <emscripten/val.h>

#include <string_view>
#include <type_traits>
#include <utility>

#include "taut/types.h"

// No exception may cross between C++ and JavaScript: one from C++ arrives with no message, and one
// from JavaScript is not unwound as C++ expects. Each side returns an Error to the other.
namespace taut::wasm {

using emscripten::val;

/// Throws `result` as a C++ exception if it is an Error; `attempt` gives the same Error back.
val rethrow_error(val result);

/// The exception being handled, as an Error.
val current_error();

/// Gives the result of `body`, or an Error for its exception.
template <typename Body>
val attempt(const Body& body) {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return val::undefined();
        } else {
            return val(body());
        }
    } catch (...) {
        return current_error();
    }
}

/// Calls a function that `callback` in boundary.ts has wrapped.
template <typename... Args>
val call(const val& function, Args&&... args) {
    return rethrow_error(function(std::forward<Args>(args)...));
}

/// Rounds to the nanosecond. Throws for a time that is negative or beyond ten years.
Duration from_ms(double ms, std::string_view name);
double to_ms(Duration duration);

} // namespace taut::wasm
