#include "services/messaging/caller.h"

#include <stdexcept>

namespace taut::detail::messaging {
namespace {

constexpr const char* no_such_service = "the member has no such service";

} // namespace

const char* Caller::fault_in(const membership::Entry* callee, const wire::Call& call,
                             unsigned channel, Duration timeout) const {
    if (!post_.engine.running()) {
        return "this node has left";
    }
    if (!is_topic(call.name)) {
        return "that is not the name of a service";
    }
    if (channel >= channel_count) {
        return "there is no such channel";
    }
    if (timeout <= Duration{}) {
        return "the timeout is not positive";
    }
    if (!post_.fits(call.payload)) {
        return "the request is too long for max_message";
    }
    if (callee == nullptr) {
        return "no member has that name";
    }
    return callee->member.live() ? nullptr : "the member is dead or has left";
}

RequestId Caller::request(std::string_view member, const wire::Call& call, unsigned channel,
                          Duration timeout, ReplyHandler handler) {
    if (waiting_.size() + post_.news.size() >= Post::most_news) {
        throw std::length_error("1,048,576 requests wait for their result");
    }
    const RequestId id = ++last_id_;
    const membership::Entry* const callee = post_.table().find(member);
    if (const char* const fault = fault_in(callee, call, channel, timeout)) {
        tell(std::move(handler), RequestStatus::NotRun, fault);
        return id;
    }
    Parcel parcel = post_.parcel_of(
        {call.kind, static_cast<std::uint8_t>(channel), id, call.name, call.payload});
    parcel.receipt = {Receipt::Kind::Request, id};
    parcel.key = id; // So that its Cancel takes its place, wherever it has got to.
    parcel.expires = post_.driver.expiry_of({.ttl = timeout});
    parcel.ttl = timeout;
    const FlowId flow = flow_of_service(call.name);
    Outlet& outlet = *post_.open(callee->member.life);
    if (!outlet.offer(outlet.flow(flow), parcel)) {
        tell(std::move(handler), RequestStatus::NotRun, "the queue for that member is full");
        return id;
    }
    waiting_.emplace(
        id, Waiting{callee->member.life, flow, parcel.channel, parcel.expires, std::move(handler)});
    deadlines_.emplace(parcel.expires, id);
    return id;
}

bool Caller::awaits(wire::Life from, RequestId id) const {
    const auto found = waiting_.find(id);
    return found != waiting_.end() && found->second.member == from;
}

Caller::Waiting Caller::take(RequestId id) {
    Waiting request = std::move(waiting_.extract(id).mapped());
    deadlines_.erase({request.deadline, id});
    return request;
}

void Caller::tell(ReplyHandler handler, RequestStatus status, const char* cause) {
    if (handler) {
        post_.news.emplace_back([handler = std::move(handler), status, cause] {
            handler({.status = status, .error = cause});
        });
    }
}

void Caller::on_answer(wire::Life from, const wire::Call& answer) {
    if (!awaits(from, answer.id)) {
        return;
    }
    Reply reply{.status = RequestStatus::NoService, .error = no_such_service};
    if (answer.kind == wire::CallKind::Reply) {
        reply = {.status = RequestStatus::Replied, .payload = answer.payload};
    } else if (answer.kind == wire::CallKind::Failure) {
        reply = {.status = RequestStatus::Failed, .error = wire::as_text(answer.payload)};
    } else if (answer.kind == wire::CallKind::Declined) {
        reply = {.status = RequestStatus::NotRun, .error = wire::as_text(answer.payload)};
    }
    if (const ReplyHandler handler = take(answer.id).handler) {
        post_.driver.run_call([&] { handler(reply); });
    }
}

void Caller::on_unserved(wire::Life from, RequestId id) {
    if (awaits(from, id)) {
        tell(take(id).handler, RequestStatus::NoService, no_such_service);
    }
}

[[gnu::noinline]] void Caller::on_dropped(RequestId id) {
    if (waiting_.contains(id)) {
        tell(take(id).handler, RequestStatus::NotRun, "the request was not delivered");
    }
}

void Caller::forget(wire::Life member) {
    for (auto next = waiting_.begin(); next != waiting_.end();) {
        const auto& [id, request] = *next++;
        if (request.member == member) {
            tell(take(id).handler, RequestStatus::Unknown, "the connection ended before an answer");
        }
    }
}

bool Caller::give_up(RequestId id, const char* cause) {
    if (!waiting_.contains(id)) {
        return false;
    }
    Waiting request = take(id);
    Outlet& outlet = *post_.find(request.member);
    const bool withdrawn = outlet.withdraw(request.flow, id);
    if (!withdrawn) {
        Parcel cancel = post_.parcel_of({wire::CallKind::Cancel, request.channel, id});
        cancel.key = id;
        // Not behind the requests that wait, and apart from them.
        outlet.offer(outlet.flow(flow_of_service({})), cancel);
    }
    tell(std::move(request.handler), withdrawn ? RequestStatus::NotRun : RequestStatus::Unknown,
         cause);
    return true;
}

bool Caller::cancel(RequestId id) {
    return give_up(id, "the request was cancelled");
}

void Caller::on_timeout(Time now) {
    while (deadline() <= now) {
        overdue_.push_back(deadlines_.extract(deadlines_.begin()).value().second);
    }
}

void Caller::end_overdue() {
    for (const RequestId id : std::exchange(overdue_, {})) {
        give_up(id, "the request timed out");
    }
}

} // namespace taut::detail::messaging
