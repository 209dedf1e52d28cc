#include "json/syntax.h"

#include <algorithm>
#include <iterator>

#include <nlohmann/json.hpp>

#include "taut/lab.h"
#include "json/document.h"

namespace taut::lab {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t max_depth = 16;
constexpr std::size_t max_keys = 64;

/// The usual slips of hand-written JSON, which the parser's own wording does not name.
std::optional<std::string> common_slip(std::string_view read, std::string_view rest) {
    if (read.empty()) {
        return std::nullopt;
    }
    const char last = read.back();
    const std::string_view before = read.substr(0, read.size() - 1);
    const std::size_t previous = before.find_last_not_of(" \t\r\n");
    if ((last == '}' || last == ']') && previous != std::string_view::npos &&
        before[previous] == ',') {
        return std::string("JSON allows no comma before ") + last;
    }
    if (last == '#' || (last == '/' && (rest.starts_with('/') || rest.starts_with('*')))) {
        return "JSON has no comments; notes can go in \"description\"";
    }
    const bool curly_quote =
        last == '\xe2' && (rest.starts_with("\x80\x9c") || rest.starts_with("\x80\x9d"));
    if (last == '\'' || curly_quote) {
        return "JSON needs straight double quotes";
    }
    if (last == '`') {
        return "this is a Markdown code fence; keep only what is inside it";
    }
    if (last == '\xc2' && rest.starts_with('\xa0')) {
        return "a no-break space stands where JSON needs a plain one";
    }
    return std::nullopt;
}

/// The parser's reason without its code, its position and its echo of the raw input.
std::string parser_reason(std::string reason) {
    const std::size_t dash = reason.find(" - ");
    reason.erase(0, dash != std::string::npos ? dash + 3 : reason.find("] ") + 2);
    if (reason.find("UTF-8") != std::string::npos) {
        return "the text is not UTF-8; save it as UTF-8";
    }
    if (reason.starts_with("invalid literal")) {
        return "a bare word or sign; JSON has numbers, true, false, and text or keys in double "
               "quotes, but no NaN, Infinity or units";
    }
    if (reason.starts_with("number overflow")) {
        return "a number is too large";
    }
    if (const std::size_t echo = reason.find("; last read"); echo != std::string::npos) {
        const std::size_t expected = reason.rfind("'; expected");
        reason.erase(echo, expected != std::string::npos && expected > echo ? expected + 1 - echo
                                                                            : std::string::npos);
    }
    return reason;
}

/// Tells how far the parser has read, which it says itself only of its own errors. A stream would
/// too, but would add the locale's code to the WebAssembly.
struct CountingIterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = const char&;

    const char* at = nullptr;
    std::size_t* count = nullptr;

    reference operator*() const { return *at; }
    bool operator==(const CountingIterator& other) const { return at == other.at; }
    CountingIterator& operator++() {
        ++at;
        ++*count;
        return *this;
    }
};

class Checker final : public nlohmann::json_sax<Json> {
public:
    Checker(std::string_view text, const std::string& name) : text_(text), name_(name) {}

    void run() {
        const char* const first = text_.data();
        Json::sax_parse(CountingIterator{first, &read_},
                        CountingIterator{first + text_.size(), &read_}, this);
    }

    bool null() override { return true; }
    bool boolean(bool) override { return true; }
    bool number_integer(number_integer_t) override { return true; }
    bool number_unsigned(number_unsigned_t) override { return true; }
    bool number_float(number_float_t, const string_t&) override { return true; }
    bool string(string_t&) override { return true; }
    bool binary(binary_t&) override { return true; }
    bool start_object(std::size_t) override { return enter(); }
    bool start_array(std::size_t) override { return enter(); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }

    bool key(string_t& key) override {
        std::vector<std::string>& seen = keys_.back();
        if (std::ranges::find(seen, key) != seen.end()) {
            fail(read_, "the key " + quote(key.substr(0, 60)) + " is repeated");
        }
        if (seen.size() == max_keys) {
            fail(read_, "an object has more than " + std::to_string(max_keys) + " keys");
        }
        seen.push_back(key);
        return true;
    }

    bool parse_error(std::size_t at, const std::string&, const Json::exception& error) override {
        const std::string reason = parser_reason(error.what());
        if (at > text_.size() || reason.starts_with("invalid string")) {
            fail(at, reason);
        }
        fail(at, common_slip(text_.substr(0, at), text_.substr(at)).value_or(reason));
    }

private:
    bool enter() {
        if (keys_.size() == max_depth) {
            fail(read_, "nested more than " + std::to_string(max_depth) + " levels deep");
        }
        keys_.emplace_back();
        return true;
    }

    bool leave() {
        keys_.pop_back();
        return true;
    }

    [[noreturn]] void fail(std::size_t read, const std::string& problem) const {
        const std::string_view before = text_.substr(0, read == 0 ? 0 : read - 1);
        const auto line = std::ranges::count(before, '\n') + 1;
        const std::size_t column = before.size() - (before.rfind('\n') + 1) + 1;
        throw InputError(name_ + ", line " + std::to_string(line) + ", column " +
                         std::to_string(column) + ": " + problem);
    }

    std::string_view text_;
    const std::string& name_;
    std::size_t read_ = 0;
    std::vector<std::vector<std::string>> keys_;
};

} // namespace

void check_syntax(std::string_view text, const std::string& name) {
    if (text.size() > max_input_bytes) {
        throw InputError(name + ": larger than the limit of 16 MiB");
    }
    if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
        throw InputError(name + ": empty; expected a JSON object");
    }
    // The parser would take a zero byte for the end of the text.
    if (text.find('\0') != std::string_view::npos) {
        throw InputError(name + ": has zero bytes, so it is UTF-16 or not text; save it as UTF-8");
    }
    Checker(text, name).run();
}

} // namespace taut::lab
