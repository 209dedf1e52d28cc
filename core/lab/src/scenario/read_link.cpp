#include <stdexcept>

#include "scenario/reader.h"

namespace taut::lab {
namespace {

// IPv4's.
constexpr std::size_t least_mtu = 68;
constexpr std::size_t most_mtu = 65'535;

std::shared_ptr<const Capacity> read_capacity(const Value& value) {
    const std::string text = value.text();
    try {
        return text.empty() ? nullptr : std::make_shared<Capacity>(Capacity::from_mahimahi(text));
    } catch (const std::invalid_argument& error) {
        value.fail(error.what());
    }
}

} // namespace

Names link_keys() {
    return {"delayMs", "jitterMs", "loss",       "fadeMs", "duplicate",
            "corrupt", "rateMbps", "queueBytes", "mtu"};
}

LinkChange read_link_change(const Object& object) {
    const auto time = [&object](std::string_view key) -> std::optional<Duration> {
        const auto found = object.find(key);
        return found ? std::optional(found->time({}, std::chrono::hours(1))) : std::nullopt;
    };
    const auto number = [&object](std::string_view key, double most) -> std::optional<double> {
        const auto found = object.find(key);
        return found ? std::optional(found->number(0, most)) : std::nullopt;
    };
    LinkChange change{
        .delay = time("delayMs"),
        .jitter = time("jitterMs"),
        .loss = number("loss", 1),
        .fade = time("fadeMs"),
        .duplicate = number("duplicate", 1),
        .corrupt = number("corrupt", 1),
        .rate_mbps = number("rateMbps", 1e6),
    };
    if (const auto found = object.find("queueBytes")) {
        change.queue = static_cast<std::size_t>(found->whole(0, std::uint64_t{1} << 28));
    }
    if (const auto found = object.find("mtu")) {
        change.mtu = static_cast<std::size_t>(found->whole(0, most_mtu));
        if (change.mtu > 0U && change.mtu < least_mtu) {
            found->expected("0 for none, or at least 68");
        }
    }
    if (const auto found = object.find("capacity")) {
        change.capacity = read_capacity(*found);
    }
    return change;
}

Link read_link(const Object& object) {
    Link link{.impairments = {.delay = std::chrono::milliseconds(1)}};
    Names keys = link_keys();
    for (const std::string_view key : keys) {
        if (!object.find(key)) {
            object.note_default(key, key == "delayMs"      ? "1"
                                     : key == "queueBytes" ? std::to_string(link.impairments.queue)
                                                           : "0");
        }
    }
    keys.emplace_back("capacity");
    object.allow(keys);
    read_link_change(object).apply_to(link);
    return link;
}

} // namespace taut::lab
