#include "swim/prober.h"

#include <algorithm>

namespace taut::membership {
namespace {

/// Bounds the burst when half of a large cluster vanishes at once.
constexpr std::size_t max_probes = 64;

std::span<const Record> records_of(const std::optional<Record>& message) {
    return message ? std::span(&*message, 1) : std::span<const Record>();
}

} // namespace

bool Prober::start(const Member& target, ProbeCause cause) {
    assert(target.life != context_.self().life);
    assert((cause == ProbeCause::Farewell) == context_.presence.is(Stage::Departing));
    const bool has_room = probes_.size() < max_probes || cause == ProbeCause::Rival;
    if (!has_room || find(target.life) != probes_.end()) {
        return false;
    }
    if (cause == ProbeCause::Rival) {
        // The last contest is over, and its probe must not stay beyond the limit too.
        std::erase_if(probes_, [](const Probe& probe) { return probe.cause == ProbeCause::Rival; });
    }
    ++context_.stats.probes;
    attempt(probes_.emplace_back(target, cause, context_.now));
    assert(probes_.size() <= max_probes + 1);
    return true;
}

void Prober::repeat_ping(Life life) {
    const auto probe = find(life);
    if (probe != probes_.end() &&
        context_.now - probe->last_ping >=
            std::max(context_.config.probe_timeout, round_trips_.backlog())) {
        ping(*probe, records_of(message_of(*probe)));
    }
}

std::optional<ProbeCause> Prober::on_answer(Life life, Stamp echo, ProbeResult how) {
    const auto probe = find(life);
    if (probe == probes_.end() || echo < probe->first_stamp) {
        return std::nullopt;
    }
    if (how == ProbeResult::Acked) {
        count_ping(life, true);
    }
    health_.improve();
    const ProbeCause cause = probe->cause;
    finish(probe, how);
    return cause;
}

void Prober::on_traffic_acked(Life life) {
    // The other causes have something to tell the member, so they go on until it has heard.
    const auto probe = find(life);
    if (probe != probes_.end() &&
        (probe->cause == ProbeCause::Round || probe->cause == ProbeCause::Traffic)) {
        health_.improve();
        finish(probe, ProbeResult::AckedByTraffic);
    }
}

void Prober::on_nack(Life life) {
    if (const auto probe = find(life); probe != probes_.end()) {
        probe->heard_helper = true;
    }
}

void Prober::cancel(Life life) {
    if (const auto probe = find(life); probe != probes_.end()) {
        finish(probe, ProbeResult::Failed);
    }
}

std::optional<Probe> Prober::take_failure() {
    for (auto probe = probes_.begin(); probe != probes_.end(); ++probe) {
        if (probe->deadline > context_.now) {
            continue;
        }
        count_ping(probe->target.life, false);
        context_.signs.push_back({Sign::Kind::PingMissed, probe->target.life, probe->attempts,
                                  probe->target.state == MemberState::Alive});
        // A rival is a stranger, whose answer takes a handshake: twice the packets to lose.
        const unsigned limit =
            context_.config.probe_attempts * (probe->cause == ProbeCause::Rival ? 2 : 1);
        if (probe->attempts < limit) {
            attempt(*probe);
            continue;
        }
        ++context_.stats.probes_failed;
        if (probe->asked_helpers && !probe->heard_helper && probe->cause != ProbeCause::Rival) {
            health_.worsen(HealthCause::HelpersSilent);
        }
        Probe failed = *probe;
        finish(probe, ProbeResult::Failed);
        return failed;
    }
    return std::nullopt;
}

Time Prober::deadline() const {
    Time earliest = never;
    for (const Probe& probe : probes_) {
        earliest = earlier(earliest, probe.deadline);
    }
    return earliest;
}

Prober::Position Prober::find(Life life) {
    return std::ranges::find(probes_, life, [](const Probe& probe) { return probe.target.life; });
}

void Prober::attempt(Probe& probe) {
    const Member& target = probe.target;
    const std::optional<Record> message = message_of(probe);
    const auto records = records_of(message);
    const Stamp stamp = ping(probe, records);

    const Duration backlog = round_trips_.backlog();
    const Entry* const entry = context_.table.find(target.life);
    Duration wait = std::max(round_trips_.timeout(entry), backlog);
    unsigned helpers = 0;
    if (++probe.attempts == 1) {
        probe.first_stamp = stamp;
    } else {
        helpers = backlog > Duration{} ? 0 : ask_helpers(probe, records);
        probe.asked_helpers = probe.asked_helpers || helpers > 0;
        // An answer through a helper takes two round trips, but any later attempt's wait serves.
        wait = std::max(wait, round_trips_.timeout(nullptr));
    }
    if (entry != nullptr && entry->relayed && probe.attempts == context_.config.probe_attempts) {
        wait += longest_wait_in_relay;
    }
    probe.deadline = context_.now + wait + health_.allowance();
    context_.report_routine(
        event::ProbeSent{target.name, probe.cause, probe.attempts, helpers, probe.deadline});
}

Stamp Prober::ping(Probe& probe, std::span<const Record> records) {
    probe.last_ping = context_.now;
    const Member& target = probe.target;
    return courier_.send(target.endpoint, {.kind = GossipKind::Ping, .to = target.life}, records);
}

/// Where not all hear all, a gateway knows best, and a helper beyond a relay would only load that.
unsigned Prober::ask_helpers(const Probe& probe, std::span<const Record> records) {
    const Life target = probe.target.life;
    const std::array gateways{context_.self().gateway, probe.target.gateway};
    unsigned asked = 0;
    for (const bool of_gateways : {true, false}) {
        const auto can_help = [&](const Entry& entry) {
            const bool is_gateway = std::ranges::count(gateways, entry.member.life) > 0;
            return entry.member.state == MemberState::Alive && entry.member.life != target &&
                   (of_gateways ? is_gateway : !is_gateway && !entry.relayed);
        };
        const std::size_t wanted = of_gateways && gateways == std::array<Life, 2>{}
                                       ? 0
                                       : context_.config.indirect_probes - asked;
        for (const Entry* helper : context_.table.sample(wanted, context_.random, can_help)) {
            courier_.send(
                helper->member.endpoint,
                {.kind = GossipKind::PingReq, .to = helper->member.life, .target = target},
                records);
            ++asked;
        }
    }
    return asked;
}

std::optional<Record> Prober::message_of(const Probe& probe) const {
    if (probe.cause == ProbeCause::Farewell) {
        return record_of(context_.self());
    }
    if (probe.cause == ProbeCause::DeathRumour) {
        return record_of(probe.target);
    }
    const Entry* const entry = context_.table.find(probe.target.life);
    if (entry && entry->member.state == MemberState::Suspect) {
        return record_of(entry->member);
    }
    return std::nullopt;
}

void Prober::count_ping(Life life, bool answered) {
    if (Entry* const entry = context_.table.find(life)) {
        entry->path.on_probe_ended(answered);
    }
}

void Prober::finish(Position probe, ProbeResult result) {
    context_.report_routine(
        event::ProbeEnded{probe->target.name, probe->cause, result, context_.now - probe->started});
    probes_.erase(probe);
}

} // namespace taut::membership
