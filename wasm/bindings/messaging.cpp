// Topics and requests. The page's module is linked without this file, and so without the service.

#include <map>
#include <stdexcept>

#include "actor.h"
#include "senders.h"

namespace taut::wasm {
namespace {

/// JavaScript has no destructors, so the node holds these, and JavaScript their numbers.
struct Held {
    double last_number = 0;
    std::map<double, Subscription> subscriptions;
    std::map<double, Responder> responders; ///< Until the answer, or the caller's giving up.
    Senders senders;
};

void expect_topic(const std::string& text, const char* what) {
    if (!is_topic(text)) {
        throw std::invalid_argument(std::string(what) +
                                    ": expected 1 to 255 bytes, in segments between '/' that are "
                                    "not empty and hold no '*'");
    }
}

val publication_to_js(const PublishResult& result) {
    val refused = val::array();
    for (const Refused& each : result.refused) {
        refused.call<void>("push", to_js(BroadcastResult{each.member, {each.status}}));
    }
    val object = val::object();
    object.set("result", to_number({result.status, result.id}));
    object.set("accepted", static_cast<double>(result.accepted));
    object.set("refused", refused);
    return object;
}

val publish(Actor<Node>& node, const std::string& topic, const val& payload, unsigned cls,
            unsigned channel, double ttl_ms, double key, bool retain) {
    return attempt([&] {
        expect_topic(topic, "topic");
        SendOptions options = send_options(channel, ttl_ms, key);
        options.retain = retain;
        return publication_to_js(node.change().publish(
            topic, static_cast<Class>(cls), copy_in(payload, node.network().payload), options));
    });
}

val clear_retained(Actor<Node>& node, const std::string& topic) {
    return attempt([&] {
        expect_topic(topic, "topic");
        node.change().clear_retained(topic);
    });
}

val subscribers(Actor<Node>& node, const std::string& topic) {
    return attempt([&] {
        expect_topic(topic, "topic");
        val names = val::array();
        for (const std::string& name : node.change().subscribers(topic)) {
            names.call<void>("push", name);
        }
        return names;
    });
}

val subscribe(Actor<Node>& node, const std::string& pattern, const val& handler) {
    return attempt([&] {
        Held& held = node.kept<Held>();
        Subscription subscription = node.change().subscribe(
            pattern,
            [handler, &held](const Member& from, std::string_view topic, const Message& message) {
                val origin = val::array();
                origin.call<void>("push", held.senders[from], std::string(topic));
                deliver(handler, message, origin);
            });
        held.subscriptions.emplace(++held.last_number, std::move(subscription));
        return held.last_number;
    });
}

val unsubscribe(Actor<Node>& node, double number) {
    return attempt([&] {
        node.change();
        node.kept<Held>().subscriptions.erase(number);
    });
}

val on_published(Actor<Node>& node, const val& handler) {
    return attempt([&] {
        node.change().on_published([handler, &held = node.kept<Held>()](
                                       MessageId id, const Member& member, Outcome outcome) {
            call(handler, static_cast<double>(id), held.senders[member],
                 static_cast<double>(outcome));
        });
    });
}

val serve(Actor<Node>& node, const std::string& name, const val& on_request, const val& on_cancel) {
    return attempt([&] {
        expect_topic(name, "service");
        node.change().serve(name, [&node, on_request, on_cancel](
                                      const Member& from, ByteSpan payload, Responder responder) {
            Held& held = node.kept<Held>();
            const double number = ++held.last_number;
            responder.on_cancel([&held, on_cancel, number] {
                held.responders.erase(number);
                call_with_numbers(on_cancel, number);
            });
            held.responders.emplace(number, std::move(responder));
            const Time expiry = node.view().expiry_in_hand().value_or(Time::max());
            call_with_bytes(on_request, payload, held.senders[from], {number, to_ms(expiry)});
        });
    });
}

val stop_serving(Actor<Node>& node, const std::string& name) {
    return attempt([&] { node.change().serve(name, {}); });
}

bool is_awaited(Actor<Node>& node, double number) {
    const auto& responders = node.kept<Held>().responders;
    const auto found = responders.find(number);
    return found != responders.end() && !found->second.cancelled();
}

val answer(Actor<Node>& node, double number, const val& payload, bool is_failure) {
    return attempt([&] {
        node.change();
        const ByteSpan bytes = copy_in(payload, node.network().payload);
        const auto taken = node.kept<Held>().responders.extract(number);
        if (taken.empty()) {
            return false;
        }
        return is_failure ? taken.mapped().fail(
                                {reinterpret_cast<const char*>(bytes.data()), bytes.size()})
                          : taken.mapped().reply(bytes);
    });
}

/// The handler gets the reply, or else the text of the error, and the `RequestStatus`.
val request(Actor<Node>& node, const std::string& member, const std::string& name,
            const val& payload, double timeout_ms, unsigned channel, const val& handler) {
    return attempt([&] {
        expect_topic(name, "service");
        const auto on_reply = [handler](const Reply& reply) {
            const bool replied = reply.status == RequestStatus::Replied;
            call_with_bytes(handler,
                            replied ? reply.payload : std::as_bytes(std::span(reply.error)),
                            val::undefined(), {static_cast<double>(reply.status)});
        };
        return static_cast<double>(
            node.change().request(member, name, copy_in(payload, node.network().payload),
                                  from_ms(timeout_ms, "timeoutMs"), on_reply, channel));
    });
}

val cancel_request(Actor<Node>& node, double id) {
    return attempt([&] { return node.change().cancel(static_cast<RequestId>(id)); });
}

} // namespace

EMSCRIPTEN_BINDINGS(messaging) {
    emscripten::function("publish", &publish);
    emscripten::function("clearRetained", &clear_retained);
    emscripten::function("subscribers", &subscribers);
    emscripten::function("subscribe", &subscribe);
    emscripten::function("unsubscribe", &unsubscribe);
    emscripten::function("onPublished", &on_published);
    emscripten::function("serve", &serve);
    emscripten::function("stopServing", &stop_serving);
    emscripten::function("isAwaited", &is_awaited);
    emscripten::function("answer", &answer);
    emscripten::function("request", &request);
    emscripten::function("cancelRequest", &cancel_request);
}

} // namespace taut::wasm
