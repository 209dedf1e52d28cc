#pragma once

#include <string>

#include "taut/membership_observer.h"
#include "taut/observer.h"

// What a recorded trace says of each event.

namespace taut::detail::reasons {

std::string label_of(PacketKind kind, std::optional<std::uint64_t> number);
std::string label_of(const event::PacketSent& packet);

/// `term` is that of the timer that last fired.
std::string explain(const event::PacketLost& lost, TimerTerm term, Duration waited);

/// Empty for what is not worth a note. The first kind is followed by the peer's name.
std::string explain(const Event::Detail& detail);
std::string explain(const MembershipEvent::Detail& detail);

} // namespace taut::detail::reasons
