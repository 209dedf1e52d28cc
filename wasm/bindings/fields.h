#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "boundary.h"

namespace taut::wasm {

/// The values that a key may have, in the key's own unit.
struct Range {
    double least;
    double most;
    const char* words;
};

/// Reads a JavaScript object of settings. An absent or undefined key leaves its target alone; a
/// wrong type throws `std::invalid_argument`.
class Fields {
public:
    /// `name` leads each message. An undefined `object` counts as an empty one.
    Fields(const val& object, std::string name);

    val take(const char* key);
    Fields nested(const char* key);

    void read(const char* key, bool& target);
    void read(const char* key, double& target);
    void read(const char* key, std::string& target);
    void read(const char* key, Duration& target);
    void read(const char* key, std::uint64_t& target);
    void read(const char* key, unsigned& target);
    void read(const char* key, std::size_t& target);

    template <typename Value>
    void read(const char* key, std::optional<Value>& target) {
        if (!take(key).isUndefined()) {
            read(key, target.emplace());
        }
    }

    /// The core checks ranges too, but in the names and units of C++.
    template <typename Value>
    void read(const char* key, Value& target, const Range& range) {
        expect_within(key, range);
        read(key, target);
    }

    /// Throws if the object has a key that nothing has asked for.
    void finish() const;

    [[noreturn]] void refuse(const std::string& key, const std::string& expected) const;

private:
    void expect_within(const char* key, const Range& range);
    std::uint64_t whole_number(const char* key, std::uint64_t fallback, std::uint64_t most);

    val object_;
    std::string name_;
    std::vector<std::string> known_;
};

} // namespace taut::wasm
