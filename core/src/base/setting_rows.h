#pragma once

#include <concepts>
#include <limits>

#include "base/setting_table.h"

/// The words in which the table of settings is written.
namespace taut::detail::setting_rows {

inline constexpr SettingType flag{SettingKind::Flag};
inline constexpr SettingType text{SettingKind::Text};

constexpr SettingType whole(double least, double most, const char* unit = "",
                            double least_in_node = 0) {
    return {SettingKind::Whole, least, most, unit, least_in_node};
}

constexpr SettingType real(double least, double most) {
    return {SettingKind::Real, least, most};
}

constexpr SettingType duration(Duration least, Duration most) {
    return {SettingKind::Time, static_cast<double>(least.count()),
            static_cast<double>(most.count())};
}

constexpr SettingType rate(double least) {
    return {SettingKind::Rate, least, std::numeric_limits<double>::infinity(), "bits per second"};
}

constexpr SettingType per_channel(double least, double most) {
    return {SettingKind::PerChannel, least, most};
}

constexpr SettingType choice(std::span<const char* const> names) {
    return {SettingKind::Choice, 0, static_cast<double>(names.size() - 1), "", 0, names};
}

template <typename Field>
concept Number = std::is_arithmetic_v<Field> && !std::same_as<Field, bool>;

template <typename Field>
SettingValue value_of(const Field& field) {
    if constexpr (Number<Field>) {
        return static_cast<double>(field);
    } else if constexpr (std::is_enum_v<Field>) {
        return static_cast<double>(static_cast<int>(field));
    } else if constexpr (std::same_as<Field, Duration>) {
        return static_cast<double>(field.count());
    } else {
        return field;
    }
}

template <typename Field>
SettingValue value_of(const std::optional<Field>& field) {
    return field ? value_of(*field) : SettingValue{};
}

template <typename Field>
void assign(Field& field, const SettingValue& value) {
    if constexpr (Number<Field>) {
        field = static_cast<Field>(std::get<double>(value));
    } else if constexpr (std::is_enum_v<Field>) {
        field = static_cast<Field>(static_cast<int>(std::get<double>(value)));
    } else if constexpr (std::same_as<Field, Duration>) {
        field = Duration(static_cast<Duration::rep>(std::get<double>(value)));
    } else {
        field = std::get<Field>(value);
    }
}

template <typename Field>
void assign(std::optional<Field>& field, const SettingValue& value) {
    field.reset();
    if (!std::holds_alternative<std::monostate>(value)) {
        assign(field.emplace(), value);
    }
}

template <typename Owner, typename Field>
Owner owner_of(Field Owner::* member);

template <auto Member, typename Owner = decltype(owner_of(Member))>
constexpr SettingOf<Owner> row(const char* name, const char* key, SettingType type,
                               SettingReach reach, const char* help) {
    return {{name, key, type, reach, help},
            [](const Owner& owner) { return value_of(owner.*Member); },
            [](Owner& owner, const SettingValue& value) { assign(owner.*Member, value); }};
}

} // namespace taut::detail::setting_rows
