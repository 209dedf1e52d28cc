#pragma once

#include <algorithm>
#include <cstring>

#include "support/pair.h"

namespace taut::test {

/// A link of `rate` IP bits a second, with a queue of 300 ms.
inline Impairments narrow(std::uint64_t rate, Duration delay = 15ms, double loss = 0) {
    return {.loss = loss,
            .delay = delay,
            .rate = rate,
            .queue = std::max<std::size_t>(static_cast<std::size_t>(rate / 8 * 3 / 10), 4000),
            .overhead = 28};
}

/// What a test's message begins with.
struct Stamp {
    Time sent{};
    std::uint64_t source = 0;

    std::vector<std::byte> in_message_of(std::size_t size) const {
        std::vector<std::byte> payload(size);
        std::memcpy(payload.data(), this, sizeof *this);
        return payload;
    }

    static Stamp of(const Message& message) {
        Stamp stamp;
        std::memcpy(&stamp, message.payload.data(), sizeof stamp);
        return stamp;
    }
};

/// How old each message was when it was handed over.
class Ages {
public:
    void add(Duration age) { ages_.insert(std::ranges::upper_bound(ages_, age), age); }

    double count() const { return static_cast<double>(ages_.size()); }
    double percentile_ms(std::size_t percent) const {
        return ages_.empty() ? 1e9
                             : std::chrono::duration<double, std::milli>(
                                   ages_[(ages_.size() - 1) * percent / 100])
                                   .count();
    }
    double worst_ms() const { return percentile_ms(100); }

private:
    std::vector<Duration> ages_;
};

/// Sources that each offer a frame at a steady rate, whatever became of the last.
struct Cameras {
    Class cls = Class::ReliableUnordered;
    std::size_t size = 30'000;
    int per_second = 5;
    bool keyed = false;
    std::optional<Duration> ttl{};
    std::size_t count = 1;
};

struct Footage {
    double per_second = 0;
    Ages ages;
    std::vector<std::size_t> by_camera;
};

/// Films for 5 s to settle, and then for `length`.
inline Footage film(Pair& pair, const Cameras& cameras, Duration length = 15s) {
    Footage footage{.by_camera = std::vector<std::size_t>(cameras.count)};
    const Time from = pair.net.now() + 5s;
    std::vector<Time> newest(cameras.count, Time::min());
    pair.a->on_outcome(nullptr);
    pair.b->on_message([&](const Message& message) {
        if (message.channel != 0) {
            return;
        }
        const Stamp stamp = Stamp::of(message);
        const auto camera = static_cast<std::size_t>(stamp.source);
        if (cameras.keyed) {
            EXPECT_LT(std::exchange(newest[camera], stamp.sent), stamp.sent);
        }
        if (pair.net.now() >= from) {
            footage.ages.add(pair.net.now() - stamp.sent);
            ++footage.by_camera[camera];
        }
    });
    while (pair.net.now() < from + length) {
        for (std::uint64_t camera = 0; camera < cameras.count; ++camera) {
            pair.a->send(
                cameras.cls, Stamp{pair.net.now(), camera}.in_message_of(cameras.size),
                {.ttl = cameras.ttl, .key = cameras.keyed ? std::optional(camera) : std::nullopt});
        }
        pair.run(Duration(1s) / cameras.per_second);
    }
    pair.b->on_message([](const Message&) {});
    footage.per_second = footage.ages.count() / std::chrono::duration<double>(length).count();
    return footage;
}

} // namespace taut::test
