#include "handles.h"

using namespace taut;
using namespace taut::c;

taut_status taut_session_open(const taut_options* options, taut_session** session) {
    return attempt([&] {
        *required(session, "session") = nullptr;
        *session = new taut_session(*required(options, "options"), bindings::open_session);
    });
}

void taut_session_free(taut_session* session) {
    delete session;
}

int taut_session_fd(const taut_session* session) {
    return session != nullptr ? session->actor.transport().fd() : -1;
}

int taut_session_timeout_ms(const taut_session* session) {
    return session != nullptr ? session->timeout_ms() : -1;
}

int64_t taut_session_timeout_ns(const taut_session* session) {
    return session != nullptr ? session->timeout_ns() : -1;
}

const char* taut_session_address(const taut_session* session) {
    return session != nullptr ? session->address.c_str() : "";
}

taut_status taut_session_step(taut_session* session) {
    return attempt([&] { actor_of(session).step(); });
}

taut_status taut_session_run_once(taut_session* session, int64_t max_wait_ns) {
    return attempt([&] { required(session, "session")->run_once(max_wait_ns); });
}

taut_status taut_session_set_paused(taut_session* session, bool paused) {
    return attempt([&] { required(session, "session")->set_paused(paused); });
}

taut_status taut_session_set_keys(taut_session* session, const char* key_text) {
    return attempt([&] { required(session, "session")->set_keys(key_text); });
}

taut_status taut_session_add_bulletins(taut_session* session, const char* text) {
    return attempt([&] { required(session, "session")->add_bulletins(text); });
}

taut_status taut_session_warnings(taut_session* session, taut_text_fn take, void* user) {
    return attempt([&] { required(session, "session")->give_warnings(take, user); });
}

taut_status taut_session_send(taut_session* session, taut_class cls, const void* data, size_t size,
                              const taut_send_options* options, uint64_t* id) {
    return attempt([&] {
        return report(
            actor_of(session).send(class_of(cls), bytes_at(data, size), options_of(options)), id);
    });
}

taut_status taut_session_on_message(taut_session* session, taut_message_fn handler, void* user) {
    const auto adapter = [=](const Message& message) {
        const taut_message plain = message_of(message, nullptr, nullptr);
        handler(user, &plain);
    };
    return attempt([&] { actor_of(session).on_message(unless_null(handler, adapter)); });
}

taut_status taut_session_on_outcome(taut_session* session, taut_outcome_fn handler, void* user) {
    const auto adapter = [=](MessageId id, Outcome outcome) {
        handler(user, id, static_cast<taut_outcome>(outcome));
    };
    return attempt([&] { actor_of(session).on_outcome(unless_null(handler, adapter)); });
}

taut_status taut_session_on_writable(taut_session* session, taut_writable_fn handler, void* user) {
    const auto adapter = [=] { handler(user, nullptr); };
    return attempt([&] { actor_of(session).on_writable(unless_null(handler, adapter)); });
}

taut_status taut_session_on_peer(taut_session* session, taut_peer_fn handler, void* user) {
    const auto adapter = [=](PeerEvent event) {
        handler(user, nullptr, static_cast<taut_peer_event>(event));
    };
    return attempt([&] { actor_of(session).on_peer(unless_null(handler, adapter)); });
}

taut_status taut_session_stats(const taut_session* session, taut_stats* stats) {
    return attempt(
        [&] { *required(stats, "stats") = stats_of(required(session, "session")->actor.stats()); });
}

taut_status taut_session_close(taut_session* session) {
    return attempt([&] { actor_of(session).close(); });
}

bool taut_session_is_closed(const taut_session* session) {
    return session == nullptr || session->actor.state() == SessionState::Closed;
}
