#include "studies/mesh_trial.h"

#include <future>

#include "base/random.h"
#include "rig/cores.h"
#include "rig/lodger.h"
#include "rig/nat_router.h"
#include "rig/switchboard.h"
#include "studies/figures.h"
#include "workloads/ends.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

class MeshTrial {
public:
    MeshTrial(const MeshPlan& plan, const Contender& contender, std::uint64_t seed)
        : plan_(plan), contender_(contender), seed_(seed), last_(plan.members - 1),
          hosts_(anonymous_hosts(plan.members)), board_(hosts_, seed) {}

    Findings run();

private:
    void carry_traffic();
    void run_until(Time end);
    void start_links();
    std::unique_ptr<Pipe> make_member(std::size_t index);
    void start_member(std::size_t index);
    void cause_mishap();
    void set_loss(std::size_t from, std::size_t to, double loss);
    Record stream_figures() const;
    double wire_bytes();

    Window window() const {
        return {plan_.timing.warm_up, plan_.timing.warm_up + plan_.timing.counted};
    }

    const MeshPlan& plan_;
    const Contender& contender_;
    std::uint64_t seed_;
    std::size_t last_;
    std::vector<Host> hosts_;
    Switchboard board_;
    Duration longest_round_{};
    std::optional<NatRouter> nat_;
    Ledger ledger_;
    std::optional<Tally> round_trips_;
    std::vector<std::unique_ptr<Pipe>> asking_pipes_;
    std::vector<std::unique_ptr<Task>> members_;
    Reactor reactor_;
    int suspicions_ = 0;
};

Findings MeshTrial::run() {
    if (plan_.mishap == Mishap::NewPorts || plan_.mishap == Mishap::NewAddress) {
        nat_.emplace(hosts_[last_]);
    }
    carry_traffic();

    Record figures = round_trips_ ? Record{{"p99_ms", cell(round_trips_->percentile_ms(990))},
                                           {"faults", std::to_string(round_trips_->missing())}}
                                  : stream_figures();
    double messages = round_trips_ ? static_cast<double>(round_trips_->deliveries()) : 0;
    for (const FlowLog& log : ledger_.flows) {
        messages += messages_per_s({&log}, window()) * in_seconds(plan_.timing.counted);
    }
    figures["wire"] = cell(wire_bytes() / (messages * static_cast<double>(plan_.flow.size)));
    if (std::holds_alternative<TautSettings>(contender_.settings)) {
        figures["suspicions"] = std::to_string(suspicions_);
    }
    figures["rig_late_ms"] = field(in_ms(longest_round_), 3);
    return {figures};
}

void MeshTrial::carry_traffic() {
    const Precedence precedence;
    const Time origin = ledger_.origin = monotonic_now();
    if (plan_.flow.per_second == 0) {
        round_trips_.emplace(Window{origin + window().begin, origin + window().end});
    }
    start_links();
    Reactor links;
    board_.add_forwarders_to(links);
    const Lodger carrier(Lodger::Thread::Links, links);
    for (std::size_t i = 0; i < plan_.members; ++i) {
        run_until(origin + plan_.between_joins * static_cast<std::int64_t>(i));
        start_member(i);
    }
    if (plan_.mishap != Mishap::None) {
        run_until(origin + plan_.mishap_at + detail::Random(seed_).between(0, 999) * 1ms);
    }
    // A NAT is changed by running programs, which must not hold the members up.
    auto mishap = std::async(std::launch::async, [this] { cause_mishap(); });
    run_until(origin + plan_.timing.total());
    mishap.get();
    longest_round_ = std::max(longest_round_, carrier.check());
}

void MeshTrial::run_until(Time end) {
    longest_round_ = std::max(longest_round_, Lodger::run_ends_until(reactor_, end));
}

void MeshTrial::start_links() {
    board_.for_each_way([&](std::size_t from, std::size_t to, Way& way) {
        const bool linked = plan_.linked(std::min(from, to), std::max(from, to));
        set_loss(from, to, linked ? plan_.link.loss : 1);
        way.keep_log();
    });
}

std::unique_ptr<Pipe> MeshTrial::make_member(std::size_t index) {
    MeshRole role{std::to_string(index), std::to_string(index == 0 ? last_ : 0)};
    for (std::size_t earlier = 0; earlier < index; ++earlier) {
        if (plan_.linked(earlier, index)) {
            role.introducers.emplace_back(address_of_host(earlier), mesh_port);
        }
    }
    role.on_suspicion = [this] {
        suspicions_ += window().contains(monotonic_now() - ledger_.origin) ? 1 : 0;
    };
    const Host& host = nat_ && index == last_ ? nat_->inside() : hosts_[index];
    if (const auto* zenoh = std::get_if<ZenohSettings>(&contender_.settings)) {
        return make_zenoh_pipe(host, role, *zenoh, plan_.timing.total() + 15s);
    }
    return make_node_pipe(host, role, std::get<TautSettings>(contender_.settings));
}

void MeshTrial::start_member(std::size_t index) {
    std::unique_ptr<Pipe> pipe = make_member(index);
    if (round_trips_ && (index == 0 || index == last_)) {
        Pipe& end = *asking_pipes_.emplace_back(std::move(pipe));
        if (index == 0) {
            members_.push_back(std::make_unique<Requester>(
                end, plan_.flow.size, ledger_.origin + plan_.flow_start, *round_trips_));
        } else {
            members_.push_back(std::make_unique<Echoer>(end, plan_.flow.size, *round_trips_));
        }
    } else {
        auto station = std::make_unique<Station>(std::move(pipe), ledger_);
        if (index == 0 || (index == last_ && plan_.both_ways)) {
            station->send(plan_.flow, plan_.flow_start);
        }
        members_.push_back(std::move(station));
    }
    reactor_.add(*members_.back());
}

void MeshTrial::cause_mishap() {
    using enum Mishap;
    const Mishap mishap = plan_.mishap;
    const double loss = mishap == HeavyLoss ? 0.8 : 1;
    if (mishap == Cut || mishap == CutOut || mishap == HeavyLoss) {
        set_loss(0, last_, loss);
    }
    if (mishap == Cut || mishap == CutBack || mishap == HeavyLoss) {
        set_loss(last_, 0, loss);
    }
    if (mishap == NewPorts) {
        nat_->change_ports();
    }
    if (mishap == NewAddress) {
        nat_->change_address(address_of_host(last_, 2));
    }
}

void MeshTrial::set_loss(std::size_t from, std::size_t to, double loss) {
    Impairments link = plan_.link;
    link.loss = loss;
    board_.way(from, to).impair(link, {}, ledger_.origin);
}

/// Of the worse direction, but for p99, which is of both together.
Record MeshTrial::stream_figures() const {
    Flows flows;
    double gap = 0;
    double first = 0;
    std::size_t faults = 0;
    for (const FlowLog& log : ledger_.flows) {
        flows.push_back(&log);
        gap = std::max(gap, longest_gap_ms(log, window()));
        first = std::max(first, seconds_to_first(log));
        faults += missing(log, window().end) + disordered(log);
    }
    return {{"gap_ms", cell(gap)},
            {"p99_ms", cell(latency_ms(flows, window(), 990))},
            {"first_s", cell(first)},
            {"faults", std::to_string(faults)}};
}

double MeshTrial::wire_bytes() {
    double bytes = 0;
    board_.for_each_way([&](std::size_t /*from*/, std::size_t /*to*/, const Way& way) {
        bytes += bytes_sent(way.log(), window());
    });
    return bytes;
}

} // namespace

Findings run_mesh_trial(const MeshPlan& plan, const Contender& contender, std::uint64_t seed) {
    return MeshTrial(plan, contender, seed).run();
}

} // namespace taut::bench
