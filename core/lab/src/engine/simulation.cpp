#include "engine/conversation.h"
#include "engine/taut_stack.h"
#include "mesh/mesh.h"
#include "scenario/reader.h"
#include "scenario/warnings.h"
#include "taut/lab.h"
#include "tcp/stack.h"
#include "textbook/stack.h"

namespace taut::lab {
namespace {

constexpr int finish_steps = 1000;
constexpr std::uint64_t requests_to_judge_pace = 100'000;

/// A run that may only just pass the limit on messages is left to find out.
constexpr double pace_margin = 1.1;

bool is_an_end(std::string_view node) {
    return node == sender_name || node == receiver_name;
}

/// Makes the stacks of one copy of a flow.
Host::Boot pair_boot(const Flow& flow) {
    const auto peer_of = [](const Host& host) -> const Host& {
        return host.conversations().front()->peer_of(host);
    };
    if (const auto* config = std::get_if<TcpConfig>(&flow.transport)) {
        return [=, streams = std::make_shared<tcp::Streams>()](Host& host) {
            return tcp::make_stack(host, peer_of(host), *config, streams);
        };
    }
    if (const auto* config = std::get_if<TextbookConfig>(&flow.transport)) {
        return [=](Host& host) { return textbook::make_stack(host, peer_of(host), *config); };
    }
    return [=, &flow](Host& host) {
        return make_session_stack(host, peer_of(host), std::get<Config>(flow.transport));
    };
}

void check_traced_flows(const Options& options, const Scenario& scenario) {
    if (!options.trace || !options.trace->flows) {
        return;
    }
    for (const std::string& name : *options.trace->flows) {
        if (!flow_named(scenario, name)) {
            throw InputError("trace.flows: no flow is called " + quote(name.substr(0, 64)));
        }
    }
}

/// A name that the mesh lacks may yet join it.
void check_traced_ends(const Options& options, const Scenario& scenario) {
    if (!options.trace || !options.trace->nodes) {
        return;
    }
    const bool has_pair = !std::ranges::all_of(scenario.flows, &Flow::over_mesh);
    for (const std::string& name : *options.trace->nodes) {
        if (is_an_end(name) ? !has_pair : !scenario.mesh) {
            throw InputError("trace.nodes: no node is called " + quote(name.substr(0, 64)));
        }
    }
}

} // namespace

class Simulation::Impl {
public:
    Impl(std::string_view text, const Options& options)
        : document(text, "scenario"), scenario(read_scenario(document.root())),
          trace(options.trace.value_or(TraceOptions{})), recent(options.recent),
          traced_(options.trace) {
        check_traced_flows(options, scenario);
        check_traced_ends(options, scenario);
        if (options.seed) {
            scenario.seed = *options.seed;
            document.set("seed", std::to_string(scenario.seed));
        }
        if (scenario.mesh) {
            auto world = std::make_unique<Mesh>(scenario, trace);
            mesh = world.get();
            worlds.push_back(std::move(world));
        }
        for (const Flow& flow : scenario.flows) {
            add_flow(flow);
        }
        for (Host* host : ends_) {
            host->start();
        }
        if (scenario.sample_interval > Duration{}) {
            next_sample_ = scenario.sample_interval;
        }
        for (const Action& exception : scenario.link_exceptions) {
            apply_to_worlds(exception);
        }
        for (Action& action : std::exchange(scenario.actions, {})) {
            schedule(std::move(action));
        }
    }

    void advance_to(Time end) {
        if (broken_) {
            throw std::logic_error("the simulation has failed or is already advancing");
        }
        broken_ = true; // Stays set if an exception leaves an instant half done.
        while (run_next_before(end)) {
        }
        trace.set_now(end);
        broken_ = false;
    }

    /// Requests go as fast as replies come, so only running them tells how many there will be.
    void check_pace() {
        if (!pending_.empty() && pending_.begin()->first < scenario.duration) {
            return;
        }
        std::uint64_t requests = 0;
        for (const Conversation& conversation : conversations_) {
            requests += conversation.unlimited_requests();
        }
        pace_mark_ = pace_mark_.value_or(std::pair(trace.now(), requests));
        const auto [since, requests_then] = *pace_mark_;
        if (requests - requests_then < requests_to_judge_pace) {
            return;
        }
        const double stretch =
            std::chrono::duration<double>(scenario.duration - since) / (trace.now() - since);
        const double messages = static_cast<double>(requests - requests_then) * stretch;
        if (messages > pace_margin * max_messages) {
            throw InputError("at this pace the run would pass the limit of 10 million messages; "
                             "shorten \"durationMs\", or set \"messages\" or \"pauseMs\"");
        }
    }

    /// The traced names that are of no node so far.
    std::vector<std::string> unknown_traced_nodes() const {
        std::vector<std::string> unknown;
        if (traced_ && traced_->nodes) {
            for (const std::string& name : *traced_->nodes) {
                if (!is_an_end(name) && !scenario.mesh_nodes.contains(name)) {
                    unknown.push_back(quote(name.substr(0, 64)));
                }
            }
        }
        return unknown;
    }

    void act(std::string_view text) {
        Document input(text, "action");
        Action action = read_action(input.root(), scenario);
        if (!input.root().find("atMs")) {
            action.at = trace.now();
            input.set("atMs", JsonWriter().value(action.at).text());
        } else if (action.at < trace.now()) {
            input.root().require("atMs").expected("a time that has not passed");
        }
        if (!recent && actions_scheduled_ >= max_actions) {
            input.root().fail("the run has reached the limit of 200,000 actions");
        }
        note_joiner(scenario, action);
        schedule(std::move(action));
        if (!recent) {
            document.append("actions", input);
        }
    }

    void write_report(JsonWriter& out) const {
        std::uint64_t packets = 0;
        for (const auto& world : worlds) {
            packets += world->wiretap().packets();
        }
        out.field("version", format_version)
            .field("seed", scenario.seed)
            .field("durationMs", trace.now())
            .field("traceHash", trace.hash())
            .field("packets", packets);
        out.key("flows").begin_list();
        for (const Flow& flow : scenario.flows) {
            write_flow(out, flow);
        }
        out.end_list();
        if (mesh) {
            mesh->write_report(out.key("mesh"));
        }
        if (const std::vector<std::string> lines = warnings(); !lines.empty()) {
            out.field("warnings", lines);
        }
        if (traced_) {
            out.field("eventsOmitted", trace.omitted());
        }
    }

    Document document;
    Scenario scenario;
    Trace trace;
    std::optional<std::size_t> recent;
    std::vector<std::unique_ptr<World>> worlds;
    Mesh* mesh = nullptr;

private:
    void add_flow(const Flow& flow) {
        FlowMeter& meter = meters_.emplace_back(flow, scenario, recent);
        if (const auto* route = std::get_if<Route>(&flow.transport)) {
            flow_worlds_.push_back(mesh);
            conversations_.emplace_back(flow, meter, *mesh->hosts_named(route->from).front(),
                                        *mesh->hosts_named(route->to).front(), message_budget_);
            return;
        }
        World& world = world_for(flow);
        flow_worlds_.push_back(&world);
        for (std::uint32_t copy = 0; flow.carrier == flow.index && copy < flow.copies; ++copy) {
            const Host::Boot boot = pair_boot(flow);
            ends_.push_back(&world.add_host(&flow, std::string(sender_name), copy, boot));
            ends_.push_back(&world.add_host(&flow, std::string(receiver_name), copy, boot));
        }
        for (std::size_t i = 0; i < ends_.size(); i += 2) {
            if (ends_[i]->flow()->index == flow.carrier) {
                conversations_.emplace_back(flow, meter, *ends_[i], *ends_[i + 1], message_budget_);
            }
        }
    }

    World& world_for(const Flow& flow) {
        if (flow.carrier != flow.index) {
            return *flow_worlds_[flow.carrier];
        }
        if (scenario.sharing == Sharing::None || ends_.empty()) {
            worlds.push_back(std::make_unique<World>(scenario, trace));
            if (scenario.loses_by_message) {
                worlds.back()->wiretap().lose_by_message();
            }
        }
        return *worlds.back();
    }

    void schedule(Action action) {
        if (action.type == ActionType::Join) {
            mesh->add_node(action.nodes.front());
        }
        const std::uint64_t draw = Digest().add(scenario.seed).add(actions_scheduled_++).value();
        const Time time = action.at += Duration(draw % (action.spread.count() + 1));
        if (!recent) {
            action.effect.await();
            scenario.actions.push_back(action);
        }
        pending_.emplace(time, std::move(action)); // After any others at that time.
    }

    bool run_next_before(Time end) {
        Time time = end;
        World* next = nullptr;
        for (const auto& world : worlds) {
            if (const Time due = world->next_time(); due < time) {
                time = due;
                next = world.get();
            }
        }
        const Time next_action = pending_.empty() ? never : pending_.begin()->first;
        if (next_sample_ <= sooner(time, next_action)) {
            take_samples();
            return true;
        }
        if (next_action < end && next_action <= time) {
            const auto entry = pending_.extract(pending_.begin());
            trace.set_now(entry.key());
            apply(entry.mapped());
            return true;
        }
        if (next) {
            trace.set_now(time);
            next->run_instant();
        }
        return next != nullptr;
    }

    /// A sample covers the time before its own, so it comes before all else in its instant.
    void take_samples() {
        trace.set_now(std::exchange(next_sample_, next_sample_ + scenario.sample_interval));
        std::vector<Pace> paces(meters_.size());
        for (const Conversation& conversation : conversations_) {
            conversation.add_pace(paces[conversation.flow().index]);
        }
        for (std::size_t i = 0; i < meters_.size(); ++i) {
            meters_[i].sample(trace, paces[i]);
        }
    }

    void apply(const Action& action) {
        if (action.when_suspected) {
            heal_at_next_suspicion(action);
            return;
        }
        emit_action(trace, action);
        if (action.type != ActionType::Send) {
            apply_to_worlds(action);
            return;
        }
        for (Conversation& conversation : conversations_) {
            const bool is_meant = !action.flow || *action.flow == conversation.flow().name;
            if (is_meant && conversation.send_live()) {
                action.effect.note();
            }
        }
    }

    void heal_at_next_suspicion(const Action& action) {
        waiting_heals_.push_back(action.effect);
        mesh->at_next_suspicion([this] {
            std::ranges::for_each(std::exchange(waiting_heals_, {}), &Effect::note);
            apply({.type = ActionType::Heal});
        });
    }

    void apply_to_worlds(const Action& action) {
        if (action.link.rate_mbps > 0.0 || action.link.capacity.value_or(nullptr)) {
            std::ranges::for_each(meters_, &FlowMeter::expect_queue);
        }
        for (const auto& world : worlds) {
            if (concerns(action, *world)) {
                world->apply(action);
            }
        }
    }

    bool concerns(const Action& action, const World& world) const {
        if (action.carrier) {
            return flow_worlds_[*action.carrier] == &world;
        }
        return action.nodes.empty() || !world.hosts_named(action.nodes.front()).empty();
    }

    std::vector<std::string> warnings() const {
        Warnings warnings(scenario, trace.now());
        std::set<std::uint32_t> instant_flows;
        for (const Conversation& conversation : conversations_) {
            const std::uint32_t flow = conversation.flow().index;
            if (conversation.was_instant() && instant_flows.insert(flow).second) {
                warnings.add("flows[" + std::to_string(flow) + "]",
                             "replies took no time, so requests were spaced 1 ms apart; "
                             "\"delayMs\" or \"pauseMs\" sets another pace");
            }
        }
        for (const std::string& name : unknown_traced_nodes()) {
            warnings.add("trace.nodes", "no node called " + name + " has joined");
        }
        return warnings.lines();
    }

    void write_flow(JsonWriter& out, const Flow& flow) const {
        Standing standing;
        for (const Conversation& conversation : conversations_) {
            if (&conversation.flow() == &flow) {
                conversation.collect(standing);
            }
        }
        meters_[flow.index].write(out, trace.now(), standing);
    }

    std::optional<TraceOptions> traced_;
    std::vector<World*> flow_worlds_;
    std::vector<Host*> ends_; ///< Each connection's sender, and then its receiver.
    Time next_sample_ = never;
    std::deque<FlowMeter> meters_;
    std::deque<Conversation> conversations_;
    std::multimap<Time, Action> pending_;
    std::uint64_t actions_scheduled_ = 0;
    std::uint64_t message_budget_ = max_messages;
    std::optional<std::pair<Time, std::uint64_t>> pace_mark_; ///< Requests after the last action.
    std::vector<Effect> waiting_heals_;
    bool broken_ = false;
};

Simulation::Simulation(std::string_view scenario, std::string_view options)
    : impl_(std::make_unique<Impl>(scenario, read_options(options))) {}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

Time Simulation::now() const {
    return impl_->trace.now();
}

Duration Simulation::duration() const {
    return impl_->scenario.duration;
}

void Simulation::advance(Duration span) {
    if (span < Duration{} || span > max_time - now()) {
        throw InputError("advance: time runs only forwards, and for 7 days at most");
    }
    impl_->advance_to(now() + span);
}

void Simulation::finish(const std::function<void()>& on_progress) {
    if (const auto unknown = impl_->unknown_traced_nodes(); !unknown.empty()) {
        throw InputError("trace.nodes: no node is called " + unknown.front());
    }
    const Time start = now();
    const Duration span = std::max(duration() - start, Duration{});
    for (int step = 1; step <= finish_steps; ++step) {
        impl_->advance_to(start + span * step / finish_steps);
        impl_->check_pace();
        if (on_progress) {
            on_progress();
        }
    }
}

void Simulation::act(std::string_view action) {
    impl_->act(action);
}

std::string Simulation::drain_events() {
    return impl_->trace.drain();
}

std::string Simulation::report() const {
    JsonWriter out;
    impl_->write_report(out.begin_object());
    return out.end_object().take();
}

std::string Simulation::views() const {
    JsonWriter out;
    out.begin_object().key("nodes").begin_list();
    if (impl_->mesh) {
        impl_->mesh->write_views(out);
    }
    return out.end_list().end_object().take();
}

std::string Simulation::scenario() const {
    if (impl_->recent) {
        throw InputError("a run with the option \"recent\" keeps no record of its actions");
    }
    Document document = impl_->document;
    document.set("version", std::to_string(format_version));
    document.set("durationMs", JsonWriter().value(now()).text());
    return document.to_json();
}

void Simulation::stream_events(std::function<void(std::string_view)> sink) {
    impl_->trace.stream_to(std::move(sink));
}

void Simulation::capture(Capture sink) {
    const auto shared = std::make_shared<Capture>(std::move(sink));
    for (const auto& world : impl_->worlds) {
        world->wiretap().capture(*shared ? shared : nullptr);
    }
}

} // namespace taut::lab
