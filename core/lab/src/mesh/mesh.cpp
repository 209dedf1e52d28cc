#include "mesh/mesh.h"

#include "mesh/islands.h"
#include "mesh/node_stack.h"

namespace taut::lab {
namespace {

constexpr std::uint32_t nat_subnet = 250;
constexpr std::uint16_t first_nat_port = 40'000;

Node& node_of(const Host& host) {
    return static_cast<NodeStack*>(host.stack())->node();
}

} // namespace

Mesh::Mesh(const Scenario& scenario, Trace& trace)
    : World(scenario, trace), config_(*scenario.mesh), warmup_(scenario.warmup),
      next_start_(start_time(0)) {
    for (const std::string& name : config_.nodes) {
        add_node(name);
    }
    for (const auto& [a, b] : config_.topology.value_or(MeshConfig::Pairs{})) {
        set_both_ways(hosts()[a], hosts()[b], false);
    }
    for (const Host& host : hosts()) {
        if (const std::optional<NatKind> kind = config_.nats[host.index()]) {
            const Endpoint::Address outside = address_of(host.index(), nat_subnet).address();
            net().set_nat(host.address(),
                          Nat{*kind, Endpoint::from_address(outside, first_nat_port)});
        }
    }
}

void Mesh::add_node(const std::string& name) {
    const Host& added = add_host(nullptr, name, 0, [this](Host& host) {
        return std::make_unique<NodeStack>(host, *this, config_);
    });
    beliefs_.add_node();
    lives_.emplace_back();
    for (std::size_t other = 0; config_.topology && other < added.index(); ++other) {
        set_both_ways(hosts()[other], added, true);
    }
}

void Mesh::set_both_ways(const Host& a, const Host& b, bool is_cut) {
    links().set_cut(a, b, is_cut);
    links().set_cut(b, a, is_cut);
}

Time Mesh::start_time(std::size_t founder) const {
    const auto count = static_cast<std::int64_t>(config_.nodes.size());
    const auto place = static_cast<std::int64_t>(founder);
    return place < count ? config_.join_over * place / count : never;
}

Time Mesh::next_time() const {
    return sooner(next_start_, World::next_time());
}

void Mesh::start_founders() {
    catch_up();
    bool any_started = false;
    while (next_start_ <= now()) {
        Host& host = node(config_.nodes[founders_started_++]);
        next_start_ = start_time(founders_started_);
        if (!lives_[host.index()] && !stopped_.contains(host.index())) {
            start(host, introducers_of(host, false));
            any_started = true;
        }
    }
    if (any_started) {
        update_islands();
    }
}

void Mesh::run_instant() {
    if (next_start_ <= now()) {
        start_founders();
    }
    World::run_instant();
    if (suspicion_came_) {
        suspicion_came_ = false;
        std::exchange(awaiting_suspicion_, nullptr)();
    }
    if (last_agreement_ != std::pair(beliefs_.wrong(), beliefs_.total()) ||
        !open_changes_.empty()) {
        check_agreement();
    }
}

void Mesh::start(Host& host, const std::vector<Endpoint>& introducers) {
    beliefs_.start_life(host.index());
    host.start();
    lives_[host.index()] = node_of(host).self().life;
    wiretap().hops().add_life(node_of(host).self().life, host);
    if (!introducers.empty()) {
        node_of(host).join(introducers);
    }
}

bool Mesh::is_behind_nat(const Host& host) const {
    return host.index() < config_.nats.size() && config_.nats[host.index()];
}

// Where all hear each other, the first will do, and waits to be joined. In a topology only all of
// a node's neighbours are sure to bring the whole mesh together.
std::vector<Endpoint> Mesh::introducers_of(const Host& host, bool only_running) const {
    std::vector<Endpoint> introducers;
    for (const Host& other : hosts()) {
        const bool is_self = &other == &host;
        if (is_behind_nat(other) || links().is_cut(host, other) ||
            (only_running && (is_self || !beliefs_.running(other.index())))) {
            continue;
        }
        if (!is_self) {
            introducers.push_back(other.present_address());
        }
        if (!config_.topology) {
            break;
        }
    }
    return introducers;
}

/// In a topology, a newcomer hears only the node that it joins through.
void Mesh::join_late(const Action& action, Host& host) {
    const auto first = std::ranges::find_if(hosts(), [this](const Host& other) {
        return beliefs_.running(other.index()) && !is_behind_nat(other);
    });
    const Host* via = action.via ? &node(*action.via) : first == hosts().end() ? nullptr : &*first;
    if (via == nullptr || via == &host) {
        start(host, {});
        return;
    }
    if (config_.topology) {
        set_both_ways(host, *via, false);
    }
    start(host, {via->present_address()});
}

void Mesh::update_islands() {
    if (!links().has_had_cuts()) {
        return;
    }
    std::vector<std::size_t> running;
    for (const Host& host : hosts()) {
        if (beliefs_.running(host.index())) {
            running.push_back(host.index());
        }
    }
    beliefs_.set_islands(
        find_islands(hosts().size(), running, [this](std::size_t from, std::size_t to) {
            return !beliefs_.partitioned(from, to) && !links().is_cut(hosts()[from], hosts()[to]);
        }));
}

void Mesh::apply(const Action& action) {
    start_founders();
    if (action.type == ActionType::Link || action.type == ActionType::Drop) {
        World::apply(action);
        return;
    }
    std::vector<std::size_t> nodes;
    nodes.reserve(action.nodes.size());
    for (const std::string& name : action.nodes) {
        nodes.push_back(node(name).index());
    }
    const bool is_fault = action.type == ActionType::Restart
                              ? beliefs_.running(nodes.front())
                              : action.type != ActionType::Heal &&
                                    action.type != ActionType::Join &&
                                    action.type != ActionType::Mend;
    if (action.type == ActionType::Partition) {
        World::apply(action);
        beliefs_.partition(nodes);
    } else if (action.type == ActionType::Heal) {
        World::apply(action);
        beliefs_.heal();
    } else if (action.type == ActionType::Cut || action.type == ActionType::Mend ||
               action.type == ActionType::Move) {
        World::apply(action);
    } else {
        apply_to_node(action, node(action.nodes.front()));
    }
    update_islands();
    open_change(name_of(action.type), std::move(nodes), is_fault);
    check_agreement();
}

void Mesh::apply_to_node(const Action& action, Host& host) {
    if (action.type == ActionType::Join) {
        join_late(action, host);
        return;
    }
    if (action.type == ActionType::Restart) {
        start(host, introducers_of(host, true));
        return;
    }
    if (action.type != ActionType::Pause) {
        stopped_.insert(host.index());
    }
    if (action.type != ActionType::Leave) {
        World::apply(action);
    } else if (host.stack()) {
        node_of(host).leave();
        wake(host);
    }
    beliefs_.set_running(host.index(), false);
}

void Mesh::host_resumed(const Host& host) {
    if (node_of(host).state() == NodeState::Running) {
        beliefs_.set_running(host.index(), true);
        update_islands();
        open_change("resume", {host.index()}, false);
    }
}

// A change that is undone before all agree on it keeps its nulls.
void Mesh::open_change(std::string_view type, std::vector<std::size_t> nodes, bool is_fault) {
    std::erase_if(open_changes_, [&](std::size_t index) {
        const Change& earlier = changes_[index];
        if (type == "heal" || type == "partition") {
            return earlier.type == (type == "heal" ? "partition" : "heal");
        }
        return type != "move" && earlier.type != "partition" &&
               std::ranges::is_permutation(earlier.nodes, nodes);
    });
    open_changes_.push_back(changes_.size());
    changes_.push_back({type, std::move(nodes), now(), is_fault});
}

void Mesh::on_verdict(const Host& observer, const event::Verdict& verdict) {
    const std::size_t subject = node(verdict.member).index();
    if (subject == observer.index()) {
        return;
    }
    const Beliefs::Belief previous = beliefs_.belief(observer.index(), subject);
    beliefs_.believe(observer.index(), subject, verdict.state);
    trace()
        .digest()
        .add(now().count())
        .add(std::uint64_t{observer.index()} << 32 | subject << 8 |
             static_cast<std::size_t>(verdict.state));
    trace().emit(EventType::Member, observer.place(), [&](JsonWriter& out) {
        out.field("about", verdict.member)
            .field("state", name_of(verdict.state))
            .field("previous", name_of(previous))
            .field("incarnation", verdict.incarnation)
            .field("restarted", verdict.change == MemberChange::Restarted)
            .field("reason", trace_name(verdict.reason));
    });
    const bool accuses =
        verdict.state == MemberState::Suspect || verdict.state == MemberState::Dead;
    if (accuses && verdict.state != previous) {
        count_accusation(observer.index(), subject, verdict);
    }
}

void Mesh::on_forgotten(const Host& observer, std::string_view member) {
    const std::size_t subject = node(member).index();
    trace().emit(EventType::Member, observer.place(), [&](JsonWriter& out) {
        out.field("about", member)
            .field("state", "unknown")
            .field("previous", name_of(beliefs_.belief(observer.index(), subject)))
            .field("incarnation", 0)
            .field("restarted", false)
            .field("reason", "forgotten");
    });
    beliefs_.believe(observer.index(), subject, std::nullopt);
}

void Mesh::on_member(const Host& observer, const Member& member) {
    const std::size_t subject = node(member.name).index();
    beliefs_.learn_life(observer.index(), subject, member.life == lives_[subject]);
}

void Mesh::count_accusation(std::size_t observer, std::size_t subject,
                            const event::Verdict& verdict) {
    const bool is_suspicion = verdict.state == MemberState::Suspect;
    suspicions_ += is_suspicion ? 1 : 0;
    suspicion_came_ = suspicion_came_ || (is_suspicion && awaiting_suspicion_);
    if (beliefs_.is_false_accusation(observer, subject)) {
        ++(is_suspicion ? false_suspicions_ : false_deaths_);
        return;
    }
    // A fault is first noticed at first hand. Hearsay may be left over from any earlier one.
    if (verdict.reason != VerdictReason::ProbeFailed &&
        verdict.reason != VerdictReason::SuspicionExpired) {
        return;
    }
    if (Change* change = cause_of_silence(observer, subject)) {
        std::optional<Duration>& first =
            is_suspicion ? change->first_suspicion : change->first_death;
        first = first.value_or(now() - change->at);
    }
}

/// The earliest open fault that keeps the two apart: a later one made no difference to them.
Mesh::Change* Mesh::cause_of_silence(std::size_t observer, std::size_t subject) {
    for (const std::size_t index : open_changes_) {
        Change& change = changes_[index];
        const auto names = [&change](std::size_t node) {
            return std::ranges::find(change.nodes, node) != change.nodes.end();
        };
        const bool is_apart = beliefs_.separated(observer, subject);
        const bool explains = change.type == "partition"
                                  ? is_apart && names(observer) != names(subject)
                              : change.type == "cut" ? is_apart
                                                     : names(subject);
        if (change.is_fault && explains) {
            return &change;
        }
    }
    return nullptr;
}

void Mesh::check_agreement() {
    const std::pair agreement(beliefs_.wrong(), beliefs_.total());
    const bool moved = std::exchange(last_agreement_, agreement) != agreement;
    if (moved) {
        trace().emit(EventType::Agreement, {}, [&](JsonWriter& out) {
            out.field("wrong", agreement.first).field("total", agreement.second);
        });
    }
    if (beliefs_.wrong() > 0 || (!moved && open_changes_.empty())) {
        return;
    }
    if (!formed_ && next_start_ == never) {
        formed_ = now();
    }
    for (const std::size_t index : std::exchange(open_changes_, {})) {
        changes_[index].agreed = now() - changes_[index].at;
    }
    beliefs_.forget_excuses();
}

void Mesh::write_report(JsonWriter& out) const {
    const auto nodes = std::ranges::count_if(lives_, [](auto life) { return life.has_value(); });
    const double node_seconds =
        static_cast<double>(nodes) * std::chrono::duration<double>(now() - warmup_).count();
    out.begin_object()
        .field("nodes", nodes)
        .field("formedMs", formed_)
        .field("agreed", beliefs_.wrong() == 0)
        .field("suspicions", suspicions_)
        .field("falseSuspicions", false_suspicions_)
        .field("falseDeaths", false_deaths_)
        .field("bytesPerNodePerSecond",
               node_seconds > 0 ? static_cast<double>(wiretap().warm_bytes()) / node_seconds : 0.0);
    out.key("changes").begin_list();
    for (const Change& change : changes_) {
        write_change(out, change);
    }
    out.end_list().end_object();
}

void Mesh::write_change(JsonWriter& out, const Change& change) const {
    out.begin_object().field("type", change.type).key("nodes").begin_list();
    for (const std::size_t index : change.nodes) {
        out.value(hosts()[index].name());
    }
    out.end_list()
        .field("atMs", change.at)
        .field("firstSuspicionMs", change.first_suspicion)
        .field("firstDeathMs", change.first_death)
        .field("agreedMs", change.agreed)
        .end_object();
}

void Mesh::write_views(JsonWriter& out) const {
    const auto is_listed = [this](const Host& host) {
        return host.index() < config_.nodes.size() || lives_[host.index()];
    };
    for (const Host& observer : hosts()) {
        if (!is_listed(observer)) {
            continue;
        }
        const bool running = beliefs_.running(observer.index());
        std::string view;
        for (const Host& subject : hosts()) {
            const Beliefs::Belief belief = &subject == &observer && observer.stack()
                                               ? node_of(observer).self().state
                                               : beliefs_.belief(observer.index(), subject.index());
            if (is_listed(subject)) {
                view += belief && observer.stack() ? "ASDL"[static_cast<int>(*belief)] : '-';
            }
        }
        out.begin_object()
            .field("name", observer.name())
            .field("status", observer.paused() ? "paused"
                             : running         ? "running"
                                               : "stopped")
            .field("view", view)
            .end_object();
    }
}

} // namespace taut::lab
