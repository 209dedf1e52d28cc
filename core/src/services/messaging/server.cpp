#include "services/messaging/server.h"

#include <stdexcept>

namespace taut {

bool Responder::reply(ByteSpan payload) const {
    return duty_ && duty_->answer(wire::CallKind::Reply, payload);
}

bool Responder::fail(std::string_view error) const {
    return duty_ && duty_->answer(wire::CallKind::Failure, wire::as_bytes(error));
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
    const std::shared_ptr<Server> server = server_.lock();
    return std::exchange(open_, false) && server && server->answer(*this, kind, payload);
}

void Duty::on_cancel(std::function<void()> handler) {
    if (open_) {
        on_cancel_ = std::move(handler);
    } else if (const auto server = server_.lock(); server && cancelled_ && handler) {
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

void Server::on_request(wire::Life from, const wire::Call& request) {
    if (open_.contains({from, request.id})) {
        return;
    }
    const auto duty = std::make_shared<Duty>(anchor_, from, request);
    open_.emplace(std::pair(from, request.id), duty.get());
    const auto found = handlers_.find(request.name);
    if (found == handlers_.end()) {
        duty->answer(wire::CallKind::NoService, {});
        return;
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
}

bool Server::answer(Duty& duty, wire::CallKind kind, ByteSpan payload) {
    open_.erase({duty.caller_, duty.id_});
    Outlet* const outlet = post_.open(duty.caller_);
    if (outlet == nullptr) {
        return false;
    }
    const bool fits = payload.empty() || post_.fits(payload);
    const wire::Call answer{
        .kind = fits ? kind : wire::CallKind::Failure,
        .channel = duty.channel_,
        .id = duty.id_,
        .payload = fits ? payload : wire::as_bytes("the answer is too long for max_message")};
    return outlet->offer(outlet->flow(duty.flow_), post_.parcel_of(answer)) && fits;
}

Server::Duties::iterator Server::cancel(Duties::iterator place) {
    Duty& duty = *place->second;
    duty.open_ = false;
    duty.cancelled_ = true;
    if (duty.on_cancel_) {
        post_.news.push_back(std::exchange(duty.on_cancel_, {}));
    }
    return open_.erase(place);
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
