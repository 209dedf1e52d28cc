#include "boundary.h"

#include <cmath>
#include <new>
#include <stdexcept>
#include <string>

namespace taut::wasm {
namespace {

struct HandlerThrew {
    val error;
};

val make_error(const std::string& message) {
    return val::global("Error").new_(message);
}

} // namespace

val rethrow_error(val result) {
    if (!result.isUndefined() && result.instanceof(val::global("Error"))) {
        throw HandlerThrew{std::move(result)};
    }
    return result;
}

val current_error() {
    try {
        throw;
    } catch (const HandlerThrew& thrown) {
        return thrown.error;
    } catch (const std::bad_alloc&) {
        return make_error("out of memory: the module can hold 2 GiB");
    } catch (const std::exception& error) {
        return make_error(error.what());
    }
}

Duration from_ms(double ms, std::string_view name) {
    constexpr double ten_years_ms = 10 * 365 * 24 * 3600e3;
    if (!(ms >= 0 && ms <= ten_years_ms)) {
        throw std::invalid_argument(std::string(name) + ": expected a time from 0 to ten years");
    }
    return Duration(std::llround(ms * 1e6));
}

double to_ms(Duration duration) {
    return static_cast<double>(duration.count()) / 1e6;
}

} // namespace taut::wasm
