#include "world.h"

#include <iomanip>

#include "taut/inspect.h"

namespace taut::mesh {
namespace {

constexpr std::uint32_t first_host = 0x0a000000;
constexpr std::uint16_t first_port = 7000;

} // namespace

void print(std::ostream& out, const Life& life) {
    out << life.config.name.substr(0, life.config.name.find('-')) << '#' << life.number;
}

void print(std::ostream& out, const Endpoint& address) {
    out << address.to_string();
}

void print(std::ostream& out, Duration duration) {
    out << std::fixed << std::setprecision(6) << std::chrono::duration<double>(duration).count()
        << 's';
}

World::World(std::uint64_t seed, Tally& tally, Verbosity verbosity)
    : dice(detail::derive(seed, 0)), plan(dice), net(seed, plan.link), tally_(tally),
      verbosity_(verbosity), trouble_until_(places() * places(), long_ago) {
    net.tap([this](const DatagramEvent& event) { on_datagram(event); });
    log(plan.size, " nodes, delay ", plan.link.delay, ", jitter ", plan.link.jitter,
        ", probe_interval ", plan.swim.probe_interval, ", suspicion_timeout ",
        plan.swim.suspicion_timeout, ", forget_after ", plan.swim.forget_after, ", faults until ",
        plan.heal_at);
    for (std::size_t place = 0; place < plan.size && !plan.terrain.is_open(); ++place) {
        std::string heard_by;
        for (std::size_t other = 0; other < plan.size; ++other) {
            if (other != place && plan.terrain.hears(place, other)) {
                heard_by += " @" + std::to_string(other);
            }
        }
        const std::optional<Nat> nat = plan.terrain.nat_of(place);
        log("@", place, " is heard by", heard_by,
            nat ? ", behind a NAT of kind " + std::to_string(static_cast<int>(nat->kind)) : "");
    }
}

void World::at(Time time, std::function<void()> action) {
    agenda_.emplace(time, std::move(action));
}

void World::run_next_action() {
    agenda_.extract(agenda_.begin()).mapped()();
}

Endpoint World::address(std::size_t place) {
    return {static_cast<std::uint32_t>(first_host + place),
            static_cast<std::uint16_t>(first_port + place)};
}

std::size_t World::place_of(const Endpoint& address) {
    return address.port() - first_port;
}

std::optional<std::size_t> World::find_place(const Endpoint& address) const {
    const std::size_t place = place_of(address);
    return place < places() && World::address(place) == address ? std::optional(place)
                                                                : std::nullopt;
}

Life* World::find(std::uint64_t id) {
    const auto found = std::ranges::find(lives, id, &Life::id);
    return found == lives.end() ? nullptr : &*found;
}

void World::trouble(std::size_t place, std::size_t other, Time until) {
    for (const std::size_t link : {place * places() + other, other * places() + place}) {
        trouble_until_[link] = std::max(trouble_until_[link], until);
    }
    any_trouble_until_ = std::max(any_trouble_until_, until);
}

void World::trouble(std::size_t place, Time until) {
    for (std::size_t other = 0; other < places(); ++other) {
        trouble(place, other, until);
    }
}

Time World::troubled_until(const Life& life, const Life& other) const {
    const Time own = trouble_until_[life.place * places() + other.place];
    const bool has_own_link = plan.terrain.joins(life.place, other.place) &&
                              !plan.terrain.nat_of(life.place) &&
                              !plan.terrain.nat_of(other.place) &&
                              !obstacles.has_moved(life.place) && !obstacles.has_moved(other.place);
    if (!has_own_link) {
        // The chain is there only once its members know of each other.
        return std::max(own, routes_upset_until() + plan.agreement_bound());
    }
    const bool relayed = relayed_.contains({&life, &other}) || relayed_.contains({&other, &life});
    return relayed ? std::max(own, routes_upset_until()) : own;
}

Time World::routes_upset_until() const {
    const auto on_spine = std::ranges::count_if(lives, [&](const Life& life) {
        return life.running() && plan.terrain.on_spine(life.place);
    });
    const bool spine_broken = plan.terrain.on_spine(static_cast<std::size_t>(on_spine));
    return std::max(any_trouble_until_, spine_broken ? now() : turnover_at_);
}

void World::note_route(const Life& from, const Life& to, bool relayed) {
    has_relayed_ = has_relayed_ || relayed;
    if (relayed) {
        relayed_.emplace(&from, &to);
    } else if (relayed_.erase({&from, &to}) > 0) {
        const Time until = std::min(now(), routes_upset_until());
        for (const std::size_t link :
             {from.place * places() + to.place, to.place * places() + from.place}) {
            trouble_until_[link] = std::max(trouble_until_[link], until);
        }
    }
}

Duration World::trip() const {
    const bool by_relays = has_relayed_ || !plan.terrain.is_open();
    return plan.trip() * (by_relays ? std::min<std::int64_t>(std::int64_t(plan.size), 4) : 1);
}

void World::on_datagram(const DatagramEvent& event) {
    if (event.fate == Fate::Arrived) {
        count("fault: datagram duplicated", event.duplicate ? 1 : 0);
        count("fault: datagram corrupted", event.corrupted ? 1 : 0);
        count("fault: datagram over a second late", event.arrival - event.id.sent > 1s ? 1 : 0);
        return;
    }
    if (event.fate == Fate::InFlight) {
        const std::optional<std::size_t> to = find_place(event.id.to);
        if (event.source != event.id.from) {
            obstacles.note_source(place_of(event.id.from), event.source);
        }
        if (on_sent && !event.duplicate) {
            on_sent(event);
        }
        if (to && event.arrival - event.id.sent > plan.trip()) {
            trouble(place_of(event.id.from), *to, event.arrival);
            hold_up(event.arrival);
        }
        count("fault: datagram queued for over a second", event.queued > 1s ? 1 : 0);
    } else if (event.fate == Fate::Policed) {
        count("fault: datagram lost to a policer");
    } else if (event.fate == Fate::Lost) {
        count("fault: datagram lost");
    } else if (event.fate == Fate::Faded) {
        count("fault: datagram lost in a fade");
    } else if (event.fate == Fate::Unreachable) {
        const std::optional<std::size_t> to = find_place(event.id.to);
        count("fault: datagram kept out by a NAT", to && plan.terrain.nat_of(*to) ? 1 : 0);
    } else if (event.fate == Fate::Partitioned) {
        count("fault: datagram lost to a partition");
    } else if (event.fate == Fate::QueueFull || event.fate == Fate::Overflowed) {
        count("fault: datagram lost to a full queue");
        overflowed_bytes_ += event.bytes.size();
    }
    if (verbosity_ == Verbosity::Datagrams) {
        log_datagram(event);
    }
}

void World::log_datagram(const DatagramEvent& event) const {
    std::string parts;
    for (const PacketPart& part : inspect(event.bytes)) {
        parts += " [" + part.name + ": " + part.summary + "]";
    }
    const bool sent = event.fate == Fate::InFlight && !event.corrupted;
    log("    @", place_of(event.id.from), " > @", place_of(event.id.to), " ", event.target,
        sent ? " due " : " lost, was due ", event.arrival, parts);
}

} // namespace taut::mesh
