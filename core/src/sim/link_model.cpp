#include "sim/link_model.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace taut::sim {
namespace {

// Labels that keep a link's streams of draws apart.
constexpr std::uint64_t datagram_stream = 0;
constexpr std::uint64_t fade_stream = 1;

void require(bool holds, const char* field, const char* range) {
    if (!holds) {
        throw std::invalid_argument(std::string("Impairments::") + field + " must be " + range);
    }
}

void require_probability(double value, const char* field) {
    require(value >= 0.0 && value <= 1.0, field, "a probability from 0 to 1");
}

void require_time(Duration value, const char* field) {
    require(value >= Duration::zero() && value <= std::chrono::hours(24), field,
            "from 0 to 24 hours");
}

/// A Poisson variate of mean 1: how many uniform factors keep the product above 1/e.
int poisson(detail::Random& random) {
    constexpr double inverse_e = 0.36787944117144233;
    int count = 0;
    double product = random.unit();
    while (product > inverse_e) {
        product *= random.unit();
        ++count;
    }
    return count;
}

} // namespace

void validate(const Impairments& impairments) {
    require_probability(impairments.loss, "loss");
    require_probability(impairments.dup, "dup");
    require_probability(impairments.corrupt, "corrupt");
    require_probability(impairments.reorder, "reorder");
    require_time(impairments.delay, "delay");
    require_time(impairments.jitter, "jitter");
    require_time(impairments.fade, "fade");
    require_time(impairments.reorder_delay, "reorder_delay");
    require(impairments.rate != 0U, "rate", "at least 1 bit per second, or unset");
    require(impairments.queue <= max_queue, "queue", "at most 256 MiB");
    require(impairments.overhead <= 65'535, "overhead", "at most 65,535 bytes");
    require(impairments.mtu != 0U, "mtu", "at least 1 byte, or unset");
    require_time(impairments.pause, "pause");
    require_time(impairments.pause_every, "pause_every");
    require(impairments.pause == Duration::zero() || impairments.pause < impairments.pause_every,
            "pause", "shorter than pause_every");
    require(impairments.police_rate != 0U, "police_rate", "at least 1 bit per second, or unset");
    require(impairments.police_burst <= max_queue, "police_burst", "at most 256 MiB");
}

bool is_plain(const Impairments& impairments) {
    return impairments.dup == 0 && impairments.corrupt == 0 && impairments.reorder == 0 &&
           impairments.jitter == Duration::zero() && impairments.fade == Duration::zero() &&
           !Bottleneck::is_on(impairments) && !impairments.mtu && !impairments.keep_order;
}

detail::Random LinkModel::draws_for(Ticket ticket) const {
    return detail::Random(detail::derive(
        detail::derive(key_ + datagram_stream, ticket.instant.count()), ticket.index));
}

Verdict LinkModel::judge_plain(Ticket ticket, Time now) const {
    const bool lost = impairments_.loss > 0 && draws_for(ticket).chance(impairments_.loss);
    return {.fate = lost ? Fate::Lost : Fate::InFlight, .arrival = now + impairments_.delay};
}

Verdict LinkModel::judge(Ticket ticket, Time now, std::size_t size, LinkState& state,
                         Bottleneck* shared) const {
    // Every draw is taken whatever the settings, so that changing one impairment leaves the
    // others' victims as they were.
    detail::Random random = draws_for(ticket);
    const bool unlucky = random.chance(impairments_.loss);
    const bool duplicated = random.chance(impairments_.dup);
    const bool corrupted = random.chance(impairments_.corrupt);
    const std::uint64_t flight_seed = random.next();
    const std::uint64_t copy_flight_seed = random.next();

    const Flight flight = draw_flight(flight_seed);
    Verdict verdict{.arrival = now + flight.time};
    Time departure = now;
    if (impairments_.mtu && size > *impairments_.mtu) {
        verdict.fate = Fate::TooBig;
        return verdict;
    }
    if (Bottleneck::is_on(impairments_)) {
        Bottleneck& bottleneck = shared != nullptr ? *shared : state.bottleneck;
        const Passage passage = bottleneck.admit(impairments_, now, size + impairments_.overhead);
        if (passage.fate != Fate::InFlight) {
            verdict.fate = passage.fate;
            return verdict;
        }
        departure = passage.departure;
        verdict.queued = passage.queued;
    }
    verdict.arrival = arrival_of(flight, departure, state);

    const bool fades = impairments_.fade > Duration::zero();
    if (fades ? is_faded(departure) : unlucky) {
        verdict.fate = fades ? Fate::Faded : Fate::Lost;
        return verdict;
    }
    if (duplicated) {
        verdict.copy_arrival = arrival_of(draw_flight(copy_flight_seed), departure, state);
    }
    if (corrupted && size > 0) {
        verdict.flipped_bit = random.below(std::uint64_t{size} * 8);
    }
    return verdict;
}

// At the points of a Poisson process the link tosses a coin, and is out with probability `loss`
// until the next point. That is the two-state Markov channel: outages are exponential, with mean
// gap / (1 - loss). Time is cut into cells one mean gap long, each with its own seed, so the
// latest point is found by looking back a cell or two, with no history and no logarithm.
bool LinkModel::is_faded(Time time) const {
    const double loss = impairments_.loss;
    const double mean_gap = static_cast<double>(impairments_.fade.count()) * (1.0 - loss);
    const std::int64_t cell_length = std::max<std::int64_t>(1, static_cast<std::int64_t>(mean_gap));

    for (std::int64_t cell = time.count() / cell_length;; --cell) {
        detail::Random random(detail::derive(key_ + fade_stream, cell));
        std::optional<std::int64_t> latest;
        bool faded = false;
        for (int points = poisson(random); points > 0; --points) {
            const std::int64_t point = cell * cell_length + random.between(0, cell_length - 1);
            const bool toss = random.chance(loss);
            if (point <= time.count() && (!latest || point > *latest)) {
                latest = point;
                faded = toss;
            }
        }
        if (latest) {
            return faded;
        }
    }
}

LinkModel::Flight LinkModel::draw_flight(std::uint64_t seed) const {
    Duration time = impairments_.delay;
    if (impairments_.reorder <= 0.0 && impairments_.jitter == Duration::zero()) {
        return {time};
    }
    detail::Random random(seed);
    const bool held_back = random.chance(impairments_.reorder);
    if (held_back) {
        time += impairments_.reorder_delay;
    }
    if (const std::int64_t jitter = impairments_.jitter.count(); jitter > 0) {
        time += Duration(random.between(-jitter, jitter));
    }
    return {std::max(time, Duration::zero()), held_back};
}

Time LinkModel::arrival_of(Flight flight, Time departure, LinkState& state) const {
    if (!impairments_.keep_order || flight.held_back) {
        return departure + flight.time;
    }
    state.last_arrival = std::max(state.last_arrival, departure + flight.time);
    return state.last_arrival;
}

} // namespace taut::sim
