#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "taut/types.h"

/// The messages of a transfer, as docs/file-transfer.md lays them out.
namespace taut::tools::file {

using Bytes = std::vector<std::byte>;
using Digest = std::array<unsigned char, 32>;

/// The most that a sender may ask to run ahead of the receiver's writes.
inline constexpr std::uint64_t max_lead = std::uint64_t{256} << 20;

struct Offer {
    std::uint64_t lead = 0; ///< Most bytes that will be sent and not yet reported as `Written`.
    std::optional<std::uint64_t> size; ///< A hint, for the progress bar and the check for room.
};

struct Accept {};

struct Data {
    ByteSpan bytes;
};

struct Written {
    std::uint64_t total = 0;
};

struct End {
    Digest digest{};
};

/// The file is whole, verified and under its final name.
struct Done {};

struct Failed {
    std::string reason;
};

/// Says nothing; a session notices a dead peer only when it has something to send.
struct Heartbeat {};

/// A message's first byte is its index here, so new kinds go at the end.
using Note = std::variant<Offer, Accept, Data, Written, End, Done, Failed, Heartbeat>;

Bytes encode(const Note& note);

/// `Data` points into `bytes`. Throws `std::runtime_error` for what this version cannot read.
Note decode(ByteSpan bytes);

} // namespace taut::tools::file
