#include "secure/envelope.h"
#include "secure/key_text.h"
#include "secure/libsodium.h"

namespace taut {
namespace {

using secure::refuse;
using secure::starts_in_any_case;
using secure::take_until;

constexpr std::size_t largest_key_file = std::size_t{64} * 1024;

Key parse_secret(std::string_view hex, const std::string& where) {
    std::array<std::byte, 32> secret{};
    const secure::WipeOnExit wipe(secret);
    if (hex.size() < secure::secret_digits) {
        refuse(where, "the key is cut short: its secret has " + std::to_string(hex.size()) +
                          " of 64 hex digits. It must be on one line");
    }
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length is checked first.
    if (sodium_hex2bin(secure::writable(secret), secret.size(), hex.data(), secure::secret_digits,
                       nullptr, nullptr, nullptr) != 0) {
        refuse(where, "the key's secret has a character that is not a hex digit");
    }
    if (hex.size() > secure::secret_digits) {
        refuse(where, "something follows the key. Give each key a line, and start comments with #");
    }
    return Key(secret);
}

Key parse_key(std::string_view line, const std::string& where) {
    if (starts_in_any_case(line, "taut-identity-") || starts_in_any_case(line, "taut-authority-")) {
        refuse(where, "this is from `taut ca`, not a shared key. An identity goes to --identity");
    }
    if (!starts_in_any_case(line, secure::key_label)) {
        refuse(where, "expected a key as `taut keygen` prints it, starting with taut-key-1: and "
                      "without quotes, or a comment starting with #");
    }
    line.remove_prefix(secure::key_label.size());
    if (take_until(line, ":") != secure::key_version) {
        refuse(where, "the key does not start with taut-key-1:, the only version that this release "
                      "reads");
    }
    const std::string_view id = take_until(line, ":");
    if (id.size() != secure::id_digits) {
        refuse(where, "expected an id of 8 hex digits and a colon after taut-key-1:");
    }
    const Key key = parse_secret(line, where);
    if (!starts_in_any_case(id, key.id())) {
        refuse(where, "the key does not match its id, so a digit is wrong. Copy it again");
    }
    return key;
}

std::vector<Key> parse_key_text(std::string_view text, const std::string& name) {
    secure::check_text(text, largest_key_file, name);
    std::vector<Key> keys;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view line = secure::take_line(text);
        if (line.empty()) {
            continue;
        }
        const std::string where = name + ", line " + std::to_string(number);
        if (keys.size() == secure::most_keys) {
            refuse(where, "there are more than 16 keys");
        }
        keys.push_back(parse_key(line, where));
    }
    if (keys.empty()) {
        refuse(name, "it holds no key. `taut keygen` prints one");
    }
    return keys;
}

} // namespace

std::vector<Key> parse_keys(std::string_view text) {
    secure::start_sodium();
    return parse_key_text(text, "key text");
}

std::vector<Key> read_key_file(const std::filesystem::path& path) {
    secure::start_sodium();
    const std::string name = secure::name_for_errors("key file", path);
    return parse_key_text(secure::FileText(path, largest_key_file, name).text(), name);
}

} // namespace taut
