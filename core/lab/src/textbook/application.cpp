#include "textbook/application.h"

#include "engine/conversation.h"
#include "engine/world.h"

namespace taut::lab::textbook {

void Application::deliver(Host& host, Tag tag) {
    Conversation& conversation = host.conversation(tag);
    const auto expected = static_cast<std::uint32_t>(seen_.size());
    const bool is_repeat = has(tag);
    if (tag.number != expected) {
        const Misdelivery fault{host.world().now(), tag.number, expected,
                                is_repeat ? "duplicate" : "outOfOrder"};
        conversation.meter().count_misdelivery(fault);
        host.world().trace().emit(EventType::Misdelivered, host.place(),
                                  [&fault](JsonWriter& out) { fault.write(out); });
    }
    if (!is_repeat) {
        seen_.resize(std::max(expected, tag.number + 1));
        seen_[tag.number] = true;
        conversation.on_delivered(tag);
    }
}

} // namespace taut::lab::textbook
