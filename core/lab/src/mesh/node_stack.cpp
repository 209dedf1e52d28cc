#include "mesh/node_stack.h"

#include "engine/conversation.h"

namespace taut::lab {
namespace {

class MembershipWriter {
public:
    MembershipWriter(const Host& host, Mesh& mesh) : host_(host), mesh_(mesh) {}

    void operator()(const event::Verdict& e) const { mesh_.on_verdict(host_, e); }
    void operator()(const event::MemberForgotten& e) const { mesh_.on_forgotten(host_, e.member); }

    void operator()(const event::RouteChanged& e) const {
        emit(EventType::Route, [&](JsonWriter& out) {
            out.field("peer", e.member)
                .field("via", Names(e.via.begin(), std::ranges::find(e.via, std::string_view())))
                .field("reason", trace_name(e.reason));
        });
    }

    void operator()(const event::GossipSent& e) const {
        if (!mesh_.wiretap().wants_note(host_)) {
            return;
        }
        PacketNote note{.kind = trace_name(e.kind)};
        for (const event::Rumour& rumour : e.rumours) {
            note.rumours.push_back({std::string(rumour.member), name_of(rumour.state)});
        }
        mesh_.wiretap().note(e.bytes, std::move(note));
    }

    void operator()(const event::GossipReceived& e) const {
        if (mesh_.watching()) {
            PeerTrace(host_, mesh_.host_at(e.from))
                .received(trace_name(e.kind), std::nullopt, false);
        }
    }

    void operator()(const event::ProbeSent& e) const {
        emit(EventType::Probe, [&](JsonWriter& out) {
            out.field("about", e.member)
                .field("cause", trace_name(e.cause))
                .field("attempt", e.attempt)
                .field("helpers", e.helpers)
                .field("deadlineMs", e.deadline);
        });
    }

    void operator()(const event::ProbeEnded& e) const {
        emit(EventType::ProbeEnded, [&](JsonWriter& out) {
            out.field("about", e.member)
                .field("cause", trace_name(e.cause))
                .field("result", trace_name(e.result))
                .field("elapsedMs", e.elapsed);
        });
    }

    void operator()(const event::RumourHeard& e) const {
        emit(EventType::Rumour, [&](JsonWriter& out) {
            out.field("peer", mesh_.host_at(e.from).name())
                .field("about", e.rumour.member)
                .field("state", name_of(e.rumour.state))
                .field("incarnation", e.rumour.incarnation)
                .field("effect", trace_name(e.effect));
        });
    }

    void operator()(const event::SuspicionTimed& e) const {
        emit(EventType::Suspicion, [&](JsonWriter& out) {
            out.field("about", e.member)
                .field("confirmations", e.confirmations)
                .field("deadlineMs", e.deadline);
        });
    }

    void operator()(const event::IncarnationRaised& e) const {
        emit(EventType::Incarnation,
             [&](JsonWriter& out) { out.field("incarnation", e.incarnation); });
    }

    void operator()(const event::HealthChanged& e) const {
        emit(EventType::Health, [&](JsonWriter& out) {
            out.field("slowdown", e.slowdown).field("cause", trace_name(e.cause));
        });
    }

    void operator()(const event::StateMerged& e) const {
        emit(EventType::Synced, [&](JsonWriter& out) {
            out.field("peer", mesh_.host_at(e.from).name())
                .field("records", e.records)
                .field("adopted", e.adopted);
        });
    }

    void operator()(const auto&) const {}

private:
    template <typename WriteFields>
    void emit(EventType type, const WriteFields& write_fields) const {
        mesh_.trace().emit(type, host_.place(), write_fields);
    }

    const Host& host_;
    Mesh& mesh_;
};

} // namespace

std::string_view name_of(Beliefs::Belief belief) {
    return belief ? trace_name(*belief) : "unknown";
}

NodeStack::NodeStack(Host& host, Mesh& mesh, const MeshConfig& config)
    : TautStack(host, config.session), mesh_(mesh),
      node_(host.transport(),
            {.name = host.name(), .session = config.session, .swim = config.swim}) {
    node_.on_message([this](const Member&, const Message& message) { on_message(message); });
    node_.on_outcome([this](MessageId id, Outcome outcome) { on_outcome(id, outcome); });
    node_.on_member([&host, &mesh](const Member& member) { mesh.on_member(host, member); });
    const Trace& trace = mesh.trace();
    const bool probes = trace.may_want(EventType::Probe) || trace.may_want(EventType::ProbeEnded);
    observe_membership(probes ? MembershipEvents::All : MembershipEvents::Changes);
}

void NodeStack::observe_membership(MembershipEvents which) {
    const MembershipWriter writer(host(), mesh_);
    node_.observe_membership(
        [writer](const MembershipEvent& event) { std::visit(writer, event.detail); }, which);
}

void NodeStack::step() {
    node_.step();
    update_tallies();
}

void NodeStack::flush() {
    node_.flush();
    update_tallies();
}

void NodeStack::update_tallies() {
    for (const Conversation* conversation : host().conversations()) {
        update_tally(conversation->peer_of(host()));
    }
}

void NodeStack::update_tally(const Host& peer) {
    const Stats latest = stats(peer);
    Tally& tally = tallies_[peer.index()];
    if (latest.packets_sent < tally.latest.packets_sent) {
        tally.ended += counters_of(tally.latest);
    }
    tally.latest = latest;
}

Counters NodeStack::counters(const Host& peer) const {
    const auto found = tallies_.find(peer.index());
    if (found == tallies_.end()) {
        return {};
    }
    Counters sum = found->second.ended;
    return sum += counters_of(found->second.latest);
}

void NodeStack::watch() {
    node_.observe([this](const Event& event) { on_event(event); });
    observe_membership(MembershipEvents::All);
}

SendResult NodeStack::transmit(const Host& peer, Class cls, ByteSpan payload,
                               const SendOptions& options) {
    return node_.send(peer.name(), cls, payload, options);
}

} // namespace taut::lab
