#pragma once

#include <emscripten/bind.h>

#include <memory>

#include "calls.h"
#include "network.h"
#include "values.h"

namespace taut::wasm {

/// A `Session`, a `Node` or a `Socket`, which its network steps for as long as it exists.
template <typename Protocol>
class Actor {
public:
    template <typename... Settings>
    Actor(std::shared_ptr<Network> network, std::size_t host, Settings&&... settings)
        : network_(std::move(network)), host_(network_->hosts[host]),
          protocol_(network_->net.endpoint(host_.address), std::forward<Settings>(settings)...) {
        network_->hosts.occupy(host_, protocol_);
    }

    Actor(const Actor&) = delete;
    Actor& operator=(const Actor&) = delete;
    ~Actor() { network_->hosts.vacate(host_); }

    Network& network() const { return *network_; }
    const Protocol& view() const { return protocol_; }

    /// For a call that may give it work, perhaps from another actor's handler.
    Protocol& change() {
        network_->hosts.wake(host_);
        return protocol_;
    }

    /// What other bindings keep for it. It is made on first use, and outlasts the protocol.
    template <typename Kept>
    Kept& kept() {
        if (!kept_) {
            kept_ = std::make_shared<Kept>();
        }
        return *static_cast<Kept*>(kept_.get());
    }

private:
    std::shared_ptr<Network> network_;
    Host& host_;
    std::shared_ptr<void> kept_;
    Protocol protocol_;
};

/// From numbers that send-options.ts has checked, where a negative one means "not set".
inline SendOptions send_options(unsigned channel, double ttl_ms, double key) {
    SendOptions options;
    options.channel = static_cast<decltype(options.channel)>(channel);
    if (ttl_ms >= 0) {
        options.ttl = from_ms(ttl_ms, "options.ttlMs");
    }
    if (key >= 0) {
        options.key = static_cast<std::uint64_t>(key);
    }
    return options;
}

inline void deliver(const val& handler, const Message& message, const val& from) {
    call_with_bytes(handler, message.payload, from,
                    {static_cast<double>(message.cls), static_cast<double>(message.channel)});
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

template <typename Protocol>
val on_outcome(Actor<Protocol>& actor, const val& handler) {
    return attempt([&] {
        actor.change().on_outcome([handler](MessageId id, Outcome outcome) {
            call_with_numbers(handler, static_cast<double>(id), static_cast<double>(outcome));
        });
    });
}

/// The handler gets the peer's index and the change.
template <typename Protocol>
val on_rate(Actor<Protocol>& actor, const val& handler) {
    return attempt([&] {
        actor.change().observe([handler, &hosts = actor.network().hosts](const Event& event) {
            if (const auto* const change = std::get_if<event::RateChanged>(&event.detail)) {
                call(handler, hosts.at(event.peer).index, to_js(*change));
            }
        });
    });
}

/// Binds a setter of a cap, which JavaScript has checked: bits per second, or 0 for none.
template <typename Protocol, void (Protocol::*setter)(std::optional<std::uint64_t>)>
val set_cap(Actor<Protocol>& actor, double rate) {
    return attempt([&] {
        (actor.change().*setter)(rate > 0 ? std::optional(static_cast<std::uint64_t>(rate))
                                          : std::nullopt);
    });
}

template <typename Protocol>
val set_priority(Actor<Protocol>& actor, unsigned channel, unsigned priority) {
    return attempt([&] { actor.change().set_priority(channel, priority); });
}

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
        .function("setMaxRate", &set_cap<Protocol, &Protocol::set_max_rate>)
        .function("setPriority", &set_priority<Protocol>)
        .function("onRate", &on_rate<Protocol>)
        .function("onOutcome", &on_outcome<Protocol>);
    return bound;
}

} // namespace taut::wasm
