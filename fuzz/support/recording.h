#pragma once

#include "support/target.h"

namespace taut::fuzz {

/// Datagrams, less their checksums, from a simulated mesh that uses every feature on a lossy link.
/// Of those with the same kinds of header and frames, only the first is kept.
std::vector<Bytes> record_packets();

struct Recorded {
    Bytes body;
    bool lost = false;
};

/// All that one simulated session sends to another in a short stream, with repair, at this loss.
std::vector<Recorded> record_stream(double loss);

} // namespace taut::fuzz
