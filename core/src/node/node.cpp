#include "taut/node.h"

#include "node/node_impl.h"
#include "node/node_settings.h"

namespace taut {

Node::Node(UdpTransport& transport, NodeConfig config) {
    detail::Settings settings = detail::checked_settings(config, transport);
    impl_ = std::make_unique<Impl>(transport, std::move(config), std::move(settings));
}

Node::Node(Node&& other) noexcept = default;
Node& Node::operator=(Node&& other) noexcept = default;
Node::~Node() = default;

void Node::join(std::vector<Endpoint> introducers) {
    for (const Endpoint& address : introducers) {
        detail::check_address("an introducer", address);
        impl_->engine.settings().perimeter.require("the introducer", address);
    }
    impl_->engine.swim().join(std::move(introducers), impl_->now());
}

void Node::leave() {
    impl_->engine.leave(impl_->now());
}

void Node::abort() {
    impl_->engine.abort();
}

void Node::set_metadata(std::string metadata) {
    detail::check_metadata(metadata);
    impl_->engine.swim().set_metadata(std::move(metadata), impl_->now());
}

void Node::set_max_rate(std::optional<std::uint64_t> bits_per_second) {
    impl_->engine.set_max_rate(impl_->now(), bits_per_second);
}

void Node::set_max_total_rate(std::optional<std::uint64_t> bits_per_second) {
    detail::check_total_rate(bits_per_second);
    impl_->engine.set_max_total_rate(impl_->now(), bits_per_second);
}

void Node::set_priority(unsigned channel, unsigned priority) {
    impl_->engine.set_priority(impl_->now(), channel, priority);
}

std::vector<Member> Node::members() const {
    std::vector<Member> members;
    members.reserve(impl_->engine.swim().table().size());
    for (const auto& [name, entry] : impl_->engine.swim().table().by_name()) {
        members.push_back(entry->member);
    }
    return members;
}

std::optional<Member> Node::member(std::string_view name) const {
    const membership::Entry* const entry = impl_->engine.swim().table().find(name);
    return entry ? std::optional(entry->member) : std::nullopt;
}

const Member& Node::self() const {
    return impl_->engine.swim().table().self().member;
}

SendResult Node::send(std::string_view name, Class cls, ByteSpan payload,
                      const SendOptions& options) {
    return impl_->engine.send(impl_->engine.swim().table().find(name), cls, payload, options,
                              impl_->expiry_of(options));
}

std::vector<BroadcastResult> Node::broadcast(Class cls, ByteSpan payload,
                                             const SendOptions& options) {
    const Time expires = impl_->expiry_of(options);
    std::vector<BroadcastResult> results;
    for (const auto& [name, entry] : impl_->engine.swim().table().by_name()) {
        if (entry->member.live() && entry->member.life != self().life) {
            results.push_back({entry->member.name,
                               impl_->engine.send(entry.get(), cls, payload, options, expires)});
        }
    }
    return results;
}

void Node::on_message(std::function<void(const Member&, const Message&)> handler) {
    impl_->set_message_handler(std::move(handler));
}

std::optional<Time> Node::expiry_in_hand() const {
    return detail::unless_never(impl_->expiry_in_hand());
}

void Node::on_outcome(std::function<void(MessageId, Outcome)> handler) {
    impl_->on_outcome.set(std::move(handler));
}

void Node::on_writable(std::function<void(const Member&)> handler) {
    impl_->on_writable.set(std::move(handler));
}

void Node::on_member(std::function<void(const Member&)> handler) {
    impl_->on_member.set(std::move(handler));
}

void Node::on_peer(std::function<void(const Member&, PeerEvent)> handler) {
    impl_->on_peer.set(std::move(handler));
}

void Node::on_join(std::function<void(JoinResult)> handler) {
    impl_->on_join.set(std::move(handler));
}

void Node::on_conflict(std::function<void(const NameConflict&)> handler) {
    impl_->on_conflict.set(std::move(handler));
}

void Node::observe(Observer observer) {
    impl_->observe(std::move(observer));
}

void Node::observe_membership(MembershipObserver observer, MembershipEvents which) {
    impl_->set_membership_observer(std::move(observer), which);
}

void Node::pause() {
    impl_->set_paused(true);
}

void Node::resume() {
    impl_->set_paused(false);
}

void Node::poll() {
    impl_->drive(Impl::Work::Poll);
}

void Node::tick() {
    impl_->drive(Impl::Work::Tick);
}

void Node::step() {
    impl_->drive(Impl::Work::Step);
}

void Node::flush() {
    impl_->drive(Impl::Work::Flush);
}

Time Node::deadline() const {
    return impl_->next_deadline();
}

NodeState Node::state() const {
    return impl_->engine.state();
}

NodeStats Node::stats() const {
    return impl_->engine.stats();
}

std::optional<Stats> Node::stats(std::string_view name) const {
    const membership::Entry* const entry = impl_->engine.swim().table().find(name);
    return entry && name != self().name ? std::optional(impl_->engine.stats(impl_->now(), *entry))
                                        : std::nullopt;
}

std::optional<MemberRoute> Node::route(std::string_view name) const {
    const membership::Entry* const entry = impl_->engine.swim().table().find(name);
    return entry && name != self().name ? std::optional(impl_->engine.route_to(*entry))
                                        : std::nullopt;
}

UdpTransport& Node::transport() const {
    return impl_->transport();
}

} // namespace taut
