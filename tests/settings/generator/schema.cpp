#include "formats.h"
#include "scenario/read_settings.h"
#include "json/writer.h"

namespace taut::generator {
namespace {

using detail::SettingKind;
using lab::SettingsUse;

/// A number of the core's, in the unit of the setting's key.
std::string in_key_unit(SettingKind kind, double number) {
    const bool in_millions = kind == SettingKind::Time || kind == SettingKind::Rate;
    lab::JsonWriter writer;
    writer.value(in_millions ? number / 1e6 : number);
    return writer.take();
}

std::string default_of(const detail::SettingType& type, const detail::SettingValue& value) {
    const SettingKind kind = type.kind;
    if (kind == SettingKind::Choice) {
        return lab::quote(type.choices[static_cast<std::size_t>(std::get<double>(value))]);
    }
    if (kind == SettingKind::PerChannel) {
        return "[]";
    }
    if (kind == SettingKind::Flag) {
        return std::get<bool>(value) ? "true" : "false";
    }
    const auto* number = std::get_if<double>(&value);
    return in_key_unit(kind, number == nullptr ? 0 : *number);
}

std::string constraints_of(detail::SettingType type) {
    if (type.kind == SettingKind::Flag) {
        return R"("type": "boolean")";
    }
    if (type.kind == SettingKind::Choice) {
        return R"("enum": [)" + choices_of(type, ", ") + "]";
    }
    if (type.kind == SettingKind::PerChannel) {
        type.kind = SettingKind::Whole;
        return R"("type": "array", "maxItems": )" + std::to_string(channel_count) +
               R"(, "items": {)" + constraints_of(type) + "}";
    }
    if (type.kind == SettingKind::Rate) {
        type.least = 0;
        type.most = detail::most_mbps * 1e6;
    }
    return std::string(R"("type": )") +
           (type.kind == SettingKind::Whole ? R"("integer")" : R"("number")") + R"(, "minimum": )" +
           in_key_unit(type.kind, type.least) + R"(, "maximum": )" +
           in_key_unit(type.kind, type.most);
}

/// `properties` holds the one that comes before the settings, if any.
template <typename Owner>
std::string definition(const std::string& name, SettingsUse use, std::string properties) {
    const Owner defaults;
    for (const auto& setting : detail::settings_of(defaults)) {
        if (setting.reach != detail::SettingReach::Scenarios) {
            continue;
        }
        properties += properties.empty() ? "" : ",\n        ";
        properties += lab::quote(setting.key) + ": {\n";
        properties += "          \"description\": " + lab::quote(help_of(setting)) + ",\n";
        properties += "          " + constraints_of(lab::type_in_scenario(setting, use));
        if (use != SettingsUse::Swim) { // There the preset gives the defaults.
            properties += ", \"default\": " + default_of(setting.type, setting.get(defaults));
        }
        properties += "\n        }";
    }
    return "    " + lab::quote(name) + R"(: {
      "$comment": "Generated from core/src/base/setting_table.cpp.",
      "type": "object",
      "properties": {
        )" +
           properties + R"(
      },
      "additionalProperties": false
    })";
}

std::string preset_property() {
    std::string keys;
    for (const detail::SwimPreset& preset : detail::swim_presets()) {
        keys += (keys.empty() ? "" : ", ") + lab::quote(preset.key);
    }
    return R"("preset": {"enum": [)" + keys + R"(], "default": )" +
           lab::quote(detail::swim_presets().front().key) + "}";
}

} // namespace

std::string schema_ending() {
    return definition<Config>("tautTransport", SettingsUse::Flow, R"("type": {"const": "taut"})") +
           ",\n" + definition<Config>("meshSession", SettingsUse::MeshSession, "") + ",\n" +
           definition<SwimConfig>("swim", SettingsUse::Swim, preset_property()) + "\n  }\n}\n";
}

} // namespace taut::generator
