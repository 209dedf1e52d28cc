#include "handles.h"

using namespace taut;
using namespace taut::c;

struct taut_responder {
    Responder held;
};

namespace {

template <typename Answer>
taut_status answer_and_free(taut_responder* responder, const Answer& answer) {
    return attempt([&] {
        const std::unique_ptr<taut_responder> owner(required(responder, "responder"));
        if (owner->held.cancelled()) {
            return fail(TAUT_CLOSED, "the caller no longer waits");
        }
        return answer(owner->held)
                   ? TAUT_OK
                   : fail(TAUT_LIMIT_REACHED, "the answer is too long, or its queue is full");
    });
}

} // namespace

taut_status taut_node_serve(taut_node* node, const char* name, taut_request_fn handler,
                            void* user) {
    const auto adapter = [=](const Member& from, ByteSpan payload, Responder responder) {
        handler(user, from.name.c_str(), payload.data(), payload.size(),
                new taut_responder{std::move(responder)});
    };
    return attempt(
        [&] { actor_of(node).serve(required(name, "name"), unless_null(handler, adapter)); });
}

taut_status taut_node_request(taut_node* node, const char* member, const char* name,
                              const void* data, size_t size, int64_t timeout_ns, unsigned channel,
                              taut_reply_fn handler, void* user, uint64_t* id) {
    const auto adapter = [=](const Reply& reply) {
        const std::string error(reply.error);
        const taut_reply plain{static_cast<taut_request_status>(reply.status), reply.payload.data(),
                               reply.payload.size(), error.c_str()};
        handler(user, &plain);
    };
    return attempt([&] {
        const RequestId request = actor_of(node).request(
            required(member, "member"), required(name, "name"), bytes_at(data, size),
            Duration(timeout_ns), unless_null(handler, adapter), channel);
        return report({.id = request}, id);
    });
}

taut_status taut_node_cancel(taut_node* node, uint64_t id) {
    return attempt([&] {
        return actor_of(node).cancel(id) ? TAUT_OK : fail(TAUT_CLOSED, "the request has ended");
    });
}

taut_status taut_responder_reply(taut_responder* responder, const void* data, size_t size) {
    return answer_and_free(responder,
                           [&](const Responder& held) { return held.reply(bytes_at(data, size)); });
}

taut_status taut_responder_decline(taut_responder* responder, const char* cause) {
    return answer_and_free(
        responder, [&](const Responder& held) { return held.decline(required(cause, "cause")); });
}

taut_status taut_responder_fail(taut_responder* responder, const char* error) {
    return answer_and_free(
        responder, [&](const Responder& held) { return held.fail(required(error, "error")); });
}

bool taut_responder_is_cancelled(const taut_responder* responder) {
    return responder == nullptr || responder->held.cancelled();
}
