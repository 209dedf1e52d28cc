#include "fields.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace taut::wasm {
namespace {

constexpr std::uint64_t max_safe_integer = (std::uint64_t{1} << 53) - 1;

} // namespace

Fields::Fields(const val& object, std::string name)
    : object_(object.isUndefined() ? val::object() : object), name_(std::move(name)) {
    if (object_.isNull() || object_.isArray() || object_.typeOf().as<std::string>() != "object") {
        throw std::invalid_argument(name_ + ": expected an object");
    }
}

val Fields::take(const char* key) {
    if (std::ranges::find(known_, key) == known_.end()) {
        known_.emplace_back(key);
    }
    return object_[key];
}

Fields Fields::nested(const char* key) {
    return {take(key), name_ + "." + key};
}

void Fields::read(const char* key, bool& target) {
    const val value = take(key);
    if (value.isUndefined()) {
        return;
    }
    if (!value.isTrue() && !value.isFalse()) {
        refuse(key, "true or false");
    }
    target = value.isTrue();
}

void Fields::read(const char* key, double& target) {
    const val value = take(key);
    if (value.isUndefined()) {
        return;
    }
    if (!value.isNumber() || !std::isfinite(value.as<double>())) {
        refuse(key, "a finite number");
    }
    target = value.as<double>();
}

void Fields::read(const char* key, std::string& target) {
    const val value = take(key);
    if (value.isUndefined()) {
        return;
    }
    if (!value.isString()) {
        refuse(key, "a string");
    }
    target = value.as<std::string>();
}

void Fields::read(const char* key, Duration& target) {
    double ms = to_ms(target);
    read(key, ms);
    target = from_ms(ms, name_ + "." + key);
}

void Fields::read(const char* key, std::uint64_t& target) {
    target = whole_number(key, target, max_safe_integer);
}

void Fields::read(const char* key, unsigned& target) {
    target = static_cast<unsigned>(whole_number(key, target, std::numeric_limits<unsigned>::max()));
}

void Fields::read(const char* key, std::size_t& target) {
    target = static_cast<std::size_t>(whole_number(key, target, SIZE_MAX));
}

void Fields::expect_within(const char* key, const Range& range) {
    const val value = take(key);
    if (value.isNumber() && (value.as<double>() < range.least || value.as<double>() > range.most)) {
        refuse(key, std::string(range.words) + ", found " + value.call<std::string>("toString"));
    }
}

std::uint64_t Fields::whole_number(const char* key, std::uint64_t fallback, std::uint64_t most) {
    auto number = static_cast<double>(fallback);
    read(key, number);
    if (number < 0 || number > static_cast<double>(most) || number != std::floor(number)) {
        refuse(key, "a whole number from 0 to " + std::to_string(most));
    }
    return static_cast<std::uint64_t>(number);
}

void Fields::finish() const {
    const val keys = val::global("Object").call<val>("keys", object_);
    for (const std::string& key : emscripten::vecFromJSArray<std::string>(keys)) {
        if (std::ranges::find(known_, key) == known_.end()) {
            std::string list = "one of these keys:";
            for (const std::string& known : known_) {
                list += " " + known;
            }
            refuse(key, list);
        }
    }
}

void Fields::refuse(const std::string& key, const std::string& expected) const {
    throw std::invalid_argument(name_ + "." + key + ": expected " + expected);
}

} // namespace taut::wasm
