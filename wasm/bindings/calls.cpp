#include "calls.h"

#include <emscripten/em_js.h>

using emscripten::EM_VAL;

// clang-format off
EM_JS_DEPS(taut_calls, "$Emval")

EM_JS(bool, js_call_with_numbers, (EM_VAL callee, double a, double b), {
    return Emval.toValue(callee)(a, b) === true;
})

EM_JS(bool, js_call_with_bytes, (EM_VAL callee, const void* start, std::size_t size, EM_VAL extra,
                                 double a, double b, double c, double d, double e, double f), {
    const bytes = HEAPU8.slice(start, start + size);
    return Emval.toValue(callee)(bytes, Emval.toValue(extra), a, b, c, d, e, f) === true;
})

EM_JS(std::size_t, js_copy_if_room, (EM_VAL source, void* start, std::size_t room), {
    const bytes = Emval.toValue(source);
    if (bytes.length <= room) HEAPU8.set(bytes, start);
    return bytes.length;
})
// clang-format on

namespace taut::wasm {

bool call_with_numbers(const val& function, double first, double second) {
    return js_call_with_numbers(function.as_handle(), first, second);
}

bool call_with_bytes(const val& function, ByteSpan bytes, const val& extra,
                     const std::array<double, 6>& numbers) {
    const auto& [a, b, c, d, e, f] = numbers;
    return js_call_with_bytes(function.as_handle(), bytes.data(), bytes.size(), extra.as_handle(),
                              a, b, c, d, e, f);
}

ByteSpan copy_in(const val& bytes, std::vector<std::byte>& room) {
    const std::size_t size = js_copy_if_room(bytes.as_handle(), room.data(), room.size());
    if (size > room.size()) {
        room.resize(size);
        js_copy_if_room(bytes.as_handle(), room.data(), room.size());
    }
    return ByteSpan(room).first(size);
}

} // namespace taut::wasm
