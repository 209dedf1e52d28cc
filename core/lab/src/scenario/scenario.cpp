#include "scenario/scenario.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace taut::lab {
namespace {

template <typename T>
bool parse_whole(std::string_view text, T& number) {
    const char* const first = text.data();
    const char* const last = first + text.size();
    const auto [end, error] = std::from_chars(first, last, number);
    return error == std::errc{} && end == last && text.front() != '-';
}

} // namespace

void LinkChange::apply_to(Link& whole) const {
    whole.mtu = mtu.value_or(whole.mtu);
    whole.capacity = capacity.value_or(whole.capacity);
    Impairments& link = whole.impairments;
    link.delay = delay.value_or(link.delay);
    link.jitter = jitter.value_or(link.jitter);
    link.loss = loss.value_or(link.loss);
    link.fade = fade.value_or(link.fade);
    link.dup = duplicate.value_or(link.dup);
    link.corrupt = corrupt.value_or(link.corrupt);
    link.queue = queue.value_or(link.queue);
    if (rate_mbps == 0.0) {
        link.rate.reset();
    } else if (rate_mbps) {
        link.rate = std::max<std::uint64_t>(1, std::llround(*rate_mbps * 1e6));
    }
}

std::string PacketName::to_string() const {
    return world + ':' + std::to_string(copy) + ':' + route.from + ':' + route.to + ':' +
           std::to_string(sent.count()) + ':' + std::to_string(index);
}

std::optional<PacketName> PacketName::parse(std::string_view text) {
    if (std::ranges::count(text, ':') != 5) {
        return std::nullopt;
    }
    const auto next = [&text] {
        const std::string_view part = text.substr(0, text.find(':'));
        text.remove_prefix(std::min(text.size(), part.size() + 1));
        return part;
    };
    PacketName name;
    Time::rep sent = 0;
    name.world = next();
    const bool has_copy = parse_whole(next(), name.copy);
    name.route.from = next();
    name.route.to = next();
    if (!has_copy || !parse_whole(next(), sent) || !parse_whole(next(), name.index)) {
        return std::nullopt;
    }
    name.sent = Time(sent);
    return name;
}

} // namespace taut::lab
