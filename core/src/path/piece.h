#pragma once

#include "wire/lane.h"

namespace taut::detail {

/// Describes one reliable frame, well enough to make it again if its packet is lost.
struct Piece {
    enum class Kind : std::uint8_t { Messages, Fragment, Skip };

    std::uint64_t sequence = 0;
    std::uint32_t count = 0;  ///< Of messages, or of a fragment's bytes.
    std::uint32_t offset = 0; ///< Of a fragment; or how much of the first message is resent.
    wire::Lane lane;
    Kind kind = Kind::Messages;
    bool starts_packet = false; ///< It begins a second copy, which must not travel with the first.
};

} // namespace taut::detail
