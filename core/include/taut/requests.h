#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "taut/member.h"

namespace taut {

namespace detail::messaging {
class Duty;
}

/// Never zero, and never used twice by one node.
using RequestId = std::uint64_t;

enum class RequestStatus : std::uint8_t {
    Replied,   ///< The handler ran, and this is its reply.
    Failed,    ///< The handler ran, and this is its error.
    NoService, ///< The member serves no such name.
    NotRun,    ///< The handler has not run and never will, or it declined. It is safe to ask again.
    Unknown,   ///< It may have run, or may yet, but not twice.
};

/// How a request ended. Its views last until the handler returns.
struct Reply {
    RequestStatus status = RequestStatus::Unknown;
    ByteSpan payload{};       ///< If `Replied`.
    std::string_view error{}; ///< Otherwise: the handler's own text, or the cause.
};

/// The means to answer one request, now or later. Its copies share the one answer, and when the
/// last is destroyed without one the request fails. It may outlast its node, and belongs to the
/// node's thread.
class Responder {
public:
    Responder() = default;
    explicit Responder(std::shared_ptr<detail::messaging::Duty> duty) : duty_(std::move(duty)) {}

    /// False if that was not queued: there has been an answer, or the caller no longer waits. So is
    /// it if there is no room or it is too long, and the request then fails with that cause.
    bool reply(ByteSpan payload) const;
    bool fail(std::string_view error) const;

    /// For a handler that has not begun the work, and never will. The request ends as `NotRun`.
    bool decline(std::string_view cause) const;

    /// True once the caller is known to have cancelled, timed out or gone.
    bool cancelled() const;

    /// Called when that happens before an answer. It is destroyed when the request ends.
    void on_cancel(std::function<void()> handler) const;

private:
    std::shared_ptr<detail::messaging::Duty> duty_;
};

/// The payload lasts for the call. A `std::exception` from it becomes the request's error.
using RequestHandler = std::function<void(const Member&, ByteSpan payload, Responder)>;
using ReplyHandler = std::function<void(const Reply&)>;

} // namespace taut
