// Two sessions talk, while a script calls their API and forges packets in each other's name.

#include "taut/session.h"

#include "support/play.h"

namespace taut::fuzz {
namespace {

/// Checks what one session delivers on one connection, which no packet may make it get wrong.
class DeliveryCheck {
public:
    void operator()(const Event& event) {
        if (const auto* message = std::get_if<event::MessageDelivered>(&event.detail)) {
            on_delivered(*message);
        } else if (std::holds_alternative<event::PeerChanged>(event.detail)) {
            delivered_.clear();
        }
    }

private:
    void on_delivered(const event::MessageDelivered& message) {
        if (message.cls == Class::Unreliable) {
            return;
        }
        std::set<std::uint64_t>& lane =
            delivered_[wire::Lane(message.channel, message.cls).index()];
        require(lane.insert(message.sequence).second, "no reliable message is delivered twice");
        require(message.cls != Class::ReliableOrdered || *lane.rbegin() == message.sequence,
                "class 2 is delivered in order");
    }

    std::map<std::size_t, std::set<std::uint64_t>> delivered_;
};

class SessionPlay final : public Play<Session> {
public:
    SessionPlay() : Play({Endpoint(1, 1), Endpoint(2, 2)}) {}

private:
    void set_up(Script& script) override {
        add_host(draw_config(script), 1);
        add_host(draw_config(script), 1);
    }

    void start(Host& host) override {
        const Endpoint peer = addresses_[host.socket.local_endpoint() == addresses_[0] ? 1 : 0];
        Session& session = host.actor.emplace(host.socket, peer, host.config);
        session.on_message([this, &host, peer](const Message& message) {
            require(message.channel < channel_count, "the reserved channel stays hidden");
            require(copy_of(message.payload).size() <= host.config.max_message,
                    "no message is longer than max_message");
            react(host, peer);
        });
        session.on_outcome([this, &host, peer](MessageId id, Outcome /*outcome*/) {
            host.ledger.on_outcome(id);
            react(host, peer);
        });
        session.on_writable([this, &host, peer] { react(host, peer); });
        session.on_peer([this, &host, peer](PeerEvent /*event*/) { react(host, peer); });
        session.observe(DeliveryCheck());
    }

    void send(Host& host, const Endpoint& /*to*/, const Offer& offer) override {
        host.ledger.on_send(offer.cls, host.actor->send(offer.cls, offer.payload, offer.options));
    }

    void stop_gracefully(Host& host) override { host.actor->close(); }

    bool has_stopped(const Host& host) const override {
        return host.actor->state() == SessionState::Closed;
    }

    Bytes forge(Script& script, const Route& route) override {
        return forger_.connection_packet(script, route, 0);
    }

    /// A message at each tick of a steady stream, which is what repair and delayed acks need.
    void own_move(Script& script, Host& host, const Route& route) override {
        const Offer offer = draw_offer(script);
        const Duration gap = std::chrono::microseconds(script.pick({1000, 200, 5000}));
        for (int left = script.pick({8, 30}); left > 0; --left) {
            send(host, route.from, offer);
            arena_.run(gap);
        }
    }

    /// The peer seems to have moved, or is asked whether it has.
    void forge_routing(Script& script, Host& host, const Route& route) override {
        const Route elsewhere{script.pick({Endpoint(3, 3), Endpoint(4, 4), route.from}), route.to};
        hand_over(host, elsewhere,
                  script.one_in(2) ? forger_.check_packet(script, route) : forge(script, route));
    }

    void check(const Host& host) const override {
        require_buffers_within(host.actor->stats(), host.config);
        require(!has_stopped(host) || host.ledger.settled(), "Closed comes after every outcome");
    }
};

void run_session(ByteSpan input) {
    SessionPlay().perform(input);
}

/// 300 packets with gaps between their numbers, each with the frame that these choices make.
template <typename... Choices>
Bytes flood(Bytes script, Choices... frame) {
    append_move(script, Move::Forge, 0, 0, 0, 0, Script::ahead_by(2), 0, frame...);
    append_move(script, Move::Repeat, 0, 0, 3);
    return script;
}

std::vector<Bytes> session_seeds() {
    Bytes connect{end_of_move};
    append_move(connect, Move::Send, 0);
    append_move(connect, Move::Run, 0, 2);
    std::vector<Bytes> seeds = continuations(connect);
    constexpr std::size_t unreliable_lane = 3 * wire::Lane::count;
    seeds.push_back(
        flood(connect, wire::FrameType::Fragment, 0, unreliable_lane, Script::ahead_by(1)));
    seeds.push_back(flood(connect, wire::FrameType::Repair, 0, 0, Script::ahead_by(2)));

    // One message of 4,096 bytes begins, and then many more than credit covers.
    append_move(connect, Move::Forge, 0, 0, 0, 0, 0, 0, wire::FrameType::Fragment, 0,
                unreliable_lane + 1, 0, Script::two_bytes_follow, 0x10, 0x00);
    seeds.push_back(flood(connect, wire::FrameType::Fragment, 0, 0, Script::ahead_by(1)));
    return seeds;
}

} // namespace

const Target session_target{run_session, session_seeds};

} // namespace taut::fuzz
