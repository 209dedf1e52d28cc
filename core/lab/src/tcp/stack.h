#pragma once

#include <deque>

#include "engine/host.h"

namespace taut::lab::tcp {

/// Which messages one direction of a connection carries. All have the same size.
struct Contents {
    std::uint64_t first = 0; ///< The position in the stream, counted in messages, of `tags[0]`.
    std::deque<Tag> tags;
};

/// The model's segments carry filler, so the two ends of a flow share what the bytes would say.
struct Streams {
    std::uint16_t client_port = 0; ///< Of the latest connection.
    std::shared_ptr<Contents> requests;
    std::shared_ptr<Contents> replies;
    bool established = false; ///< If so, a late copy of its SYN cannot open it again.
};

/// The flow's sender connects on its first message, and again after a reset.
std::unique_ptr<Stack> make_stack(Host& host, const Host& peer, const TcpConfig& config,
                                  std::shared_ptr<Streams> streams);

} // namespace taut::lab::tcp
