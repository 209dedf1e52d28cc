#include "node/session_driver.h"

namespace taut::detail {

void SessionDriver::set_message_handler(std::function<void(const Message&)> handler) {
    on_message_.set(std::move(handler));
    set_has_message_handler(on_message_.is_set());
}

[[gnu::flatten]] void SessionDriver::deliver(wire::Life /*from*/, const Message& message) {
    if (message.channel < channel_count) {
        run(on_message_, message);
    }
}

[[gnu::flatten]] void SessionDriver::notify_all(Time now) {
    while (may_call()) {
        const std::optional<Notification> next = engine.poll_notification(now);
        if (!next) {
            return;
        }
        if (const auto* outcomes = std::get_if<Outcomes>(&*next)) {
            run_for_each(on_outcome, *outcomes);
        } else if (const auto* peer = std::get_if<PeerChanged>(&*next)) {
            run(on_peer, peer->change);
        } else {
            assert(std::holds_alternative<Writable>(*next));
            run(on_writable);
        }
    }
}

} // namespace taut::detail
