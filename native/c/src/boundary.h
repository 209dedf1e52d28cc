#pragma once

#include <stdexcept>

#include "options.h"
#include "taut/taut.h"

// What every call of the C API does at the border: no exception crosses it, and no null pointer.

struct taut_options : taut::bindings::Options {};

namespace taut::c {

taut_status fail(taut_status status, std::string_view message) noexcept;
taut_status fail_with_exception() noexcept;

/// It sets the message for a refusal.
taut_status status_of(SendStatus status);
const char* explain(SendStatus status);

/// `call` gives a status, or nothing.
template <typename Call>
taut_status attempt(const Call& call) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(call())>) {
            call();
            return TAUT_OK;
        } else {
            return call();
        }
    } catch (...) {
        return fail_with_exception();
    }
}

template <typename Pointer>
Pointer required(Pointer pointer, const char* name) {
    if (pointer == nullptr) {
        throw std::invalid_argument(std::string(name) + " is NULL");
    }
    return pointer;
}

/// An empty function for a null handler.
template <typename Handler, typename Adapter>
auto unless_null(Handler handler, Adapter adapter) {
    using Function = decltype(std::function(adapter));
    return handler != nullptr ? Function(std::move(adapter)) : Function();
}

ByteSpan bytes_at(const void* data, std::size_t size);
Class class_of(taut_class cls);
SendOptions options_of(const taut_send_options* options);
taut_status report(SendResult result, std::uint64_t* id);
taut_message message_of(const Message& message, const char* sender, const char* topic);
taut_stats stats_of(const Stats& stats);

} // namespace taut::c
