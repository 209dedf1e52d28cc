#pragma once

#include <deque>
#include <iostream>
#include <map>
#include <sstream>

#include "obstacles.h"
#include "seals.h"
#include "socket.h"
#include "tally.h"

namespace taut::mesh {

inline constexpr Time never = Time::max();
inline constexpr Time long_ago = -24h;

/// The truth about one `Node` object, against which the others' beliefs are checked.
struct Life {
    bool exists() const { return node.has_value(); }
    bool running() const { return exists() && left_at == never && aborted_at == never; }

    /// A cap that up to `sharers` flows share.
    void note_cap(std::optional<std::uint64_t> rate, std::size_t sharers) {
        if (rate) {
            least_rate = std::min<std::uint64_t>(least_rate.value_or(*rate), *rate / sharers);
        }
    }

    std::size_t number = 0; ///< Its place in `World::lives`.
    std::size_t place = 0;  ///< Which of the world's addresses it has.
    NodeConfig config;
    std::optional<std::uint64_t> least_rate; ///< That any cap has left one of its flows.
    std::uint64_t id = 0;                    ///< `Member::life`.
    std::vector<std::string> metadata;       ///< Every value so far.

    Time started_at{};
    Time left_at = never;    ///< When it called `leave`.
    Time aborted_at = never; ///< When it called `abort`, or yielded its name.
    Time ended_at = never;
    Time frozen_until{};
    Time deaf_until{}; ///< `never` while deliveries are paused, then when they resumed.
    Time threw_at = long_ago;
    std::vector<Endpoint> introducers;
    bool awaits_join = false;
    bool stopped = false; ///< Its node came to `Left` or `NameTaken`.

    std::unique_ptr<Socket> socket;
    std::unique_ptr<UdpTransport> sealed;
    std::optional<Node> node;
};

void print(std::ostream& out, const Life& life);
void print(std::ostream& out, const Endpoint& address);
void print(std::ostream& out, Duration duration);

template <typename T>
void print(std::ostream& out, const T& value) {
    out << value;
}

struct Failure {
    std::string check; ///< Starts with the number of its guarantee, where it has one.
    std::string detail;
};

enum class Verbosity : std::uint8_t { Quiet, Story, Datagrams };

/// What every part of one run shares: chance, time, the truth and the verdict.
class World {
public:
    World(std::uint64_t seed, Tally& tally, Verbosity verbosity);

    Time now() const { return net.now(); }
    void count(Met met, std::uint64_t times = 1) { tally_[met.index] += times; }

    void at(Time time, std::function<void()> action);
    void after(Duration wait, std::function<void()> action) { at(now() + wait, std::move(action)); }
    Time next_action() const { return agenda_.empty() ? never : agenda_.begin()->first; }
    void run_next_action();

    /// There are spare addresses, for members that move and for namesakes.
    std::size_t places() const { return plan.size + 3; }
    static Endpoint address(std::size_t place);
    static std::size_t place_of(const Endpoint& address);
    std::optional<std::size_t> find_place(const Endpoint& address) const;

    Life* find(std::uint64_t id);

    /// Whether the application of this life can act now.
    bool awake(const Life& life) const { return life.exists() && life.frozen_until <= now(); }

    /// Every fault says which links it may upset. Only on the others is timeliness demanded.
    void trouble(std::size_t place, std::size_t other, Time until);
    void trouble(std::size_t place, Time until);
    Time troubled_until(const Life& life, const Life& other) const;
    Time troubled_until() const { return any_trouble_until_; }

    /// A life has begun or is ending, which may upset the routes of others.
    void note_turnover() { turnover_at_ = now(); }
    Time routes_upset_until() const;

    /// While either of two places sends through relays, trouble anywhere is theirs too.
    void note_route(const Life& from, const Life& to, bool relayed);

    /// The longest trip between two members while nothing is wrong.
    Duration trip() const;
    Duration round_trip() const { return 2 * trip(); }

    /// Some datagram may be under way for longer than the plan's link takes, until then.
    void hold_up(Time until) { held_up_until_ = std::max(held_up_until_, until); }
    Time held_up_until() const { return held_up_until_; }

    /// What a node relays waits for its cap on the total too.
    void note_total_cap() { has_total_cap_ = true; }
    bool has_total_cap() const { return has_total_cap_; }
    bool relays_may_be_capped() const {
        return has_relayed_ && (has_total_cap_ || plan.features.rate_caps);
    }

    std::uint64_t overflowed_bytes() const { return overflowed_bytes_; }
    std::uint32_t new_bottleneck() { return ++bottlenecks_; }

    template <typename... Parts>
    void log(const Parts&... parts) const {
        if (verbosity_ != Verbosity::Quiet) {
            std::cout << describe(parts...) << '\n';
        }
    }

    /// Keeps the first failure, which ends the run. It does not throw, since handlers call it.
    template <typename... Parts>
    bool require(bool holds, const char* check, const Parts&... parts) {
        if (!holds && !failure) {
            failure = Failure{check, describe(parts...)};
            log("FAILED ", check);
        }
        return holds;
    }

    Dice dice;
    const Plan plan;
    SimNet net;
    Obstacles obstacles{*this};
    std::deque<Life> lives;
    std::optional<Failure> failure;
    Seal seal = Seal::None;
    bool uses_topics = false; ///< In place of `send`, and of the checks that are about it.
    std::function<void(const DatagramEvent&)> on_sent; ///< Sees each datagram once.

private:
    template <typename... Parts>
    std::string describe(const Parts&... parts) const {
        std::ostringstream out;
        print(out, now());
        out << "  ";
        (print(out, parts), ...);
        return out.str();
    }

    void on_datagram(const DatagramEvent& event);
    void log_datagram(const DatagramEvent& event) const;

    Tally& tally_;
    Verbosity verbosity_;
    std::multimap<Time, std::function<void()>> agenda_;
    std::vector<Time> trouble_until_;
    Time any_trouble_until_ = long_ago;
    Time turnover_at_ = long_ago;
    std::set<std::pair<const Life*, const Life*>> relayed_;
    bool has_relayed_ = false;
    bool has_total_cap_ = false;
    Time held_up_until_ = long_ago;
    std::uint64_t overflowed_bytes_ = 0;
    std::uint32_t bottlenecks_ = 0;
};

} // namespace taut::mesh
