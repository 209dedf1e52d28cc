#include "actor.h"
#include "config.h"
#include "senders.h"
#include "settings.h"

namespace taut::wasm {
namespace {

using NodeActor = Actor<Node>;

template <typename... Args>
using NodeHandler = Handler<Node, Args...>;

val open_node(const std::shared_ptr<Network>& network, std::size_t host, const val& settings) {
    return attempt([&] {
        return std::make_shared<NodeActor>(network, host, read_node_config({settings, "settings"}));
    });
}

val join(NodeActor& node, const val& introducers) {
    return attempt([&] { node.change().join(read_addresses(introducers)); });
}

val set_metadata(NodeActor& node, const std::string& metadata) {
    return attempt([&] { node.change().set_metadata(metadata); });
}

val members(const NodeActor& node) {
    return attempt([&] { return to_js(node.view().members()); });
}

val member_stats(const NodeActor& node, const std::string& name) {
    return to_js(node.view().stats(name));
}

val node_stats(const NodeActor& node) {
    return to_js(node.view().stats());
}

val route(const NodeActor& node, const std::string& name) {
    return attempt([&] { return to_js(node.view().route(name)); });
}

val on_route(NodeActor& node, const val& handler) {
    return attempt([&] {
        const auto observer = [handler](const MembershipEvent& event) {
            if (const auto* const change = std::get_if<event::RouteChanged>(&event.detail)) {
                call(handler, to_js(*change));
            }
        };
        node.change().observe_membership(observer, MembershipEvents::Changes);
    });
}

val send_to_member(NodeActor& node, const std::string& name, const val& payload, unsigned cls,
                   unsigned channel, double ttl_ms, double key) {
    return attempt([&] {
        return to_number(node.change().send(name, static_cast<Class>(cls),
                                            copy_in(payload, node.network().payload),
                                            send_options(channel, ttl_ms, key)));
    });
}

val broadcast(NodeActor& node, const val& payload, unsigned cls, unsigned channel, double ttl_ms,
              double key) {
    return attempt([&] {
        return to_js(node.change().broadcast(static_cast<Class>(cls),
                                             copy_in(payload, node.network().payload),
                                             send_options(channel, ttl_ms, key)));
    });
}

val on_member_message(NodeActor& node, const val& handler) {
    return attempt([&] {
        node.change().on_message(
            [handler, senders = Senders()](const Member& from, const Message& message) mutable {
                deliver(handler, message, senders[from]);
            });
    });
}

} // namespace

EMSCRIPTEN_BINDINGS(node) {
    emscripten::function("openNode", &open_node);
    bind_actor<Node>("Node", "NodePointer")
        .function("join", &join)
        .function("leave", &command<Node, &Node::leave>)
        .function("setMetadata", &set_metadata)
        .function("members", &members)
        .function("stats", &member_stats)
        .function("setMaxTotalRate", &set_cap<Node, &Node::set_max_total_rate>)
        .function("nodeStats", &node_stats)
        .function("route", &route)
        .function("onRoute", &on_route)
        .function("send", &send_to_member)
        .function("broadcast", &broadcast)
        .function("onMessage", &on_member_message)
        .function("onWritable", &NodeHandler<const Member&>::set<&Node::on_writable>)
        .function("onMember", &NodeHandler<const Member&>::set<&Node::on_member>)
        .function("onPeer", &NodeHandler<const Member&, PeerEvent>::set<&Node::on_peer>)
        .function("onJoin", &NodeHandler<JoinResult>::set<&Node::on_join>)
        .function("onConflict", &NodeHandler<const NameConflict&>::set<&Node::on_conflict>);
}

} // namespace taut::wasm
