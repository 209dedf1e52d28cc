#include "config.h"

#include <cmath>

#include "base/setting_table.h"
#include "settings.h"

namespace taut::wasm {
namespace {

using detail::SettingKind;
using detail::SettingType;
using detail::SettingValue;

std::string text_of(double number) {
    return val(number).call<std::string>("toString");
}

std::string range_text(double least, double most) {
    return " from " + text_of(least) + " to " + text_of(most);
}

/// Anything else is NaN, which no limits allow.
double number_of(const val& value) {
    return value.isNumber() ? value.as<double>() : NAN;
}

bool is_whole_within(const SettingType& type, double number) {
    return type.allows(number) && number == std::floor(number);
}

detail::Priorities read_per_channel(Fields& fields, const char* key, const SettingType& type) {
    const val list = fields.take(key);
    const std::string expected = "an array of up to " + std::to_string(channel_count) +
                                 " whole numbers" + range_text(type.least, type.most);
    if (!list.isArray() || list["length"].as<double>() > channel_count) {
        fields.refuse(key, expected);
    }
    detail::Priorities numbers{};
    std::size_t channel = 0;
    for (const val& entry : emscripten::vecFromJSArray<val>(list)) {
        if (!is_whole_within(type, number_of(entry))) {
            fields.refuse(key, expected);
        }
        numbers[channel++] = static_cast<std::uint8_t>(number_of(entry));
    }
    return numbers;
}

double read_choice(Fields& fields, const char* key, const SettingType& type) {
    const val value = fields.take(key);
    std::string expected = "one of:";
    for (std::size_t i = 0; i < type.choices.size(); ++i) {
        if (value.isString() && value.as<std::string>() == type.choices[i]) {
            return static_cast<double>(i);
        }
        expected += std::string(" ") + type.choices[i];
    }
    fields.refuse(key, expected);
}

/// Reads a key that is present.
SettingValue read_setting(Fields& fields, const char* key, const SettingType& type) {
    const val value = fields.take(key);
    const double number = number_of(value);
    const auto require = [&](bool holds, const std::string& expected) {
        if (!holds) {
            fields.refuse(key,
                          value.isNumber() ? expected + ", found " + text_of(number) : expected);
        }
    };
    switch (type.kind) {
    case SettingKind::Flag:
        require(value.isTrue() || value.isFalse(), "true or false");
        return value.isTrue();
    case SettingKind::Whole:
        require(is_whole_within(type, number),
                "a whole number" + range_text(type.least, type.most));
        return number;
    case SettingKind::Real:
        require(type.allows(number), "a number" + range_text(type.least, type.most));
        return number;
    case SettingKind::Time:
        require(number >= 0 && type.allows(std::round(number * 1e6)),
                "a number of milliseconds" + range_text(type.least / 1e6, type.most / 1e6));
        return std::round(number * 1e6);
    case SettingKind::Rate:
        if (number == 0) {
            return {};
        }
        require(type.allows(std::round(number * 1e6)) && number <= detail::most_mbps,
                "0 for none, or Mbit/s" + range_text(type.least / 1e6, detail::most_mbps));
        return std::round(number * 1e6);
    case SettingKind::Text:
        require(value.isString(), "a string");
        return value.as<std::string>();
    case SettingKind::Choice:
        return read_choice(fields, key, type);
    case SettingKind::PerChannel:
        break;
    }
    return read_per_channel(fields, key, type);
}

template <typename Owner>
Owner read_settings(Fields fields, Owner owner, bool in_node) {
    for (const auto& setting : detail::settings_of(owner)) {
        if (setting.reach != detail::SettingReach::Native &&
            !fields.take(setting.key).isUndefined()) {
            const SettingType type = in_node ? setting.type.in_node() : setting.type;
            setting.set(owner, read_setting(fields, setting.key, type));
        }
    }
    fields.finish();
    return owner;
}

Config read_config(Fields fields, bool in_node) {
    const bool has_window = !fields.take("windowPackets").isUndefined();
    Config config = read_settings(std::move(fields), Config{}, in_node);
    if (config.congestion == Congestion::Fixed && !has_window) {
        config.window_pkts = detail::usual_fixed_window;
    }
    return config;
}

SwimConfig read_swim_preset(Fields& fields) {
    std::string chosen = detail::swim_presets().front().key;
    fields.read("preset", chosen);
    std::string expected = "one of:";
    for (const detail::SwimPreset& preset : detail::swim_presets()) {
        if (chosen == preset.key) {
            return preset.make();
        }
        expected += std::string(" ") + preset.key;
    }
    fields.refuse("preset", expected);
}

} // namespace

Config read_session_config(Fields fields) {
    return read_config(std::move(fields), false);
}

NodeConfig read_node_config(Fields fields) {
    NodeConfig config;
    fields.read("name", config.name);
    fields.read("metadata", config.metadata);
    config.session = read_config(fields.nested("session"), true);
    Fields swim = fields.nested("swim");
    const SwimConfig preset = read_swim_preset(swim);
    config.swim = read_settings(std::move(swim), preset, true);
    config.max_total_rate = read_cap(fields, "maxTotalRateMbps");
    config.relay = read_relay(fields.nested("relay"));
    fields.finish();
    return config;
}

} // namespace taut::wasm
