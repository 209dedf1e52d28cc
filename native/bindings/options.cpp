#include "options.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "base/setting_table.h"
#include "common/resolve.h"

namespace taut::bindings {
namespace {

using detail::SettingKind;

[[noreturn]] void refuse(std::string_view name, const std::string& need) {
    throw std::invalid_argument(std::string(name) + " must be " + need);
}

bool flag_in(std::string_view name, std::string_view value) {
    if (value != "true" && value != "false") {
        refuse(name, "true or false");
    }
    return value == "true";
}

/// Whatever the program's locale. `scale` turns it into the type's unit.
double number_in(std::string_view name, std::string_view value, const detail::SettingType& type,
                 double scale = 1) {
    std::istringstream in{std::string(value)};
    in.imbue(std::locale::classic());
    double number = 0;
    const bool is_number = (in >> number) && (in.eof() || (in >> std::ws).eof());
    const bool is_whole = type.kind == SettingKind::Whole || type.kind == SettingKind::PerChannel;
    const double most = std::min(type.most, detail::most_mbps * 1e9);
    if (!is_number || number * scale < type.least || number * scale > most ||
        (is_whole && number != std::floor(number))) {
        std::ostringstream need;
        need.imbue(std::locale::classic());
        need.precision(10);
        need << (is_whole ? "a whole number from " : "a number from ") << type.least / scale
             << " to " << most / scale << (type.kind == SettingKind::Time ? " seconds" : "");
        refuse(name, need.str());
    }
    return number * scale;
}

std::uint64_t rate_in(std::string_view name, std::string_view value) {
    return static_cast<std::uint64_t>(number_in(name, value, {SettingKind::Rate, 1000, INFINITY}));
}

detail::Priorities priorities_in(const detail::Setting& row, std::string_view value) {
    detail::Priorities priorities{};
    for (std::uint8_t& priority : priorities) {
        const std::size_t comma = value.find(',');
        priority = static_cast<std::uint8_t>(number_in(row.name, value.substr(0, comma), row.type));
        if (comma == std::string_view::npos) {
            return priorities;
        }
        value.remove_prefix(comma + 1);
    }
    refuse(row.name, "at most 16 numbers");
}

double choice_in(const detail::Setting& row, std::string_view value) {
    std::string names;
    for (std::size_t i = 0; i < row.type.choices.size(); ++i) {
        if (value == row.type.choices[i]) {
            return static_cast<double>(i);
        }
        names.append(i == 0 ? "" : " or ").append(row.type.choices[i]);
    }
    refuse(row.name, names);
}

detail::SettingValue value_in(const detail::Setting& row, std::string_view value) {
    switch (row.type.kind) {
    case SettingKind::Flag:
        return flag_in(row.name, value);
    case SettingKind::Text:
        return std::string(value);
    case SettingKind::PerChannel:
        return priorities_in(row, value);
    case SettingKind::Choice:
        return choice_in(row, value);
    case SettingKind::Time:
        return std::round(number_in(row.name, value, row.type, 1e9));
    default:
        return number_in(row.name, value, row.type);
    }
}

/// False if it has no such setting.
bool set_in(auto& config, std::string_view name, std::string_view value) {
    for (const auto& row : detail::settings_of(config)) {
        if (name == row.name) {
            row.set(config, value_in(row, value));
            return true;
        }
    }
    return false;
}

Endpoint address_to_bind(const Options& options) {
    if (options.bind.empty()) {
        throw std::invalid_argument("bind is required, such as 127.0.0.1:7000 or [::]:0");
    }
    if (options.identity && !options.keys.empty()) {
        throw std::invalid_argument("give keys or an identity, not both");
    }
    return tools::resolve(options.bind);
}

} // namespace

void Options::set(std::string_view name, std::string_view value) {
    const std::pair<std::string_view, std::string*> texts[] = {
        {"name", &node.name}, {"metadata", &node.metadata}, {"bind", &bind},
        {"peer", &peer},      {"advertise", &advertise},    {"peer_name", &secure.peer_name}};
    if (const auto* text = std::ranges::find(texts, name, [](const auto& t) { return t.first; });
        text != std::end(texts)) {
        *text->second = value;
    } else if (name == "join") {
        join.emplace_back(value);
    } else if (name == "keys") {
        keys = parse_keys(value);
    } else if (name == "key_file") {
        keys = read_key_file(value);
    } else if (name == "identity_file") {
        identity = read_identity_file(value);
    } else if (name == "key_log") {
        secure.key_log = value;
    } else if (name == "preset") {
        set_preset(value);
    } else if (name == "relay") {
        node.relay.enabled = flag_in(name, value);
    } else if (name == "relay_rate") {
        node.relay.max_rate = rate_in(name, value);
    } else if (name == "max_total_rate") {
        node.max_total_rate = rate_in(name, value);
    } else if (set_in(node.swim, name, value)) {
        swim_settings_.emplace_back(name, value);
    } else if (!set_in(node.session, name, value)) {
        throw std::invalid_argument("there is no option '" + std::string(name) + "'");
    }
}

void Options::set_preset(std::string_view value) {
    if (value != "lan" && value != "slow-link" && value != "patient") {
        refuse("preset", "lan, slow-link or patient");
    }
    node.swim = value == "lan"       ? SwimConfig::lan()
                : value == "patient" ? SwimConfig::patient()
                                     : SwimConfig::slow_link();
    for (const auto& [name, setting] : swim_settings_) {
        set_in(node.swim, name, setting);
    }
}

Socket::Socket(const Options& options) : udp_(address_to_bind(options)) {
    SecureOptions secure = options.secure;
    secure.max_datagram = std::max(secure.max_datagram, options.node.session.max_datagram);
    if (options.identity) {
        sealed_.emplace(udp_, *options.identity, secure);
    } else if (!options.keys.empty()) {
        sealed_.emplace(udp_, options.keys, secure);
    }
}

SecureTransport& Socket::sealed() {
    if (!sealed_) {
        throw std::invalid_argument("it was opened with neither keys nor an identity");
    }
    return *sealed_;
}

std::vector<std::string> Socket::take_warnings(bool saw_plaintext, bool saw_other_version) {
    std::vector<std::string> warnings;
    for (const Refusal& refusal : sealed_ ? sealed_->take_refusals() : std::vector<Refusal>()) {
        warnings.push_back(refusal.source ? "refusing what came from " +
                                                refusal.source->to_string() + ": " + refusal.text
                                          : refusal.text);
    }
    if (saw_plaintext && !std::exchange(told_of_plaintext_, true)) {
        warnings.emplace_back("dropping unsealed datagrams from beyond loopback: give every end a "
                              "key_file or an identity_file, or set allow_plaintext");
    }
    if (saw_other_version && !std::exchange(told_of_other_version_, true)) {
        warnings.emplace_back("ignoring a peer that speaks another version of the wire format");
    }
    return warnings;
}

Node open_node(Socket& socket, const Options& options) {
    const Endpoint local = socket.transport().local_endpoint();
    NodeConfig config = options.node;
    if (config.name.empty() && options.identity) {
        config.name = options.identity->name();
    }
    if (config.name.empty()) {
        throw std::invalid_argument("name is required, unless there is an identity_file");
    }
    if (!options.advertise.empty()) {
        config.advertise = tools::resolve_peer(options.advertise, local);
    }
    std::vector<Endpoint> introducers;
    for (const std::string& text : options.join) {
        tools::resolve_peer(text, local); // It says why, if no address will do.
        std::ranges::copy_if(tools::resolve_all(text), std::back_inserter(introducers),
                             [&](const Endpoint& one) { return tools::can_reach(local, one); });
    }
    Node node(socket.transport(), std::move(config));
    if (!introducers.empty()) {
        node.join(std::move(introducers));
    }
    return node;
}

Session open_session(Socket& socket, const Options& options) {
    if (options.peer.empty()) {
        throw std::invalid_argument("peer is required, such as 127.0.0.1:7001");
    }
    UdpTransport& transport = socket.transport();
    return {transport, tools::resolve_peer(options.peer, transport.local_endpoint()),
            options.node.session};
}

} // namespace taut::bindings
