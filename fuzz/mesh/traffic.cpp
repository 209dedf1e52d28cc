#include "traffic.h"

namespace taut::mesh {
namespace {

/// The refusal that the documented rules call for, apart from `WouldBlock`.
SendStatus expected_status(const Life& from, const std::optional<Member>& to, std::size_t size,
                           const SendOptions& options) {
    if (!from.running()) {
        return SendStatus::Closed;
    }
    if (!to || to->life == from.id) {
        return SendStatus::UnknownMember;
    }
    if (!to->live()) {
        return SendStatus::MemberDown;
    }
    if (options.channel >= channel_count) {
        return SendStatus::BadOptions;
    }
    return size > from.config.session.max_message ? SendStatus::TooLarge : SendStatus::Ok;
}

/// In the order of `SendStatus`, after `Ok`.
constexpr std::array<Met, 6> refusals{"outcome: WouldBlock",    "outcome: TooLarge",
                                      "outcome: BadOptions",    "outcome: Closed",
                                      "outcome: UnknownMember", "outcome: MemberDown"};

} // namespace

Traffic::Shape Traffic::draw_shape() {
    Dice& dice = world_.dice;
    const Features& features = world_.plan.features;
    Shape shape{.cls = static_cast<Class>(dice.below(3))};
    std::size_t most = dice.pick<std::size_t>({20, 100, 600});
    if (features.fragments && dice.chance(0.1)) {
        most = dice.chance(0.05) ? 60'000 : 5000;
    }
    shape.size = features.empty_messages && dice.chance(0.1) ? 0 : 4 + dice.below(most);
    if (features.channels) {
        shape.options.channel = dice.chance(0.001) ? 16U : dice.pick({0U, 1U, 2U, 15U});
    }
    if (features.ttl && dice.chance(0.3)) {
        shape.options.ttl = dice.up_to({10ms, 200ms, 5s});
    }
    if (features.keys && dice.chance(0.3)) {
        shape.options.key = dice.below(3);
    }
    return shape;
}

void Traffic::start_burst(Life& from, const std::string& to) {
    Dice& dice = world_.dice;
    const Duration gap = dice.pick<Duration>({0ms, 0ms, 300us, 5ms, 20ms, 100ms});
    const std::uint64_t count = 1 + dice.below(dice.pick<std::uint64_t>({3, 30, 100}));
    // A burst of like messages fills one lane, which a mixed one never would.
    const std::optional<Shape> same = dice.chance(0.3) ? std::optional(draw_shape()) : std::nullopt;
    for (std::int64_t i = 0; i < static_cast<std::int64_t>(count); ++i) {
        world_.after(gap * i, [this, &from, &to, same] {
            if (world_.awake(from) && world_.now() < world_.plan.heal_at) {
                send_shape(from, to, same && same->size < 5000 ? *same : draw_shape());
            }
        });
    }
    if (dice.chance(0.3)) {
        world_.after(0s, [this, &from] {
            if (world_.awake(from)) {
                world_.count("feature: flush");
                from.node->flush();
            }
        });
    }
}

void Traffic::send_any(Life& from, const std::string& to) {
    send_shape(from, to, draw_shape());
}

void Traffic::send_shape(Life& from, const std::string& to, Shape shape) {
    if (world_.uses_topics) {
        chatter_.act(from, to, shape.cls, shape.size, shape.options);
        return;
    }
    if (world_.plan.features.broadcast && shape.size > 0 && world_.dice.chance(0.05)) {
        broadcast(from, shape);
        return;
    }
    if (const auto member = shape.size == 0 ? from.node->member(to) : std::nullopt) {
        Flow& flow = ledger_.flow(from, *world_.find(member->life));
        shape.size = ledger_.may_send_empty(flow, shape.cls, shape.options.channel) ? 0 : 4;
    }
    send(from, to, shape.cls, shape.size, shape.options);
}

const Record* Traffic::send(Life& from, const std::string& to, Class cls, std::size_t size,
                            const SendOptions& options) {
    const std::uint32_t serial = ledger_.next_serial();
    const SendResult result = from.node->send(to, cls, ledger_.payload(serial, size), options);
    return on_result(from, to, {cls, size, options}, serial, result);
}

void Traffic::broadcast(Life& from, const Shape& shape) {
    world_.count("feature: broadcast");
    const std::uint32_t serial = ledger_.next_serial();
    const std::vector<BroadcastResult> results =
        from.node->broadcast(shape.cls, ledger_.payload(serial, shape.size), shape.options);
    const auto others = std::ranges::count_if(from.node->members(), [&](const Member& member) {
        return member.live() && member.life != from.id;
    });
    world_.require(std::ssize(results) == others, "broadcast", from, " missed a live member");
    for (const BroadcastResult& share : results) {
        on_result(from, share.member, shape, serial, share.result);
    }
}

const Record* Traffic::on_result(Life& from, const std::string& to, const Shape& shape,
                                 std::uint32_t serial, SendResult result) {
    const std::optional<Member> member = from.node->member(to);
    const SendStatus expected = expected_status(from, member, shape.size, shape.options);
    const bool blocked = result.status == SendStatus::WouldBlock;
    // A node stops the moment that it yields its name, which may be before `on_conflict` runs.
    const bool yielding = result.status == SendStatus::Closed && from.running() &&
                          from.node->state() != NodeState::Running;
    if (!world_.require(yielding || expected == (blocked ? SendStatus::Ok : result.status),
                        "4 send status", from, " to ", to, " got status ", int(result.status),
                        " in place of ", int(expected))) {
        return nullptr;
    }
    if (!result) {
        world_.count(refusals[static_cast<std::size_t>(result.status) - 1]);
        if (blocked) {
            ledger_.on_would_block(ledger_.flow(from, *world_.find(member->life)), shape.cls,
                                   shape.options.channel, shape.size);
        }
        return nullptr;
    }
    count_features(from, shape);
    return &ledger_.on_accepted(ledger_.flow(from, *world_.find(member->life)), result.id, serial,
                                shape.cls, shape.size, shape.options);
}

void Traffic::count_features(const Life& from, const Shape& shape) {
    constexpr std::array<Met, 3> classes{"feature: class 0", "feature: class 1",
                                         "feature: class 2"};
    const Config& config = from.config.session;
    world_.count(classes[static_cast<std::size_t>(shape.cls)]);
    world_.count("feature: channel other than 0", shape.options.channel != 0);
    world_.count("feature: priority", config.priorities[shape.options.channel] != 0);
    world_.count("feature: fragmented message", shape.size > config.max_datagram);
    world_.count("feature: empty message", shape.size == 0);
    world_.count("feature: ttl", shape.options.ttl.has_value());
    world_.count("feature: key", shape.options.key.has_value());
    world_.count("feature: fixed window", config.congestion == Congestion::Fixed);
    world_.count("feature: adaptive rate", config.congestion == Congestion::Adaptive);
    world_.count("feature: rate cap", config.max_rate.has_value());
}

} // namespace taut::mesh
