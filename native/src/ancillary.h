#pragma once

#include <sys/socket.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <optional>

/// What the kernel is told, or tells, beside a datagram's bytes: see cmsg(3).
namespace taut::detail::ancillary {

/// Has room to spare, for timestamps and the like that a user may turn on through `fd()`.
struct alignas(cmsghdr) alignas(std::size_t) Buffer {
    std::array<std::byte, 256> bytes;
};

template <typename Value>
void append(msghdr& header, int level, int type, const Value& value) {
    void* const end = static_cast<std::byte*>(header.msg_control) + header.msg_controllen;
    std::memset(end, 0, CMSG_SPACE(sizeof value));
    auto* const message = static_cast<cmsghdr*>(end);
    message->cmsg_len = CMSG_LEN(sizeof value);
    message->cmsg_level = level;
    message->cmsg_type = type;
    std::memcpy(CMSG_DATA(message), &value, sizeof value);
    header.msg_controllen += CMSG_SPACE(sizeof value);
}

template <typename Value>
std::optional<Value> read(cmsghdr& message, int level, int type) {
    if (message.cmsg_level != level || message.cmsg_type != type ||
        message.cmsg_len < CMSG_LEN(sizeof(Value))) {
        return std::nullopt;
    }
    Value value{};
    std::memcpy(&value, CMSG_DATA(&message), sizeof value);
    return value;
}

} // namespace taut::detail::ancillary
