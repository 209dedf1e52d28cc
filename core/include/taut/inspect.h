#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "taut/types.h"

namespace taut {

/// A run of a datagram's bytes: the route if it is relayed, the header, one frame, or the checksum.
struct PacketPart {
    std::size_t offset = 0;
    std::size_t size = 0;
    std::string name;
    std::string summary; ///< Its fields, for people to read; the wording may change.
};

/// Takes a datagram apart for display. One that does not decode gives a single part that says why.
std::vector<PacketPart> inspect(ByteSpan datagram, std::string_view cluster = {});

} // namespace taut
