#pragma once

#include <gtest/gtest.h>

#include "membership/rig/cluster.h"

namespace taut::rig {

inline constexpr Impairments radio{.delay = 15ms};
inline constexpr Impairments severed{.loss = 1.0};
inline constexpr Class ordered = Class::ReliableOrdered;
inline constexpr Class unordered = Class::ReliableUnordered;

using Texts = std::vector<std::string>;

inline double ms(Duration duration) {
    return std::chrono::duration<double, std::milli>(duration).count();
}

inline double p99(std::vector<double> samples) {
    std::ranges::sort(samples);
    return samples.at(samples.size() * 99 / 100);
}

/// A number, padded to a size. `std::stoi` reads it.
inline std::string numbered(std::size_t number, std::size_t size = 16) {
    std::string text = std::to_string(number);
    text.resize(size, ' ');
    return text;
}

inline void set_both_ways(Cluster& mesh, std::size_t a, std::size_t b, const Impairments& link) {
    mesh.net.set_link(Cluster::address(a), Cluster::address(b), link);
    mesh.net.set_link(Cluster::address(b), Cluster::address(a), link);
}

/// A subscription that notes what it is given.
struct Listener {
    Listener(Cluster& mesh, std::size_t node, std::string_view pattern)
        : subscription(mesh[node].subscribe(
              pattern, [this, &mesh](const Member& from, std::string_view topic, const Message& m) {
                  senders.push_back(from.name);
                  topics.emplace_back(topic);
                  texts.push_back(text_of(m.payload));
                  times.push_back(mesh.now());
              })) {}
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;

    std::vector<int> numbers() const {
        std::vector<int> all(texts.size());
        std::ranges::transform(texts, all.begin(),
                               [](const auto& text) { return std::stoi(text); });
        return all;
    }

    bool is_rising() const {
        const std::vector<int> all = numbers();
        return std::ranges::adjacent_find(all, std::greater_equal()) == all.end();
    }

    /// In milliseconds, if number 0 was published at `start` and the others at each interval.
    std::vector<double> delays(Time start, Duration interval) const {
        std::vector<double> all(texts.size());
        for (std::size_t i = 0; i < all.size(); ++i) {
            all[i] = ms(times[i] - start - std::stoi(texts[i]) * interval);
        }
        return all;
    }

    Texts senders;
    Texts topics;
    Texts texts;
    std::vector<Time> times;
    Subscription subscription;
};

} // namespace taut::rig
