#pragma once

#include <chrono>
#include <optional>

#include "ancillary.h"
#include "taut/endpoint.h"
#include "taut/types.h"

namespace taut::detail {

/// What the kernel is told, or tells, beside a datagram's bytes: see cmsg(3).
struct Control {
    /// The address to send from, or that was reached. Its port means nothing.
    std::optional<Endpoint> local;

    /// The bytes are several datagrams of this size, of which the last may be shorter.
    std::optional<std::size_t> segment_size;

    /// When a received datagram reached the machine. The kernel has only the wall clock for it.
    std::optional<std::chrono::sys_time<Duration>> arrived;
};

using ControlBuffer = ancillary::Buffer;

/// Encodes `control` into `buffer` and points `header` to it.
void write_control(const Control& control, ControlBuffer& buffer, msghdr& header);

Control read_control(msghdr& header);

} // namespace taut::detail
