#pragma once

#include "services/messaging/post.h"

namespace taut::detail::messaging {

/// The asking half of requests. A request is one class 1 message whose `ttl` is its timeout, and is
/// never sent anew: so it runs at most once, and `Dropped` proves that it has not.
class Caller {
public:
    explicit Caller(Post& post) : post_(post) {}

    RequestId request(std::string_view member, const wire::Call& call, unsigned channel,
                      Duration timeout, ReplyHandler handler);
    bool cancel(RequestId id);

    /// A Reply, Failure, NoService or Declined. It calls the handler.
    void on_answer(wire::Life from, const wire::Call& answer);
    void on_unserved(wire::Life from, RequestId id);
    void on_dropped(RequestId id);

    /// No answer will come from it.
    void forget(wire::Life member);

    Time deadline() const { return deadlines_.empty() ? never : deadlines_.begin()->first; }
    void on_timeout(Time now);

    /// Ends those that have timed out. It comes after the outcomes of the same moment.
    bool has_overdue() const { return !overdue_.empty(); }
    void end_overdue();

private:
    struct Waiting {
        wire::Life member = 0;
        FlowId flow = 0;
        std::uint8_t channel = 0;
        Time deadline{};
        ReplyHandler handler;
    };

    const char* fault_in(const membership::Entry* callee, const wire::Call& call, unsigned channel,
                         Duration timeout) const;
    bool awaits(wire::Life from, RequestId id) const;
    Waiting take(RequestId id);
    void tell(ReplyHandler handler, RequestStatus status, const char* cause);
    bool give_up(RequestId id, const char* cause);

    Post& post_;
    std::map<RequestId, Waiting> waiting_;
    std::set<std::pair<Time, RequestId>> deadlines_;
    std::vector<RequestId> overdue_;
    RequestId last_id_ = 0;
};

} // namespace taut::detail::messaging
