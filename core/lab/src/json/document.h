#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "taut/types.h"

namespace taut::lab {

using Names = std::vector<std::string_view>;

/// The latest time that any input may name.
inline constexpr Duration max_time = std::chrono::hours(7 * 24);

class Document;

/// A value in a document. It knows its path, so every complaint about it can name the place.
class Value {
public:
    Value(const nlohmann::ordered_json& json, std::string path, Document& document)
        : json_(&json), path_(std::move(path)), document_(&document) {}

    bool is_list() const;
    bool boolean() const;
    double number(double least, double most) const;
    std::uint64_t whole(std::uint64_t least, std::uint64_t most) const;
    Duration time(Duration least = {}, Duration most = max_time) const;
    std::string text() const;

    /// The position of this text in `names`.
    std::size_t choice(const Names& names) const;

    std::vector<Value> items(std::size_t least, std::size_t most) const;
    std::string to_json() const;

    [[noreturn]] void fail(const std::string& problem) const;
    [[noreturn]] void expected(const std::string& what) const;

private:
    friend class Object;
    const nlohmann::ordered_json* json_;
    std::string path_;
    Document* document_;
};

/// Reads an object's keys. A read with a fallback notes that default in the document.
class Object {
public:
    explicit Object(Value value);

    /// Refuses any other key. Call it first, so that a misspelt key is not reported as missing.
    void allow(const Names& keys) const;

    std::optional<Value> find(std::string_view key) const;
    Value require(std::string_view key) const;

    /// An absent object reads as an empty one.
    Object object(std::string_view key) const;
    std::vector<Value> list(std::string_view key, std::size_t most) const;

    bool boolean(std::string_view key, bool fallback) const;
    double number(std::string_view key, double fallback, double least, double most) const;
    std::uint64_t whole(std::string_view key, std::uint64_t fallback, std::uint64_t least,
                        std::uint64_t most) const;
    Duration time(std::string_view key, Duration fallback, Duration least = {},
                  Duration most = max_time) const;
    std::size_t choice(std::string_view key, std::size_t fallback, const Names& names) const;

    void note_default(std::string_view key, std::string json) const;
    [[noreturn]] void fail(const std::string& problem) const { value_.fail(problem); }

private:
    std::string path_of(std::string_view key) const;

    Value value_;
};

/// Parsed JSON input. Every failure is an `InputError`.
class Document {
public:
    /// `name` says what the text should be, such as "scenario".
    Document(std::string_view text, std::string name);
    Document(const Document& other);
    Document& operator=(const Document&) = delete;
    ~Document();

    Object root();

    /// Sets the value at a path such as `flows.taut.copies`, making objects on the way.
    void set(std::string_view path, std::string_view json);

    /// Adds to a list at the top level.
    void append(const std::string& key, const Document& item);

    /// Writes in the defaults that reads have fallen back on.
    void fill_defaults();

    std::string to_json() const;

private:
    friend class Value;
    friend class Object;
    std::unique_ptr<nlohmann::ordered_json> json_;
    std::string name_;
    std::vector<std::pair<std::string, std::string>> defaults_;
};

/// `text` as a JSON string, in ASCII, so that it is also safe to print.
std::string quote(std::string_view text);

} // namespace taut::lab
