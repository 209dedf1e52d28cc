#include "engine/host.h"

#include <cassert>

#include "engine/conversation.h"
#include "engine/world.h"

namespace taut::lab {
namespace {

Place place_of(const Flow* flow, std::string_view node, std::uint32_t copy) {
    if (!flow) {
        return {.node = node};
    }
    return {flow->name, flow->copies > 1 ? std::optional(copy) : std::nullopt, node};
}

} // namespace

static_assert(max_messages < (1 << 25) && max_flows <= (1 << 6));

void Tag::write(std::span<std::byte> payload) const {
    const std::uint32_t word = number << 7 | flow << 1 | (reply ? 1 : 0);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
        payload[i] = static_cast<std::byte>(word >> (8 * i));
    }
}

Tag Tag::read(ByteSpan payload) {
    std::uint32_t word = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 4; ++i) {
        word |= std::to_integer<std::uint32_t>(payload[i]) << (8 * i);
    }
    return {.flow = word >> 1 & 0x3f, .number = word >> 7, .reply = (word & 1) != 0};
}

Counters& Counters::operator+=(const Counters& other) {
    retransmits += other.retransmits;
    spurious += other.spurious;
    timeouts += other.timeouts;
    repair_packets += other.repair_packets;
    return *this;
}

Host::Host(World& world, std::uint32_t index, const Flow* flow, std::string name,
           std::uint32_t copy, Boot boot)
    : world_(world), index_(index), flow_(flow), over_tcp_(flow && flow->over_tcp()),
      name_(std::move(name)), copy_(copy), place_(place_of(flow, name_, copy)),
      address_(World::address_of(index)), transport_(world.net().endpoint(address_)),
      boot_(std::move(boot)) {}

void Host::start() {
    stop();
    world_.net().clear_receive_queue(address_);
    stack_ = boot_(*this);
    if (world_.watching()) {
        stack_->watch();
    }
    for (Conversation* conversation : conversations_) {
        conversation->host_started(*this);
    }
    world_.wake(*this);
}

void Host::stop() {
    if (!stack_) {
        return;
    }
    for (Conversation* conversation : conversations_) {
        conversation->host_stopping(*this);
    }
    stack_.reset();
    paused_until_.reset();
}

void Host::pause(Duration duration) {
    if (stack_) {
        paused_until_ = std::max(paused_until_.value_or(Time{}), world_.now() + duration);
        world_.wake(*this);
    }
}

Endpoint Host::present_address() const {
    return World::address_of(index_, subnet_);
}

void Host::move() {
    constexpr std::uint32_t first_subnet = 128; // Above those that a capture gives to flows.
    constexpr std::uint32_t subnets = 100;
    subnet_ = subnet_ == 0 ? first_subnet : first_subnet + (subnet_ - first_subnet + 1) % subnets;
    world_.net().move(address_, present_address());
}

void Host::step() {
    if (!stack_) {
        world_.net().clear_receive_queue(address_);
        return;
    }
    if (paused_until_) {
        if (world_.now() < *paused_until_) {
            return;
        }
        paused_until_.reset();
        world_.host_resumed(*this);
    }
    pump();
    stack_->step();
    while (pump()) {
        stack_->flush();
    }
}

Time Host::next_deadline() const {
    if (!stack_ || paused_until_) {
        return paused_until_.value_or(never);
    }
    Time deadline = stack_->next_deadline().value_or(never);
    if (only_conversation_ != nullptr) {
        return sooner(deadline, only_conversation_->next_deadline(*this));
    }
    for (const Conversation* conversation : conversations_) {
        deadline = sooner(deadline, conversation->next_deadline(*this));
    }
    return deadline;
}

Conversation& Host::conversation(Tag tag) const {
    if (only_conversation_ != nullptr) {
        return *only_conversation_;
    }
    const auto found = std::ranges::find_if(
        conversations_, [tag](const Conversation* c) { return c->flow().index == tag.flow; });
    assert(found != conversations_.end());
    return **found;
}

bool Host::pump() {
    if (only_conversation_ != nullptr) {
        return only_conversation_->pump(*this);
    }
    bool sent = false;
    for (Conversation* conversation : conversations_) {
        sent = conversation->pump(*this) || sent;
    }
    return sent;
}

} // namespace taut::lab
