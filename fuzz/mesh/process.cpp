#include "process.h"

#include "audit.h"

namespace taut::mesh {
namespace {

struct HandlerError {};

} // namespace

Process::Process(World& world, Ledger& ledger, Traffic& traffic, Wiretap& wiretap, Life& life)
    : world_(world), ledger_(ledger), traffic_(traffic), wiretap_(wiretap), life_(life),
      beliefs_(world, ledger, life), splits_steps_(world.dice.chance(0.3)) {
    set_message_handler();
    set_other_handlers();
    if (world.plan.features.observers && !world.uses_topics) {
        life.node->observe([this](const Event& event) { wiretap_.on_event(life_, event); });
    }
}

Time Process::wake_at() const {
    return std::max(readable_ ? long_ago : deadline_, life_.frozen_until);
}

void Process::read_deadline() {
    const std::optional<Time> deadline = life_.node->next_deadline();
    deadline_ = deadline ? *deadline - life_.socket->origin() : never;
}

bool Process::at_rest() const {
    return deadline_ > world_.now() && world_.awake(life_) && !life_.socket->backed_up();
}

void Process::drive() {
    const bool due = deadline_ <= world_.now();
    readable_ = false;
    if (!splits_steps_) {
        world_.count("feature: step");
        call(&Node::step);
    } else {
        world_.count("feature: poll and tick");
        const bool tick_first = due && world_.dice.chance(0.5);
        call(tick_first ? &Node::tick : &Node::poll);
        if (due) {
            call(tick_first ? &Node::poll : &Node::tick);
        }
    }
    read_deadline();
    if (world_.plan.features.observers && !world_.uses_topics && at_rest()) {
        wiretap_.check_arrivals(life_);
    }
}

void Process::call(void (Node::*driving_call)()) {
    driving_ = true;
    bool caught = false;
    try {
        std::invoke(driving_call, *life_.node);
    } catch (const HandlerError&) {
        caught = true;
    }
    driving_ = false;
    world_.require(std::exchange(threw_, false) == caught, "7 exception", life_, " swallowed one");
}

template <typename Body>
void Process::handle(const std::string* peer, Body body) {
    world_.require(driving_ && !in_handler_, "7 nesting", life_, " ran a handler out of turn");
    in_handler_ = true;
    body();
    const Features& features = world_.plan.features;
    const bool faults_last = world_.now() < world_.plan.heal_at;
    if (faults_last && features.meddling_handlers) {
        meddle(peer);
    }
    in_handler_ = false;
    if (faults_last && features.throwing_handlers && world_.dice.chance(0.03)) {
        world_.log(life_, " throws");
        world_.count("feature: handler threw");
        threw_ = true;
        life_.threw_at = world_.now();
        throw HandlerError{};
    }
}

void Process::meddle(const std::string* peer) {
    const auto planned = [this](Fault fault) {
        return std::ranges::count(world_.plan.faults, fault) > 0;
    };
    const std::uint64_t draw = world_.dice.below(1000);
    if (draw < 120 && peer) {
        world_.count("feature: send in a handler");
        traffic_.send_any(life_, *peer);
    } else if (draw < 150) {
        drive_in_handler();
    } else if (draw < 160) {
        world_.count("feature: handler replaced in itself");
        set_message_handler();
    } else if (draw < 165 && planned(Fault::PauseDeliveries)) {
        set_paused(true);
        world_.after(world_.dice.up_to({1ms, 300ms}), [this] { set_paused(false); });
    } else if (draw < 168) {
        set_paused(false);
    } else if (draw == 200 && planned(Fault::Metadata)) {
        change_metadata();
    } else if (draw > 990 && planned(Fault::Retune)) {
        retune();
    } else if (draw == 201 && planned(Fault::Leave)) {
        leave();
    } else if (draw == 202 && planned(Fault::Abort)) {
        abort();
    }
}

void Process::drive_in_handler() {
    world_.count("feature: driving call in a handler");
    const std::uint64_t calls = life_.socket->calls();
    std::invoke(world_.dice.pick({&Node::poll, &Node::tick, &Node::step}), *life_.node);
    world_.require(life_.socket->calls() == calls, "7 nesting", life_, " was driven in a handler");
}

void Process::set_message_handler() {
    life_.node->on_message(
        [this, version = ++handler_version_](const Member& from, const Message& message) {
            handle(&from.name, [&] { on_message(version, from, message); });
        });
}

void Process::set_other_handlers() {
    Node& node = *life_.node;
    node.on_outcome([this](MessageId id, Outcome outcome) {
        const Record* const record = ledger_.find(life_, id);
        handle(record ? &record->flow->to->config.name : nullptr,
               [&] { ledger_.on_outcome(life_, id, outcome); });
    });
    node.on_member([this](const Member& member) {
        handle(&member.name, [&] { beliefs_.on_member(member); });
    });
    node.on_peer([this](const Member& member, PeerEvent change) {
        handle(&member.name, [&] { on_peer(member, change); });
    });
    node.on_writable(
        [this](const Member& member) { handle(&member.name, [&] { on_writable(member); }); });
    node.on_conflict(
        [this](const NameConflict& conflict) { handle(nullptr, [&] { on_conflict(conflict); }); });
    node.on_join([this](JoinResult result) {
        handle(nullptr, [&] {
            const bool joined = result == JoinResult::Joined;
            world_.log(life_, joined ? " joined" : " has had no answer to its join");
            world_.count(joined ? Met("outcome: join answered") : Met("outcome: join unanswered"));
            world_.require(std::exchange(life_.awaits_join, !joined), "join", life_, " twice");
        });
    });
}

void Process::on_message(unsigned version, const Member& from, const Message& message) {
    world_.require(version == handler_version_, "7 replaced handler", life_, " ran an old one");
    if (world_.plan.features.meddling_handlers && world_.now() < world_.plan.heal_at &&
        world_.dice.chance(0.05)) {
        traffic_.send_any(life_, from.name); // The payload must outlast this.
    }
    ledger_.on_message(life_, from, message);
}

void Process::on_peer(const Member& member, PeerEvent change) {
    Flow& flow = ledger_.flow(life_, *world_.find(member.life));
    if (change == PeerEvent::TimedOut) {
        world_.log(life_, " timed out on ", *flow.to);
        world_.count("outcome: peer timed out");
        audit_timeout(world_, flow);
        flow.timed_out_at = world_.now();
    } else if (change == PeerEvent::Closed) {
        world_.log(life_, " heard the goodbye of ", *flow.to);
        world_.count("outcome: peer closed");
        world_.require(flow.to->left_at != never || life_.left_at != never, "peer event", *flow.to,
                       " never said goodbye to ", life_);
    } else {
        world_.log(life_, " connected to ", *flow.to);
        world_.count("outcome: peer connected");
        world_.require(change == PeerEvent::Connected, "3 earlier life", life_,
                       " let another life into its connection to ", *flow.to);
        flow.connected_at = world_.now();
    }
}

void Process::on_writable(const Member& member) {
    world_.log(life_, " may write to ", member.name);
    world_.count("outcome: on_writable");
    // After a restart the call names the new life, so it answers refusals for any life of the name.
    for (Life& other : world_.lives) {
        if (other.config.name == member.name) {
            ledger_.flow(life_, other).awaits_writable = false;
        }
    }
    for (auto count = world_.dice.below(4);
         count > 0 && retries_left_ > 0 && world_.now() < world_.plan.heal_at; --count) {
        --retries_left_;
        traffic_.send_any(life_, member.name);
    }
}

void Process::on_conflict(const NameConflict& conflict) {
    world_.log(life_, conflict.yielded ? " yields to " : " is rivalled by ", conflict.rival);
    // The rival may have ended while its last datagrams were under way.
    const bool had_namesake = std::ranges::any_of(world_.lives, [&](const Life& other) {
        return &other != &life_ && other.config.name == life_.config.name &&
               world_.obstacles.was_at(other.place, conflict.rival) &&
               (other.ended_at >= life_.started_at || !conflict.yielded);
    });
    world_.require(had_namesake, "false conflict", life_, " with ", conflict.rival);
    if (conflict.yielded) {
        world_.count("outcome: name yielded");
        life_.aborted_at = std::min(life_.aborted_at, world_.now());
    }
}

void Process::set_paused(bool paused) {
    if (!life_.exists() || paused == (life_.deaf_until == never)) {
        return;
    }
    world_.log(life_, paused ? " pauses deliveries" : " resumes deliveries");
    world_.count("feature: pause and resume", paused ? 1 : 0);
    life_.deaf_until = paused ? never : world_.now();
    paused ? life_.node->pause() : life_.node->resume();
}

void Process::change_metadata() {
    world_.log(life_, " changes its metadata");
    world_.count("feature: metadata changed");
    std::string metadata = std::to_string(life_.metadata.size());
    metadata.resize(world_.dice.pick<std::size_t>({4, 40, max_metadata_size}), '.');
    life_.node->set_metadata(life_.metadata.emplace_back(metadata));
}

void Process::retune() {
    Dice& dice = world_.dice;
    auto rate = dice.pick<std::optional<std::uint64_t>>({{}, least_cap, 10 * least_cap});
    const std::uint64_t what = dice.below(3);
    world_.count("feature: cap or priority changed");
    if (what == 0) {
        const unsigned channel = dice.pick({0U, 1U, 2U, 15U});
        life_.node->set_priority(channel, dice.pick({0U, 2U, 7U}));
        return;
    }
    if (what == 2 && rate) {
        rate = std::max(*rate, world_.plan.least_rate_at(life_.place));
    }
    world_.log(life_, what == 1 ? " sets max_rate " : " sets max_total_rate ", rate.value_or(0));
    if (what == 1) {
        life_.node->set_max_rate(rate);
        life_.note_cap(rate, 1);
    } else {
        life_.node->set_max_total_rate(rate);
        life_.socket->set_cap(rate);
        life_.note_cap(rate, world_.plan.size);
        world_.note_total_cap();
    }
}

void Process::leave() {
    if (life_.running()) {
        world_.log(life_, " leaves");
        world_.count("feature: leave");
        life_.left_at = world_.now();
        world_.note_turnover();
    }
    life_.node->leave();
}

void Process::abort() {
    world_.log(life_, " aborts");
    world_.count("feature: abort");
    life_.aborted_at = std::min(life_.aborted_at, world_.now());
    life_.node->abort();
}

} // namespace taut::mesh
