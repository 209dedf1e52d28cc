#include "swim/event_queue.h"

#include <utility>

namespace taut::membership {

void EventQueue::push(MembershipEvent event) {
    const auto keep_views = [this](auto& detail) {
        if constexpr (requires { detail.member; }) {
            this->keep(detail.member);
        }
        if constexpr (requires { detail.rumour; }) {
            this->keep(detail.rumour.member);
        }
        if constexpr (requires { detail.rumours; }) {
            this->keep(detail.rumours);
        }
        if constexpr (requires { detail.via; }) {
            for (std::string_view& relay : detail.via) {
                this->keep(relay);
            }
        }
        if constexpr (requires { detail.bytes; }) {
            this->keep(detail.bytes);
        }
    };
    std::visit(keep_views, event.detail);
    waiting_.events.push_back(event);
}

void EventQueue::keep(std::string_view& text) {
    text = waiting_.texts.emplace_front(text);
}

void EventQueue::keep(ByteSpan& bytes) {
    const std::string& copy =
        waiting_.texts.emplace_front(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    bytes = std::as_bytes(std::span(copy));
}

void EventQueue::keep(std::span<const event::Rumour>& rumours) {
    auto& copies = waiting_.rumours.emplace_front(rumours.begin(), rumours.end());
    for (event::Rumour& rumour : copies) {
        keep(rumour.member);
    }
    rumours = copies;
}

void EventQueue::deliver_waiting() {
    const Batch batch = std::exchange(waiting_, {});
    delivering_ = true;
    for (const MembershipEvent& event : batch.events) {
        observer_(event);
    }
    delivering_ = false;
}

} // namespace taut::membership
