#pragma once

#include <vector>

#include "base/settings.h"
#include "wire/control.h"

namespace taut::detail {

/// A member's controls, kept while this node has no `MessagingService`, so that its first
/// publication already finds its subscribers.
struct Unread {
    /// After an overflow there is no Interest at the front, and the service asks for one.
    void add(ByteSpan control) {
        const bool outdates =
            !control.empty() && control[0] == static_cast<std::byte>(wire::ControlKind::Interest);
        if (outdates || charged > reserved_capacity) {
            *this = {};
        }
        controls.emplace_back(control.begin(), control.end());
        charged += control.size() + message_charge;
    }

    std::vector<std::vector<std::byte>> controls;
    std::size_t charged = 0;
};

} // namespace taut::detail
