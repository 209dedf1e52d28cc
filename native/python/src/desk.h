#pragma once

#include "inbox.h"
#include "taut/requests.h"

namespace taut::python {

/// Requests that wait for Python, or that it is at work on. It knows which have begun, so that no
/// caller is told that a handler ran when it did not. Not thread-safe.
class Desk {
public:
    using Id = std::uint64_t;

    /// Empty if it has declined the request. The `topic` is the name of the service.
    std::optional<Id> accept(Received request, const Responder& responder);

    /// The request, unless it is too late to run it.
    std::optional<Received> begin(Id id, Time now);

    enum class Answer : std::uint8_t { Reply, Fail, Decline };

    /// One that has not begun is declined, whatever `answer` is. A second answer does nothing.
    void answer(Id id, Answer answer, std::string_view text);

    /// Declines all that have not begun, and all that come later.
    void close();

private:
    struct Entry {
        std::optional<Received> waiting;
        Responder responder;
        std::size_t charge = 0;
    };

    std::map<Id, Entry> entries_;
    std::size_t charged_ = 0;
    Id last_id_ = 0;
    bool closed_ = false;
};

} // namespace taut::python
