#pragma once

#include "support/script.h"

namespace taut::fuzz {

/// The input of `session` and `node` is settings and then moves, each ended by this byte, so that
/// a mutation in one leaves the others as they were.
inline constexpr std::byte end_of_move{0xa0};

/// A move's first byte is one of these, its second names a host and a source, and the rest are its
/// own choices.
enum class Move : std::uint8_t {
    Run,     ///< Lets time pass.
    Send,    ///< Offers messages.
    Forge,   ///< Hands over a connection packet of the forger's.
    Frames,  ///< The same, with the move's own bytes as its frames.
    Replay,  ///< Hands over an earlier packet.
    Repeat,  ///< Plays the last few moves again, many times.
    Link,    ///< Changes the network.
    Call,    ///< Pauses, resumes, or drives the host by halves.
    React,   ///< Changes what the host's handlers do.
    Stop,    ///< Closes, aborts or restarts the host.
    Own,     ///< Whatever only this target can do.
    Routing, ///< Hands over a packet of routes, or one that has come another way.
    Count,
};

template <typename... Choices>
void append_move(Bytes& script, Move move, Choices... choices) {
    append(script, move, choices..., end_of_move);
}

/// Seeds that begin with `opening` and go on in many ways: with each shape of recorded frames, and
/// with seeded random moves.
std::vector<Bytes> continuations(const Bytes& opening);

} // namespace taut::fuzz
