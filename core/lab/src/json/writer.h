#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "taut/types.h"

namespace taut::lab {

/// Writes JSON straight into a string: a trace has too many events to build a tree for each.
/// Fractions have at most six decimals, so every platform prints the same digits.
class JsonWriter {
public:
    JsonWriter& begin_object() { return open('{'); }
    JsonWriter& end_object() { return close('}'); }
    JsonWriter& begin_list() { return open('['); }
    JsonWriter& end_list() { return close(']'); }
    JsonWriter& key(std::string_view name);

    /// Takes text that is already JSON.
    JsonWriter& raw(std::string_view json);

    JsonWriter& value(std::string_view text);
    JsonWriter& value(const char* text) { return value(std::string_view(text)); }
    JsonWriter& value(bool flag) { return raw(flag ? "true" : "false"); }
    JsonWriter& value(std::nullopt_t) { return raw("null"); }
    JsonWriter& value(double number);

    /// In milliseconds.
    JsonWriter& value(Duration time) { return millionths(time.count()); }

    template <std::integral T>
    JsonWriter& value(T number) {
        return raw(std::to_string(number));
    }

    template <typename T>
    JsonWriter& value(const std::optional<T>& maybe) {
        return maybe ? value(*maybe) : value(std::nullopt);
    }

    template <typename T>
    JsonWriter& value(const std::vector<T>& items) {
        begin_list();
        for (const T& item : items) {
            value(item);
        }
        return end_list();
    }

    template <typename T>
    JsonWriter& field(std::string_view name, const T& content) {
        return key(name).value(content);
    }

    /// Leaves the key out where there is no value.
    template <typename T>
    JsonWriter& field_if(std::string_view name, const std::optional<T>& content) {
        return content ? field(name, *content) : *this;
    }

    std::string_view text() const { return text_; }
    std::string take() { return std::exchange(text_, {}); }
    void clear() { text_.clear(); }

private:
    JsonWriter& open(char bracket);
    JsonWriter& close(char bracket);
    JsonWriter& millionths(std::int64_t count);
    void separate();

    std::string text_;
};

} // namespace taut::lab
