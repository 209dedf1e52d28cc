#include "cluster.h"

#include "audit.h"

namespace taut::mesh {
namespace {

constexpr Duration audit_interval = 250ms;
constexpr std::size_t most_drives_in_an_instant = 50'000;

/// Datagrams for an earlier life at its address may be too long for it, which counts as malformed.
/// So does a sealed one that it is asked to relay, since it has no room to open that.
bool may_get_long_datagrams(const World& world, const Life& life) {
    return std::ranges::any_of(world.lives, [&](const Life& other) {
        return (other.place == life.place || world.seal != Seal::None) &&
               other.config.session.max_datagram > life.config.session.max_datagram;
    });
}

} // namespace

Cluster::Cluster(World& shared) : world(shared) {
    for (std::size_t i = 0; i < world.plan.size; ++i) {
        std::string& name = names_.emplace_back(1, static_cast<char>('a' + i));
        name.resize(world.dice.chance(0.05) ? max_name_size : 1, '-');
    }
}

Process* Cluster::at(std::size_t place) const {
    const auto found =
        std::ranges::find(active_, place, [](const Process* one) { return one->life().place; });
    return found == active_.end() ? nullptr : *found;
}

std::optional<std::size_t> Cluster::free_place() {
    const std::size_t place = 1 + world.dice.below(world.places() - 1);
    return at(place) ? std::nullopt : std::optional(place);
}

std::vector<Endpoint> Cluster::draw_introducers(std::size_t place) {
    std::vector<Endpoint> introducers{World::address(world.plan.terrain.parent_of(place))};
    while (world.dice.chance(0.4)) {
        introducers.push_back(World::address(world.dice.below(world.places())));
    }
    return introducers;
}

Process* Cluster::start(const std::string& name, std::size_t place, bool joins) {
    if (at(place)) {
        return nullptr;
    }
    Life& life = world.lives.emplace_back();
    life.number = world.lives.size() - 1;
    life.place = place;
    life.started_at = world.now();
    life.config = {.name = name, .session = world.plan.draw_config(world.dice)};
    life.config.swim = world.plan.swim;
    life.config.relay = world.plan.draw_relay(world.dice, place);
    if (world.obstacles.has_moved(place)) {
        world.obstacles.move_back(place);
        world.trouble(place, world.now());
    }
    world.note_turnover();
    life.config.metadata = life.metadata.emplace_back("life " + std::to_string(life.number));
    const Config& config = life.config.session;
    life.socket = std::make_unique<Socket>(world, World::address(place),
                                           config.max_datagram +
                                               (world.seal != Seal::None ? envelope_size : 0));
    life.sealed = seal_socket(world.seal, *life.socket, life.config);
    life.note_cap(config.max_rate, 1);
    life.node.emplace(life.sealed ? *life.sealed : *life.socket, life.config);
    life.id = life.node->self().life;
    world.log(life, " starts at @", place,
              config.congestion == Congestion::Fixed ? ": fixed" : ": adaptive", ", max_datagram ",
              config.max_datagram, ", window ", config.window_pkts, ", rto_floor ",
              config.rto_floor, ", peer_timeout ", config.peer_timeout, ", redundancy ",
              config.redundancy, ", max_rate ", config.max_rate.value_or(0), ", buffers ",
              config.send_buffer.value_or(0), " and ", config.receive_buffer.value_or(0));

    Process& process = every_process_.emplace_back(world, ledger, traffic, wiretap_, life);
    active_.push_back(&process);
    routes.watch(life);
    if (world.uses_topics) {
        chatter.on_start(life);
    }
    if (joins) {
        life.awaits_join = true;
        life.introducers = draw_introducers(place);
        life.node->join(life.introducers);
    }
    return &process;
}

void Cluster::end(Process& process) {
    Life& life = process.life();
    world.log(life, " ends");
    routes.on_end(life);
    world.note_turnover();
    life.node.reset();
    life.ended_at = world.now();
    std::erase(active_, &process);
}

Time Cluster::next_event() const {
    Time next =
        std::min({world.next_action(), world.net.next_arrival().value_or(never), next_audit_});
    for (const Process* process : active_) {
        next = std::min(next, process->wake_at());
    }
    return std::max(next, world.now());
}

bool Cluster::run_until(Time end, const std::function<bool()>& done) {
    for (Process* process : active_) {
        process->read_deadline();
    }
    while (!world.failure) {
        note_arrivals(); // A link with no delay delivers as it is sent to.
        const Time next = next_event();
        if (next > world.now() && done && done()) {
            return true;
        }
        world.net.advance(std::min(next, end) - world.now());
        if (next > end) {
            break;
        }
        run_instant();
    }
    return false;
}

void Cluster::note_arrivals() {
    for (const Endpoint& address : world.net.take_ready()) {
        if (Process* const process = at(World::place_of(address))) {
            process->on_datagram();
        }
    }
}

void Cluster::run_instant() {
    const Time now = world.now();
    if (std::exchange(instant_, now) != now) {
        drives_in_instant_ = 0;
    }
    if (world.next_action() <= now) {
        while (world.next_action() <= now) {
            world.run_next_action();
        }
        for (Process* process : std::vector(active_)) {
            process->read_deadline();
            retire_if_stopped(*process); // With no outcome to report, `abort` takes no step.
        }
    }
    note_arrivals();
    // By index, since a process may end meanwhile. One that is passed over is still due.
    for (std::size_t i = 0; i < active_.size(); ++i) {
        if (Process& process = *active_[i]; process.wake_at() <= now) {
            world.require(++drives_in_instant_ < most_drives_in_an_instant, "spinning",
                          process.life(), " keeps the clock from moving");
            process.drive();
            retire_if_stopped(process);
        }
    }
    if (next_audit_ <= now) {
        next_audit_ = now + audit_interval;
        audit_all();
    }
}

void Cluster::retire_if_stopped(Process& process) {
    Life& life = process.life();
    const NodeState state = life.node->state();
    if (state != NodeState::Left && state != NodeState::NameTaken) {
        return;
    }
    world.require(!life.running(), "node state", life, " stopped unasked");
    if (const Record* const record = ledger.first_unsettled(life)) {
        world.require(false, "2 no outcome", *record, " had none when its sender stopped");
    }
    life.stopped = true;
    end(process);
    on_stopped(life);
}

void Cluster::audit_all() {
    const bool corrupting = world.net.stats().corrupted > 0;
    for (Process* process : active_) {
        const Life& life = process->life();
        if (!process->at_rest()) {
            continue;
        }
        process->beliefs().compare_with_table();
        routes.audit(life);
        const Refused refused = refused_by(life.sealed.get());
        world.require(corrupting || refused.blamed == 0, "false alarm", life,
                      " blames an honest member");
        world.require(corrupting || may_get_long_datagrams(world, life) ||
                          life.node->stats().packets_foreign <= refused.unexamined,
                      "malformed packet", life, " could not read one that arrived intact");
        if (world.uses_topics) {
            continue;
        }
        const auto last = ledger.flows().lower_bound({life.number + 1, 0});
        for (auto flow = ledger.flows().lower_bound({life.number, 0}); flow != last; ++flow) {
            audit(world, flow->second);
        }
    }
}

} // namespace taut::mesh
