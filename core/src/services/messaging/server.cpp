#include "services/messaging/server.h"

#include <stdexcept>

namespace taut {

bool Responder::reply(ByteSpan payload) const {
    return duty_ && duty_->answer(wire::CallKind::Reply, payload);
}

bool Responder::fail(std::string_view error) const {
    return duty_ && duty_->answer(wire::CallKind::Failure, wire::as_bytes(error));
}

bool Responder::decline(std::string_view cause) const {
    return duty_ && duty_->answer(wire::CallKind::Declined, wire::as_bytes(cause));
}

bool Responder::cancelled() const {
    return !duty_ || duty_->cancelled();
}

void Responder::on_cancel(std::function<void()> handler) const {
    if (duty_) {
        duty_->on_cancel(std::move(handler));
    }
}

} // namespace taut

namespace taut::detail::messaging {

Duty::~Duty() {
    answer(wire::CallKind::Failure, wire::as_bytes("the handler gave no answer"));
}

bool Duty::answer(wire::CallKind kind, ByteSpan payload) {
    // It may own this duty, so it goes last.
    const std::function<void()> needless = std::exchange(on_cancel_, {});
    const std::shared_ptr<Server> server = server_.lock();
    return std::exchange(open_, false) && server && server->answer(*this, kind, payload);
}

void Duty::on_cancel(std::function<void()> handler) {
    const std::shared_ptr<Server> server = server_.lock();
    if (server && open_) {
        std::swap(on_cancel_, handler);
    } else if (server && cancelled_ && handler) {
        server->post_.news.push_back(std::move(handler));
    }
}

Server::Server(Post& post) : post_(post), anchor_(this, [](Server* /*not_owned*/) {}) {}

void Server::serve(std::string_view name, RequestHandler handler) {
    if (!is_topic(name)) {
        throw std::invalid_argument("the name of a service must be 1 to 255 bytes, in segments "
                                    "between '/' that are not empty and hold no '*'");
    }
    // The old handler goes last, since what it owns may call back.
    const auto old = handlers_.extract(std::string(name));
    if (handler) {
        handlers_.emplace(name, std::make_shared<RequestHandler>(std::move(handler)));
    }
}

/// Names that are not served share one queue, since a queue for each would cost more than it
/// counts.
FlowId Server::flow_for(const wire::Call& request) const {
    return flow_of_answers(handlers_.contains(request.name) ? request.name : "");
}

bool Server::has_room_for(wire::Life caller, const wire::Call& request) const {
    const Outlet* const outlet = post_.find(caller);
    return outlet == nullptr || outlet->has_room_for_call(flow_for(request));
}

void Server::on_request(wire::Life from, const wire::Call& request) {
    if (open_.contains({from, request.id})) {
        return;
    }
    const auto duty = std::make_shared<Duty>(anchor_, from, request, flow_for(request));
    open_.emplace(std::pair(from, request.id), duty.get());
    const auto found = handlers_.find(request.name);
    if (found == handlers_.end()) {
        duty->answer(wire::CallKind::NoService, {});
        return;
    }
    if (Outlet* const outlet = post_.open(from)) {
        outlet->hold_open(); // The handler may call `leave` before it answers.
    }
    const std::shared_ptr<RequestHandler> handler = found->second; // It may replace itself.
    post_.driver.run_call([&] {
        try {
            (*handler)(post_.member(from), request.payload, Responder(duty));
        } catch (const std::exception& error) {
            if (!duty->open_) {
                throw; // No caller would hear of it.
            }
            duty->answer(wire::CallKind::Failure, wire::as_bytes(error.what()));
        }
    });
    if (duty->open_ && post_.driver.expiry_in_hand() != never) {
        duty->deadline_ = post_.driver.expiry_in_hand();
        deadlines_.emplace(duty->deadline_, DutyKey(from, request.id));
    }
}

bool Server::answer(Duty& duty, wire::CallKind kind, ByteSpan payload) {
    close(open_.find({duty.caller_, duty.id_}));
    Outlet* const outlet = post_.open(duty.caller_);
    if (outlet == nullptr || outlet->is_closing()) {
        return false;
    }
    wire::Call answer{.kind = kind, .channel = duty.channel_, .id = duty.id_, .payload = payload};
    const bool is_too_long = !payload.empty() && !post_.fits(payload);
    const bool fits = !is_too_long && outlet->has_reserve_for_calls();
    if (!fits) {
        answer.kind = kind == wire::CallKind::Reply ? wire::CallKind::Failure : kind;
        answer.payload = wire::as_bytes(is_too_long ? "the answer is too long for max_message"
                                                    : "there was no room for the answer");
    }
    // These are few, since no request is taken while there is no room.
    Parcel parcel = post_.parcel_of(answer);
    outlet->push(outlet->flow(duty.flow_), parcel);
    return fits;
}

Server::Duties::iterator Server::close(Duties::iterator place) {
    deadlines_.erase({place->second->deadline_, place->first});
    return open_.erase(place);
}

Server::Duties::iterator Server::cancel(Duties::iterator place) {
    Duty& duty = *place->second;
    duty.open_ = false;
    duty.cancelled_ = true;
    if (duty.on_cancel_) {
        post_.news.push_back(std::exchange(duty.on_cancel_, {}));
    }
    return close(place);
}

void Server::on_timeout(Time now) {
    while (deadline() <= now) {
        cancel(open_.find(deadlines_.begin()->second));
    }
}

void Server::shut() {
    anchor_.reset();
    // A handler for `on_cancel` may own its duty, and neither would ever be destroyed.
    std::vector<std::function<void()>> handlers;
    for (const auto& [key, duty] : std::exchange(open_, {})) {
        handlers.push_back(std::exchange(duty->on_cancel_, {}));
    }
}

void Server::on_cancel(wire::Life from, RequestId id) {
    if (const auto found = open_.find({from, id}); found != open_.end()) {
        cancel(found);
    }
}

void Server::forget(wire::Life caller) {
    for (auto next = open_.lower_bound({caller, 0});
         next != open_.end() && next->first.first == caller;) {
        next = cancel(next);
    }
}

} // namespace taut::detail::messaging
