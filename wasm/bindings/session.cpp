#include "actor.h"
#include "config.h"

namespace taut::wasm {
namespace {

using SessionActor = Actor<Session>;

val open_session(const std::shared_ptr<Network>& network, std::size_t host, std::size_t peer,
                 const val& settings) {
    return attempt([&] {
        return std::make_shared<SessionActor>(network, host, network->hosts[peer].address,
                                              read_session_config({settings, "settings"}));
    });
}

val send_to_peer(SessionActor& session, const val& payload, unsigned cls, unsigned channel,
                 double ttl_ms, double key) {
    return attempt([&] {
        return to_number(session.change().send(static_cast<Class>(cls),
                                               copy_in(payload, session.network().payload),
                                               send_options(channel, ttl_ms, key)));
    });
}

val on_peer_message(SessionActor& session, const val& handler) {
    return attempt([&] {
        session.change().on_message(
            [handler](const Message& message) { deliver(handler, message, val::undefined()); });
    });
}

val session_stats(const SessionActor& session) {
    return to_js(session.view().stats());
}

} // namespace

EMSCRIPTEN_BINDINGS(session) {
    emscripten::function("openSession", &open_session);
    bind_actor<Session>("Session", "SessionPointer")
        .function("send", &send_to_peer)
        .function("close", &command<Session, &Session::close>)
        .function("stats", &session_stats)
        .function("onMessage", &on_peer_message)
        .function("onWritable", &Handler<Session>::set<&Session::on_writable>)
        .function("onPeer", &Handler<Session, PeerEvent>::set<&Session::on_peer>);
}

} // namespace taut::wasm
