#pragma once

#include <span>
#include <variant>

#include "taut/config.h"
#include "taut/swim_config.h"

// Each setting of `Config` and `SwimConfig`, described once. The core's checks, the scenario reader
// and the bindings work from these rows, and the schema and TypeScript's types are generated.
namespace taut::detail {

enum class SettingKind : std::uint8_t {
    Flag,
    Whole,
    Real,
    Time, ///< Nanoseconds here; milliseconds under its `key`.
    Rate, ///< Bits per second here; Mbit/s under its `key`, where 0 is none.
    Text,
    PerChannel, ///< A whole number for each channel.
    Choice,     ///< An enumerator's number here; one of `choices` under its `key`.
};

/// Who may set it. Each level includes the later ones.
enum class SettingReach : std::uint8_t { Scenarios, JavaScript, Native };

struct SettingType {
    SettingKind kind;
    double least = 0;
    double most = 0;
    const char* unit = "";

    /// A `Node` needs this much, where it is more than `least`.
    double least_in_node = 0;

    std::span<const char* const> choices{};

    /// Written so that NaN fails.
    bool allows(double number) const { return number >= least && number <= most; }
    SettingType in_node() const;
};

using Priorities = decltype(Config::priorities);

/// Empty for an optional that is not set. A number is in the core's unit.
using SettingValue = std::variant<std::monostate, bool, double, std::string, Priorities>;

struct Setting {
    const char* name; ///< The field's.
    const char* key;  ///< In JSON and JavaScript.
    SettingType type;
    SettingReach reach;
    const char* help;
};

template <typename Owner>
struct SettingOf : Setting {
    SettingValue (*get)(const Owner& owner);

    /// Takes a value of the setting's kind, within its limits.
    void (*set)(Owner& owner, const SettingValue& value);
};

std::span<const SettingOf<Config>> settings_of(const Config& /*tag*/);
std::span<const SettingOf<SwimConfig>> settings_of(const SwimConfig& /*tag*/);

struct SwimPreset {
    const char* key;
    SwimConfig (*make)();
};

/// The first is the default.
std::span<const SwimPreset> swim_presets();

/// The window of `"congestion": "fixed"`, where no `windowPackets` stands beside it.
inline constexpr std::size_t usual_fixed_window = 64;

/// The most that a rate's `key` takes.
inline constexpr double most_mbps = 1e9;

/// These throw `std::invalid_argument`, naming the field.
void check_settings(const Config& config);
void check_settings(const SwimConfig& swim);

} // namespace taut::detail
