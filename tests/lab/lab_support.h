#pragma once

#include <set>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "taut/lab.h"

namespace taut::lab::test {

using Json = nlohmann::json;
using namespace std::chrono_literals;

inline Json parse(std::string_view text) {
    return Json::parse(text);
}

inline Json report_of(const Json& scenario, std::string_view options = "{}") {
    return parse(run(scenario.dump(), options));
}

inline Json traced(const Json& scenario) {
    return report_of(scenario, R"({"trace": {}})");
}

/// The events that have every key and value of `pattern`.
inline std::vector<Json> matching(const Json& report, std::string_view pattern) {
    const Json wanted = parse(pattern);
    std::vector<Json> found;
    for (const Json& event : report.at("events")) {
        bool matches = true;
        for (const auto& item : wanted.items()) {
            matches = matches && event.value(item.key(), Json()) == item.value();
        }
        if (matches) {
            found.push_back(event);
        }
    }
    return found;
}

/// One flow on a 30 ms round trip.
inline Json one_flow(std::string_view transport, std::string_view workload,
                     std::string_view actions = "[]") {
    Json scenario = parse(R"({"durationMs": 5000, "link": {"delayMs": 15}, "flows": [{}]})");
    scenario["flows"][0]["transport"] = parse(transport);
    scenario["flows"][0]["workload"] = parse(workload);
    scenario["actions"] = parse(actions);
    return scenario;
}

/// The text of the `InputError` that `call` throws.
template <typename Call>
std::string complaint(const Call& call) {
    try {
        call();
    } catch (const InputError& error) {
        return error.what();
    }
    return "no error";
}

inline constexpr std::string_view over_taut = R"({"type": "taut"})";
inline constexpr std::string_view over_tcp = R"({"type": "tcp"})";

} // namespace taut::lab::test
