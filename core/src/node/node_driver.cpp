#include "node/node_driver.h"

namespace taut::detail {

NodeDriver::NodeDriver(UdpTransport& transport, NodeConfig config, Settings checked)
    : Driver(transport),
      engine(setup_for(std::move(checked)), std::move(config), transport.local_endpoint()) {
    attach(engine);
}

void NodeDriver::set_message_handler(std::function<void(const Member&, const Message&)> handler) {
    on_message_.set(std::move(handler));
    set_has_message_handler(on_message_.is_set());
}

void NodeDriver::set_membership_observer(MembershipObserver observer, MembershipEvents which) {
    membership_observer_.set(std::move(observer));
    const bool observed = membership_observer_.is_set();
    engine.swim().set_reports_routine(observed && which == MembershipEvents::All);
    // Only once: the call may come from inside the observer.
    if (observed && !std::exchange(observer_installed_, true)) {
        engine.swim().observe(
            [this](const MembershipEvent& event) { guard([&] { membership_observer_(event); }); });
    }
}

Turn NodeDriver::turn_of(wire::Life from, ByteSpan payload) {
    MessagingService* const messaging = engine.messaging();
    return messaging ? messaging->turn_of(from, payload) : Turn::Now;
}

bool NodeDriver::waits_behind(ByteSpan later, ByteSpan earlier) const {
    return engine.messaging() != nullptr && engine.messaging()->waits_behind(later, earlier);
}

void NodeDriver::tell(Outcomes outcomes) {
    MessagingService* const messaging = engine.messaging();
    const wire::Life member = engine.links().giving_news()->member.life;
    while (!outcomes.empty() && may_call()) {
        const auto [id, outcome] = outcomes.take();
        if (!messaging || !messaging->take_outcome(member, id, outcome)) {
            run(on_outcome, id, outcome);
        }
    }
}

void NodeDriver::deliver(wire::Life from, const Message& message) {
    if (message.channel >= channel_count) {
        engine.handle_service_message(from, message, transport());
    } else {
        run(on_message_, engine.member(from), message);
    }
    expiry_in_hand_ = never;
}

void NodeDriver::notify_all(Time now) {
    // Or handlers that always use up their time would keep a request from ever timing out.
    if (std::exchange(was_cut_short_, false) && engine.messaging() != nullptr) {
        engine.messaging()->notify(now);
    }
    while (may_call()) {
        if (const std::optional<Notification> next = engine.poll_notification(now)) {
            std::visit([this](const auto& news) { this->tell(news); }, *next);
        } else if (may_call()) {
            if (MessagingService* const messaging = engine.messaging()) {
                messaging->on_caught_up();
                messaging->notify(now);
            }
            return;
        }
        was_cut_short_ = !may_call();
    }
}

} // namespace taut::detail
