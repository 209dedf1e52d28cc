#pragma once

#include "services/messaging/post.h"

namespace taut::detail::messaging {

class Server;

/// One request that has been given to its handler. The copies of a `Responder` own it.
class Duty {
public:
    Duty(std::weak_ptr<Server> server, wire::Life caller, const wire::Call& request, FlowId flow)
        : server_(std::move(server)), caller_(caller), id_(request.id), flow_(flow),
          channel_(request.channel) {}
    Duty(const Duty&) = delete;
    Duty& operator=(const Duty&) = delete;
    ~Duty();

    bool answer(wire::CallKind kind, ByteSpan payload);
    bool cancelled() const { return cancelled_ || server_.expired(); }
    void on_cancel(std::function<void()> handler);

private:
    friend class Server;

    std::weak_ptr<Server> server_;
    wire::Life caller_;
    RequestId id_;
    FlowId flow_;
    std::uint8_t channel_;
    Time deadline_ = never; ///< Set once it has outlasted its handler.
    bool open_ = true;
    bool cancelled_ = false;
    std::function<void()> on_cancel_;
};

/// The answering half of requests.
class Server {
public:
    explicit Server(Post& post);

    void serve(std::string_view name, RequestHandler handler);

    /// False while so many answers wait for that caller that one more might not fit.
    bool has_room_for(wire::Life caller, const wire::Call& request) const;

    /// It calls the handler.
    void on_request(wire::Life from, const wire::Call& request);
    void on_cancel(wire::Life from, RequestId id);

    /// It waits for no answer any more.
    void forget(wire::Life caller);

    /// A caller's Cancel may never come, so an open request also ends with its timeout.
    Time deadline() const { return deadlines_.empty() ? never : deadlines_.begin()->first; }
    void on_timeout(Time now);

    /// Answers nothing from now on, so that destroying handlers sends nothing.
    void shut();

private:
    friend class Duty;
    using DutyKey = std::pair<wire::Life, RequestId>;
    using Duties = std::map<DutyKey, Duty*>;

    FlowId flow_for(const wire::Call& request) const;
    bool answer(Duty& duty, wire::CallKind kind, ByteSpan payload);
    Duties::iterator close(Duties::iterator place);
    Duties::iterator cancel(Duties::iterator place);

    Post& post_;
    std::map<std::string, std::shared_ptr<RequestHandler>, std::less<>> handlers_;
    Duties open_;
    std::set<std::pair<Time, DutyKey>> deadlines_;
    std::shared_ptr<Server> anchor_; ///< What duties point to.
};

} // namespace taut::detail::messaging
