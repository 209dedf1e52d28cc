#pragma once

#include <emscripten/bind.h>

#include <memory>
#include <string>
#include <vector>

#include "values.h"

namespace taut::wasm {

/// A `SimNet`, and the sessions and nodes that it steps as its clock moves.
struct Network {
    SimNet net;
    std::vector<Steppable*> actors;
};

/// A `Session` or a `Node`, which its network steps for as long as it exists.
template <typename Protocol>
class Actor {
public:
    template <typename... Settings>
    Actor(std::shared_ptr<Network> network, const Endpoint& address, const Settings&... settings)
        : network_(std::move(network)), address_(address),
          protocol_(network_->net.endpoint(address), settings...) {
        // What arrived while nothing had this address was not waiting in any socket.
        network_->net.clear_receive_queue(address);
        network_->actors.push_back(&protocol_);
    }

    Actor(const Actor&) = delete;
    Actor& operator=(const Actor&) = delete;
    ~Actor() { std::erase(network_->actors, &protocol_); }

    const Protocol& view() const { return protocol_; }

    /// For a call that may give it work, perhaps from another actor's handler.
    Protocol& change() {
        network_->net.wake(address_);
        return protocol_;
    }

private:
    std::shared_ptr<Network> network_;
    Endpoint address_;
    Protocol protocol_;
};

inline ByteSpan payload_bytes(const std::string& payload) {
    return std::as_bytes(std::span(payload));
}

/// Binds a method with no arguments and no result.
template <typename Protocol, void (Protocol::*method)()>
val command(Actor<Protocol>& actor) {
    return attempt([&] { (actor.change().*method)(); });
}

/// Binds an `on_...` method, whose handler gets each argument as a plain JavaScript value.
template <typename Protocol, typename... Args>
struct Handler {
    template <void (Protocol::*setter)(std::function<void(Args...)>)>
    static val set(Actor<Protocol>& actor, const val& handler) {
        return attempt([&] {
            (actor.change().*setter)([handler](Args... args) { call(handler, to_js(args)...); });
        });
    }
};

/// Binds what sessions and nodes have in common.
template <typename Protocol>
emscripten::class_<Actor<Protocol>> bind_actor(const char* name, const char* pointer_name) {
    using Bound = Actor<Protocol>;
    emscripten::class_<Bound> bound(name);
    bound.template smart_ptr<std::shared_ptr<Bound>>(pointer_name)
        .function(
            "state", +[](const Bound& actor) { return to_js(actor.view().state()); })
        .function("pause", &command<Protocol, &Protocol::pause>)
        .function("resume", &command<Protocol, &Protocol::resume>)
        .function("abort", &command<Protocol, &Protocol::abort>)
        .function("onOutcome",
                  &Handler<Protocol, MessageId, Outcome>::template set<&Protocol::on_outcome>);
    return bound;
}

} // namespace taut::wasm
