// A member that sends any letters and controls, over a real connection, to a node that publishes,
// subscribes, asks and serves.

#include <set>

#include "node/node_driver.h"
#include "node/node_settings.h"
#include "support/script.h"
#include "taut/sim_net.h"
#include "wire/messaging/letters.h"

namespace taut::fuzz {
namespace {

using namespace std::chrono_literals;

constexpr Endpoint victim_address{0x0a000001, 1};
constexpr Endpoint liar_address{0x0a000002, 2};
constexpr std::array<std::string_view, 4> topic_names{"a", "b", "a/b", "a/c"};
constexpr std::array<std::string_view, 4> topic_patterns{"a", "*", "a/*", "*/b"};

enum class Act : std::uint8_t {
    Run,
    Letter,
    Control,
    Publish,
    Subscribe,
    Request,
    Cancel,
    Answer,
    Pause,
    Outage,
};
constexpr std::size_t act_count = 10;

/// What is read is written as the same bytes.
void check_parsers(ByteSpan bytes) {
    const auto check_letter = [bytes](const auto& letter) {
        if (letter) {
            Bytes again(bytes.size());
            wire::Writer out(again);
            wire::write_letter(out, *letter);
            require(std::ranges::equal(out.written(), bytes), "a letter has one encoding");
        }
    };
    wire::Publication publication;
    check_letter(wire::read_publication(bytes, publication) ? &publication : nullptr);
    check_letter(wire::read_call(bytes));
    const auto control = wire::decode_control(bytes);
    if (control && control->kind != wire::ControlKind::Unserved) {
        require(std::ranges::equal(wire::encode_control(*control), bytes),
                "a control has one encoding");
    }
}

class Liar final : public Steppable {
public:
    explicit Liar(UdpTransport& transport)
        : driver_(transport, {.name = "liar"},
                  detail::checked_settings({.name = "liar"}, transport)) {}

    void step() override { driver_.drive(detail::Driver::Work::Step); }
    UdpTransport& transport() const override { return driver_.transport(); }
    std::optional<Time> next_deadline() const override {
        return detail::unless_never(driver_.next_deadline());
    }

    void send(wire::Lane lane, ByteSpan bytes) {
        const membership::Entry* const victim = driver_.engine.swim().table().find("victim");
        if (victim != nullptr && victim->member.live()) {
            detail::Link& link = driver_.engine.link_to(victim->member);
            lane.reserved() ? link.peer.send_reserved(lane.cls(), bytes)
                            : link.peer.send_on(lane, bytes, {});
            driver_.engine.links().touch(link);
        }
    }

private:
    detail::NodeDriver driver_;
};

class Scene {
public:
    Scene() {
        victim_.join({liar_address});
        victim_.on_published([this](MessageId id, const Member& member, Outcome /*outcome*/) {
            const auto found = awaited_.find(id);
            require(found != awaited_.end() && !member.name.empty(), "an outcome comes once");
            awaited_.erase(found);
        });
        victim_.serve("a", [this](const Member&, ByteSpan, Responder responder) {
            deferred_ = std::move(responder);
        });
        subscribe(0, "*");
        run(100ms);
    }

    void play(Script& script) {
        const auto act = static_cast<Act>(script.below(act_count));
        const std::size_t choice = script.byte();
        if (act == Act::Letter || act == Act::Control) {
            const ByteSpan bytes = script.chunk();
            check_parsers(bytes);
            liar_.send(act == Act::Control
                           ? wire::Lane(wire::reserved_channel, Class::ReliableOrdered)
                           : wire::Lane(wire::first_service_channel + choice / 3 % 4,
                                        static_cast<Class>(choice % 3)),
                       bytes);
        } else if (act == Act::Publish) {
            publish(topic_names[choice % 4], script);
        } else if (act == Act::Subscribe) {
            subscribe(choice % 4, topic_patterns[choice / 4 % 4]);
        } else if (act == Act::Request) {
            request(choice % 2 == 0 ? "liar" : "victim", topic_names[choice / 2 % 2]);
        } else if (act == Act::Cancel) {
            victim_.cancel(choice);
        } else if (act == Act::Answer) {
            choice % 2 == 0 ? deferred_.reply({}) : deferred_.decline("busy");
        } else if (act == Act::Pause) {
            choice % 2 == 0 ? victim_.resume() : victim_.pause();
        } else if (act == Act::Outage) {
            net_.set_default({.loss = static_cast<double>(choice % 3) / 2, .delay = 1ms});
        } else {
            run(std::chrono::milliseconds(1 + choice * choice / 32));
        }
    }

    void finish() {
        run(50ms);
        net_.set_default({.loss = 1});
        victim_.resume();
        victim_.leave();
        net_.run_for({&victim_}, 60s, [this] { return victim_.state() == NodeState::Left; });
        require(victim_.state() == NodeState::Left, "leaving finishes");
        require(awaited_.empty(), "each accepted publication gets its outcome");
        require(asked_.empty(), "each request ends");
    }

private:
    void run(Duration duration) { net_.run_for({&victim_, &liar_}, duration); }

    void subscribe(std::size_t place, std::string_view pattern) {
        subscriptions_[place] = victim_.subscribe(
            pattern, [](const Member&, std::string_view topic, const Message& message) {
                require(is_topic(topic) && message.channel < channel_count,
                        "a handler is given a topic, and one of the application's channels");
            });
    }

    void publish(std::string_view topic, Script& script) {
        const auto cls = static_cast<Class>(script.below(3));
        const Bytes payload(script.pick<std::size_t>({0, 100, 2000, 20'000}));
        const PublishResult result =
            victim_.publish(topic, cls, payload,
                            {.ttl = script.pick<std::optional<Duration>>({std::nullopt, 1ms, 1s}),
                             .key = script.pick<std::optional<std::uint64_t>>({std::nullopt, 1, 2}),
                             .retain = script.one_in(2)});
        for (std::size_t i = 0; cls != Class::Unreliable && i < result.accepted; ++i) {
            awaited_.insert(result.id);
        }
    }

    void request(std::string_view member, std::string_view name) {
        const std::size_t number = requests_++;
        asked_.insert(number);
        victim_.request(member, name, {}, 1s, [this, number](const Reply& /*reply*/) {
            require(asked_.erase(number) == 1, "a request ends once");
        });
    }

    SimNet net_{1, {.delay = 1ms}};
    Node victim_{net_.endpoint(victim_address),
                 {.name = "victim", .session = {.peer_timeout = 2s, .send_buffer = 30'000}}};
    Liar liar_{net_.endpoint(liar_address)};
    std::array<Subscription, 4> subscriptions_;
    Responder deferred_;
    std::multiset<MessageId> awaited_;
    std::set<std::size_t> asked_;
    std::size_t requests_ = 0;
};

void run_messaging(ByteSpan input) {
    check_parsers(input);
    Scene scene;
    for (Script script(input); !script.ended();) {
        scene.play(script);
    }
    scene.finish();
}

void append_letter(Bytes& script, const auto& letter) {
    Bytes bytes(messaging_overhead);
    wire::Writer out(bytes);
    wire::write_letter(out, letter);
    append(script, Act::Letter, 1);
    append_chunk(script, out.written());
    append(script, Act::Run, 16);
}

void append_control(Bytes& script, const wire::Control& control) {
    append(script, Act::Control, 0);
    append_chunk(script, wire::encode_control(control));
    append(script, Act::Run, 16);
}

std::vector<Bytes> messaging_seeds() {
    using wire::CallKind;
    using wire::ControlKind;
    Bytes publishing;
    append_control(publishing, {ControlKind::Interest, {{1, "a"}, {2, "a/*"}}});
    append(publishing, Act::Publish, 0, 2, 1, 0, 0, 1, Act::Publish, 2, 1, 3, 2, 1, 0);
    append_control(publishing, {ControlKind::Known, {{1}}});
    append_control(publishing, {ControlKind::Changes, {{1}, {3, "*"}}});

    Bytes subscribing;
    append_letter(subscribing,
                  wire::Publication{.alias = 1, .ordered = true, .name = "a", .sequence = 2});
    append_control(subscribing, {ControlKind::Floors, {{.id = 1, .floor = 2}}});
    append_letter(subscribing, wire::Publication{.alias = 1, .replayed = true, .revision = 3});
    append_control(subscribing, {ControlKind::Keep, {{5}, {1}}});
    append_control(subscribing, {ControlKind::Ask});

    Bytes calling;
    append(calling, Act::Request, 0, Act::Request, 1);
    append_letter(calling, wire::Call{.kind = CallKind::Reply, .id = 1});
    append_letter(calling, wire::Call{.id = 7, .name = "a"});
    append_letter(calling, wire::Call{.kind = CallKind::Cancel, .id = 7});
    append(calling, Act::Answer, 0, Act::Request, 0, Act::Run, 16, Act::Cancel, 3);
    return {publishing, subscribing, calling};
}

} // namespace

const Target messaging_target{run_messaging, messaging_seeds};

} // namespace taut::fuzz
