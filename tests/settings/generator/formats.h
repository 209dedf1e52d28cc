#pragma once

#include <string>

#include "base/setting_table.h"

namespace taut::generator {

/// The last definitions of docs/scenario.schema.json, from `schema_marker` to the file's end.
std::string schema_ending();
inline constexpr std::string_view schema_marker = "    \"tautTransport\": {\n";

/// The whole of wasm/src/formats/settings.ts.
std::string typescript_types();

/// A setting's choices in quotes, with `separator` between them.
inline std::string choices_of(const detail::SettingType& type, const char* separator) {
    std::string text;
    for (const char* name : type.choices) {
        text += std::string(text.empty() ? "" : separator) + '"' + name + '"';
    }
    return text;
}

/// Its line of help, with what its key does not say about its unit.
inline std::string help_of(const detail::Setting& setting) {
    const std::string help = setting.help;
    if (setting.type.kind == detail::SettingKind::Rate) {
        return help + " 0 is none.";
    }
    return std::string_view(setting.type.unit) == "bytes" ? help + " In bytes." : help;
}

} // namespace taut::generator
