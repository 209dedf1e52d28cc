#include "scenario/read_settings.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace taut::lab {
namespace {

using detail::SettingKind;
using detail::SettingValue;

/// Membership's timers repeat, and a run costs by its events.
constexpr Duration least_swim_time = std::chrono::milliseconds(1);

/// 0 is none. Stored files may hold a rate below the core's least, which stands for the least.
SettingValue rate_from_mbps(const detail::SettingType& type, double mbps) {
    return mbps == 0 ? SettingValue{} : std::max(type.least, std::round(mbps * 1e6));
}

detail::Priorities read_per_channel(const Object& object, std::string_view key,
                                    const detail::SettingType& type) {
    if (!object.find(key)) {
        object.note_default(key, "[]");
    }
    detail::Priorities numbers{};
    std::size_t channel = 0;
    for (const Value& item : object.list(key, channel_count)) {
        numbers.at(channel++) =
            static_cast<std::uint8_t>(item.whole(0, static_cast<std::uint64_t>(type.most)));
    }
    return numbers;
}

SettingValue read_setting(const Object& object, std::string_view key,
                          const detail::SettingType& type, const SettingValue& fallback) {
    const auto whole = [](double number) { return static_cast<std::uint64_t>(number); };
    const auto time = [](double number) { return Duration(static_cast<Duration::rep>(number)); };
    const auto* number = std::get_if<double>(&fallback);
    const double usual = number == nullptr ? 0 : *number;
    switch (type.kind) {
    case SettingKind::Flag:
        return object.boolean(key, std::get<bool>(fallback));
    case SettingKind::Rate:
        return rate_from_mbps(type, object.number(key, usual / 1e6, 0, detail::most_mbps));
    case SettingKind::PerChannel:
        return read_per_channel(object, key, type);
    case SettingKind::Choice:
        return static_cast<double>(object.choice(key, static_cast<std::size_t>(usual),
                                                 Names(type.choices.begin(), type.choices.end())));
    default:
        break;
    }
    if (number == nullptr) {
        throw std::logic_error("a scenario has no way to give the default of " + std::string(key));
    }
    if (type.kind == SettingKind::Time) {
        return static_cast<double>(
            object.time(key, time(usual), time(type.least), time(type.most)).count());
    }
    if (type.kind == SettingKind::Whole) {
        return static_cast<double>(
            object.whole(key, whole(usual), whole(type.least), whole(type.most)));
    }
    return object.number(key, usual, type.least, type.most);
}

/// `keys` are the object's others.
template <typename Owner>
void allow_settings(const Object& object, Names keys) {
    for (const detail::Setting& setting : detail::settings_of(Owner{})) {
        if (setting.reach == detail::SettingReach::Scenarios) {
            keys.emplace_back(setting.key);
        }
    }
    object.allow(keys);
}

template <typename Owner>
Owner read_settings(const Object& object, SettingsUse use, Owner owner) {
    for (const auto& setting : detail::settings_of(owner)) {
        if (setting.reach == detail::SettingReach::Scenarios) {
            const detail::SettingType type = type_in_scenario(setting, use);
            setting.set(owner, read_setting(object, setting.key, type, setting.get(owner)));
        }
    }
    return owner;
}

} // namespace

detail::SettingType type_in_scenario(const detail::Setting& setting, SettingsUse use) {
    detail::SettingType type = use == SettingsUse::Flow ? setting.type : setting.type.in_node();
    if (type.kind == SettingKind::Time) {
        type.most = std::min(type.most, static_cast<double>(max_time.count()));
        if (use == SettingsUse::Swim) {
            type.least = std::max(type.least, static_cast<double>(least_swim_time.count()));
        }
    }
    return type;
}

Config read_session(const Object& object, SettingsUse use) {
    allow_settings<Config>(object, use == SettingsUse::Flow ? Names{"type"} : Names{});
    // Every window was fixed when the first files were stored, and they have no `congestion`.
    const auto congestion = object.find("congestion");
    Config usual;
    if (congestion ? congestion->to_json() == quote("fixed")
                   : object.find("windowPackets").has_value()) {
        usual.congestion = Congestion::Fixed;
        usual.window_pkts = detail::usual_fixed_window;
    }
    return read_settings(object, use, usual);
}

SwimConfig read_swim(const Object& object) {
    allow_settings<SwimConfig>(object, {"preset"});
    Names presets;
    for (const detail::SwimPreset& preset : detail::swim_presets()) {
        presets.emplace_back(preset.key);
    }
    const SwimConfig preset = detail::swim_presets()[object.choice("preset", 0, presets)].make();
    return read_settings(object, SettingsUse::Swim, preset);
}

} // namespace taut::lab
