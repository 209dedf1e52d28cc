#include "formats.h"

namespace taut::generator {
namespace {

using detail::SettingReach;

std::string type_name(const detail::SettingType& type) {
    switch (type.kind) {
    case detail::SettingKind::Choice:
        return choices_of(type, " | ");
    case detail::SettingKind::Flag:
        return "boolean";
    case detail::SettingKind::Text:
        return "string";
    case detail::SettingKind::PerChannel:
        return "readonly number[]";
    default:
        return "number";
    }
}

template <typename Owner>
std::string declaration(const std::string& heading, SettingReach reach, std::string members = "") {
    for (const detail::Setting& setting : detail::settings_of(Owner{})) {
        if (setting.reach == reach) {
            members += "  /** " + help_of(setting) + " */\n";
            members += std::string("  ") + setting.key + "?: " + type_name(setting.type) + ";\n";
        }
    }
    return "\nexport interface " + heading + " {\n" + members + "}\n";
}

std::string preset_member() {
    std::string keys;
    for (const detail::SwimPreset& preset : detail::swim_presets()) {
        keys += std::string(keys.empty() ? "\"" : " | \"") + preset.key + '"';
    }
    return "  /** The other keys override it. */\n  preset?: " + keys + ";\n";
}

} // namespace

std::string typescript_types() {
    using enum SettingReach;
    return "// Generated from core/src/base/setting_table.cpp by the CMake target "
           "update_settings.\n" +
           declaration<Config>("TautSettings", Scenarios) +
           declaration<Config>("SessionSettings extends TautSettings", JavaScript) +
           declaration<SwimConfig>("SwimSettings", Scenarios, preset_member()) +
           declaration<SwimConfig>("NodeSwimSettings extends SwimSettings", JavaScript);
}

} // namespace taut::generator
