#include "studies/link_trial.h"

#include <algorithm>

#include "pipes/quic_download.h"
#include "rig/cores.h"
#include "rig/lodger.h"
#include "rig/switchboard.h"
#include "studies/link_figures.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t receiving_host = 0;

class LinkTrial {
public:
    LinkTrial(const LinkPlan& plan, const Contender& contender, std::uint64_t seed)
        : plan_(plan), contender_(contender),
          hosts_(anonymous_hosts(1 + (plan.shared_channel ? plan.senders.size() : 1))),
          board_(hosts_, seed) {}

    Findings run();

private:
    void carry_traffic();
    void connect();
    void connect_sender(const Sender& sender, std::size_t host);
    Station& add_pipes(const Contender& contender, std::size_t host, std::size_t message_size);
    Station& add_node(std::size_t host, const TautSettings& settings);
    void start_link();
    void add_download();
    void collect_logs();

    const LinkPlan& plan_;
    const Contender& contender_;
    std::vector<Host> hosts_;
    Switchboard board_;
    Duration longest_round_{};
    Ledger ledger_;
    std::deque<Station> stations_;
    std::optional<QuicDownload> download_;
    LinkLogs logs_;
};

Findings LinkTrial::run() {
    for (const Host& host : hosts_) {
        // Linux leaves this off, and TCP then never gets past an MTU that sends no ICMP.
        host.set_sysctl("net/ipv4/tcp_mtu_probing", "1");
    }
    board_.for_each_way([&](std::size_t /*from*/, std::size_t /*to*/, Way& way) {
        way.impair({.delay = plan_.back.delay});
    });
    if (plan_.shared_channel) {
        board_.share_one_transmitter();
    }
    carry_traffic();
    collect_logs();
    Findings findings = link_findings(plan_, logs_);
    findings.figures["rig_late_ms"] = field(in_ms(longest_round_), 3);
    return findings;
}

void LinkTrial::carry_traffic() {
    const Precedence precedence;
    Reactor links;
    board_.add_forwarders_to(links);
    const Lodger carrier(Lodger::Thread::Links, links);
    connect();
    ledger_.origin = monotonic_now();
    start_link();

    Reactor reactor;
    for (Station& station : stations_) {
        reactor.add(station);
    }
    if (download_) {
        download_->start();
        reactor.add(*download_);
    }
    longest_round_ = Lodger::run_ends_until(reactor, ledger_.origin + plan_.timing.total());
    longest_round_ = std::max(longest_round_, carrier.check());
}

/// TCP's handshakes and the nodes' joins cross the link's delay, and nothing worse.
void LinkTrial::connect() {
    if (const auto* taut = std::get_if<TautSettings>(&contender_.settings);
        taut != nullptr && plan_.shared_channel) {
        add_node(receiving_host, *taut);
    }
    if (std::holds_alternative<QuicSettings>(contender_.settings)) {
        add_download();
    } else {
        for (std::size_t i = 0; i < plan_.senders.size(); ++i) {
            connect_sender(plan_.senders[i], plan_.shared_channel ? i + 1 : 1);
        }
    }
    if (plan_.beside_cubic) {
        const Flow bulk;
        logs_.rival = {&add_pipes(contender_named("cubic"), 1, bulk.size).send(bulk, 0s)};
    }
    std::vector<Pipe*> pipes;
    pipes.reserve(stations_.size());
    for (Station& station : stations_) {
        pipes.push_back(&station.pipe());
    }
    establish_all(pipes);
}

void LinkTrial::connect_sender(const Sender& sender, std::size_t host) {
    const auto* taut = std::get_if<TautSettings>(&contender_.settings);
    Station* station = nullptr;
    for (const Flow& flow : sender.flows) {
        if (taut == nullptr || station == nullptr) {
            station = taut != nullptr && plan_.shared_channel
                          ? &add_node(host, *taut)
                          : &add_pipes(contender_, host, flow.size);
        }
        const bool is_small = flow.per_second > 0 && !flow.perishable;
        (is_small ? logs_.small : logs_.large).push_back(&station->send(flow, sender.start));
    }
}

/// Gives the sending end.
Station& LinkTrial::add_pipes(const Contender& contender, std::size_t host,
                              std::size_t message_size) {
    PipePair pipes = contender.make_pipes(hosts_[host], hosts_[receiving_host], message_size);
    stations_.emplace_back(std::move(pipes.b), ledger_);
    return stations_.emplace_back(std::move(pipes.a), ledger_);
}

Station& LinkTrial::add_node(std::size_t host, const TautSettings& settings) {
    const Endpoint receiver(address_of_host(receiving_host), mesh_port);
    const MeshRole role{std::to_string(host), std::to_string(receiving_host), {receiver}};
    return stations_.emplace_back(make_node_pipe(hosts_[host], role, settings), ledger_);
}

void LinkTrial::start_link() {
    board_.for_each_way([&](std::size_t /*from*/, std::size_t to, Way& way) {
        if (to == receiving_host) {
            way.impair(plan_.out, {.changes = plan_.changes}, ledger_.origin);
        } else {
            way.impair(plan_.back, {}, ledger_.origin);
        }
        way.keep_log();
    });
}

void LinkTrial::add_download() {
    FlowLog& log = ledger_.flows.emplace_back();
    logs_.large = {&log};
    download_.emplace(hosts_[1], hosts_[receiving_host], plan_.timing.total() + 15s,
                      [this, &log](std::size_t bytes) {
                          log.arrivals.push_back(
                              {monotonic_now() - ledger_.origin, log.arrivals.size(), bytes});
                      });
}

void LinkTrial::collect_logs() {
    board_.for_each_way([&](std::size_t /*from*/, std::size_t to, Way& way) {
        std::vector<Passage>& all = to == receiving_host ? logs_.out : logs_.back;
        std::ranges::copy(way.log(), std::back_inserter(all));
    });
    logs_.socket_overflows = hosts_[receiving_host].receive_buffer_overflows();
    for (const FlowLog& log : ledger_.flows) {
        if (log.flow.cls == Class::ReliableOrdered && disordered(log) > 0) {
            throw std::runtime_error("the transport delivered a message twice, or out of order");
        }
    }
}

} // namespace

Findings run_link_trial(const LinkPlan& plan, const Contender& contender, std::uint64_t seed) {
    return LinkTrial(plan, contender, seed).run();
}

} // namespace taut::bench
