#include "lanes/delivery.h"

namespace taut::detail {

[[gnu::noinline]] bool Delivery::check_freshness(wire::Lane lane, const Validity& validity) {
    bool fresh = validity.deadline == never || !recipient_.is_past(validity.deadline);
    if (fresh && validity.key) {
        const std::size_t generation_size =
            NewestKeys::generation_size(context_.settings.receive_buffer);
        fresh = newest_keys_.admit(lane, *validity.key, context_.pool, generation_size);
    }
    reporter_.stats.messages_stale += fresh ? 0 : 1;
    return fresh;
}

} // namespace taut::detail
