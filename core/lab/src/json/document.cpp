#include "json/document.h"

#include <algorithm>
#include <cmath>

#include <nlohmann/json.hpp>

#include "taut/lab.h"
#include "json/syntax.h"
#include "json/writer.h"

namespace taut::lab {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t max_path_steps = 16;

std::string printable(const Json& json) {
    return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

std::string describe(const Json& json) {
    if (json.is_structured()) {
        return json.is_object() ? "an object" : "a list";
    }
    const std::string text = printable(json);
    return text.size() <= 60 ? text : text.substr(0, 60) + "...";
}

std::string join(const Names& names) {
    std::string text;
    for (const std::string_view name : names) {
        text += text.empty() ? "" : ", ";
        text += name;
    }
    return text;
}

template <typename T>
std::string written(const T& value) {
    JsonWriter writer;
    writer.value(value);
    return writer.take();
}

std::vector<std::string> split_path(std::string_view path) {
    std::vector<std::string> steps(1);
    for (const char c : path) {
        if (c == '.' || c == '[') {
            steps.emplace_back();
        } else if (c != ']') {
            steps.back() += c;
        }
    }
    return steps;
}

bool step_names_item(const std::string& step, const Json& item, std::size_t index) {
    if (step.find_first_not_of("0123456789") == std::string::npos) {
        return step == std::to_string(index); // Even if another item has these digits as its name.
    }
    return step == "*" || (item.contains("name") && item["name"] == step);
}

/// Gives whether the path led anywhere.
bool set_at(Json& json, std::span<const std::string> steps, const Json& value) {
    if (steps.empty()) {
        json = value;
        return true;
    }
    if (json.is_object() || json.is_null()) {
        return set_at(json[steps.front()], steps.subspan(1), value);
    }
    bool found = false;
    for (std::size_t i = 0; json.is_array() && i < json.size(); ++i) {
        if (step_names_item(steps.front(), json[i], i)) {
            found = set_at(json[i], steps.subspan(1), value) || found;
        }
    }
    return found;
}

} // namespace

std::string quote(std::string_view text) {
    return printable(Json(text));
}

bool Value::is_list() const {
    return json_->is_array();
}

bool Value::boolean() const {
    if (!json_->is_boolean()) {
        expected("true or false");
    }
    return json_->get<bool>();
}

double Value::number(double least, double most) const {
    if (!json_->is_number() || json_->get<double>() < least || json_->get<double>() > most) {
        expected("a number from " + written(least) + " to " + written(most));
    }
    return json_->get<double>();
}

std::uint64_t Value::whole(std::uint64_t least, std::uint64_t most) const {
    const double number = json_->is_number() ? json_->get<double>() : -1.0;
    if (number < static_cast<double>(least) || number > static_cast<double>(most) ||
        number != std::floor(number)) {
        expected(least == most ? written(least)
                               : "a whole number from " + written(least) + " to " + written(most));
    }
    return static_cast<std::uint64_t>(number);
}

Duration Value::time(Duration least, Duration most) const {
    const double nanoseconds = json_->is_number() ? json_->get<double>() * 1e6 : -1.0;
    if (nanoseconds < static_cast<double>(least.count()) ||
        nanoseconds > static_cast<double>(most.count())) {
        expected("a number of milliseconds from " + written(least) + " to " + written(most));
    }
    return Duration(std::llround(nanoseconds));
}

std::string Value::text() const {
    if (!json_->is_string()) {
        expected("text in double quotes");
    }
    return json_->get<std::string>();
}

std::size_t Value::choice(const Names& names) const {
    const auto found = json_->is_string() ? std::ranges::find(names, text()) : names.end();
    if (found == names.end()) {
        expected("one of " + join(names));
    }
    return static_cast<std::size_t>(found - names.begin());
}

std::vector<Value> Value::items(std::size_t least, std::size_t most) const {
    if (!json_->is_array()) {
        expected("a list");
    }
    if (json_->size() < least || json_->size() > most) {
        fail("expected " + written(least) + " to " + written(most) + " items, found " +
             written(json_->size()));
    }
    std::vector<Value> items;
    for (const Json& item : *json_) {
        items.emplace_back(item, path_ + "[" + std::to_string(items.size()) + "]", *document_);
    }
    return items;
}

std::string Value::to_json() const {
    return printable(*json_);
}

void Value::fail(const std::string& problem) const {
    throw InputError((path_.empty() ? document_->name_ : path_) + ": " + problem);
}

void Value::expected(const std::string& what) const {
    fail("expected " + what + ", found " + describe(*json_));
}

Object::Object(Value value) : value_(std::move(value)) {
    if (!value_.json_->is_object()) {
        value_.expected("an object");
    }
}

void Object::allow(const Names& keys) const {
    for (const auto& item : value_.json_->items()) {
        if (std::ranges::find(keys, item.key()) == keys.end()) {
            fail("unknown key " + describe(Json(item.key())) + "; expected one of " + join(keys));
        }
    }
}

std::optional<Value> Object::find(std::string_view key) const {
    const auto found = value_.json_->find(std::string(key));
    if (found == value_.json_->end()) {
        return std::nullopt;
    }
    return Value(*found, path_of(key), *value_.document_);
}

Value Object::require(std::string_view key) const {
    std::optional<Value> found = find(key);
    if (!found) {
        fail("the key " + quote(key) + " is missing");
    }
    return *std::move(found);
}

Object Object::object(std::string_view key) const {
    static const Json empty = Json::object();
    return Object(find(key).value_or(Value(empty, path_of(key), *value_.document_)));
}

std::vector<Value> Object::list(std::string_view key, std::size_t most) const {
    const std::optional<Value> found = find(key);
    return found ? found->items(0, most) : std::vector<Value>{};
}

bool Object::boolean(std::string_view key, bool fallback) const {
    if (const auto found = find(key)) {
        return found->boolean();
    }
    note_default(key, written(fallback));
    return fallback;
}

double Object::number(std::string_view key, double fallback, double least, double most) const {
    if (const auto found = find(key)) {
        return found->number(least, most);
    }
    note_default(key, written(fallback));
    return fallback;
}

std::uint64_t Object::whole(std::string_view key, std::uint64_t fallback, std::uint64_t least,
                            std::uint64_t most) const {
    if (const auto found = find(key)) {
        return found->whole(least, most);
    }
    note_default(key, written(fallback));
    return fallback;
}

Duration Object::time(std::string_view key, Duration fallback, Duration least,
                      Duration most) const {
    if (const auto found = find(key)) {
        return found->time(least, most);
    }
    note_default(key, written(fallback));
    return fallback;
}

std::size_t Object::choice(std::string_view key, std::size_t fallback, const Names& names) const {
    if (const auto found = find(key)) {
        return found->choice(names);
    }
    note_default(key, quote(names[fallback]));
    return fallback;
}

void Object::note_default(std::string_view key, std::string json) const {
    value_.document_->defaults_.emplace_back(path_of(key), std::move(json));
}

std::string Object::path_of(std::string_view key) const {
    return value_.path_.empty() ? std::string(key) : value_.path_ + "." + std::string(key);
}

Document::Document(std::string_view text, std::string name) : name_(std::move(name)) {
    check_syntax(text, name_);
    json_ = std::make_unique<Json>(Json::parse(text));
}

Document::Document(const Document& other)
    : json_(std::make_unique<Json>(*other.json_)), name_(other.name_) {}

Document::~Document() = default;

Object Document::root() {
    return Object(Value(*json_, "", *this));
}

void Document::set(std::string_view path, std::string_view json) {
    const std::vector<std::string> steps = split_path(path);
    if (steps.size() > max_path_steps || !set_at(*json_, steps, Json::parse(json))) {
        throw InputError("the " + name_ + " has nothing at " + describe(Json(path)));
    }
}

void Document::append(const std::string& key, const Document& item) {
    (*json_)[key].push_back(*item.json_);
}

void Document::fill_defaults() {
    for (const auto& [path, json] : std::exchange(defaults_, {})) {
        set(path, json);
    }
}

std::string Document::to_json() const {
    return json_->dump();
}

} // namespace taut::lab
