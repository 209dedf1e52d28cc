#pragma once

#include <climits>

#include "boundary.h"
#include "taut/event_loop.h"
#include "taut/metrics.h"
#include "taut/recorder.h"

namespace taut::c {

/// A session or a node with its socket, and the ways to drive it.
template <typename Actor>
struct Hosted {
    Hosted(const bindings::Options& options,
           Actor (*open)(bindings::Socket&, const bindings::Options&))
        : socket(options), actor(open(socket, options)),
          address(socket.transport().local_endpoint().to_string()) {}

    std::int64_t timeout_ns() const {
        const std::optional<Time> deadline = actor.next_deadline();
        const Time now = actor.transport().now();
        return deadline ? (std::max(*deadline, now) - now).count() : -1;
    }

    int timeout_ms() const {
        const std::int64_t wait = timeout_ns();
        return wait <= 0
                   ? static_cast<int>(wait)
                   : static_cast<int>(std::min<std::int64_t>((wait - 1) / 1'000'000 + 1, INT_MAX));
    }

    void run_once(std::int64_t max_wait_ns) {
        if (!loop) {
            auto made = std::make_unique<EventLoop>();
            made->add(actor);
            loop = std::move(made);
        }
        loop->run_once(max_wait_ns < 0 ? std::nullopt : std::optional(Duration(max_wait_ns)));
    }

    void set_paused(bool paused) { paused ? actor.pause() : actor.resume(); }
    void set_keys(const char* text) {
        socket.sealed().set_keys(parse_keys(required(text, "key_text")));
    }

    void add_bulletins(const char* text) { socket.sealed().add_bulletins(required(text, "text")); }

    void give_warnings(taut_text_fn take, void* user) {
        required(take, "take");
        for (const std::string& warning : socket.take_warnings(actor.stats())) {
            take(user, warning.c_str());
        }
    }

    bindings::Socket socket;
    Actor actor;
    std::string address;
    std::unique_ptr<EventLoop> loop;
};

} // namespace taut::c

struct taut_session : taut::c::Hosted<taut::Session> {
    using Hosted::Hosted;
};

struct taut_node : taut::c::Hosted<taut::Node> {
    explicit taut_node(const taut_options& options) : Hosted(options, taut::bindings::open_node) {
        taut::serve_members(actor);
    }

    std::optional<taut::Recorder> recorder;
};

namespace taut::c {

inline Session& actor_of(taut_session* session) {
    return required(session, "session")->actor;
}

inline Node& actor_of(taut_node* node) {
    return required(node, "node")->actor;
}

} // namespace taut::c
