#include "host.h"

#include <csignal>

#include "clock.h"

namespace taut::python {
namespace {

/// With this much waiting for Python the node pauses, and its senders wait.
constexpr std::size_t most_backlog = std::size_t{64} << 20;

std::string text_of(ByteSpan bytes) {
    const auto* const first = reinterpret_cast<const char*>(bytes.data());
    return {first, first + bytes.size()};
}

} // namespace

Host::Host(const bindings::Options& options)
    : socket_(std::in_place, options), transport_(&socket_->transport()),
      node_(bindings::open_node(*socket_, options)) {
    node_->on_member([this](const Member& /*member*/) { ring(); });
    node_->on_join([this](JoinResult result) {
        join_result_ = result;
        ring();
    });
    node_->on_writable([this](const Member& /*member*/) {
        news_.writable = true;
        ring();
    });
    loop_.add(*this);
    thread_ = std::thread([this] { run(); });
}

void Host::run() {
    sigset_t all; // They must interrupt Python's own thread.
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::optional<std::string> failure;
    try {
        loop_.run();
    } catch (const std::exception& error) {
        failure = error.what();
    }
    const std::scoped_lock lock(mutex_);
    failure_ = failure.value_or(failure_);
    node_.reset();
    socket_.reset();
    ring();
}

void Host::stop() {
    if (thread_.joinable()) {
        loop_.stop();
        thread_.join();
    }
}

void Host::step() {
    const std::scoped_lock lock(mutex_);
    regulate();
    node_->step();
    if (std::exchange(state_, node_->state()) != node_->state()) {
        ring();
    }
}

std::optional<Time> Host::next_deadline() const {
    const std::scoped_lock lock(mutex_);
    woken_ = false;
    return paused_ && backlog_ < most_backlog / 2 ? transport_->now() : node_->next_deadline();
}

/// The loop asks for the deadline after each task.
void Host::wake() {
    if (!std::exchange(woken_, true)) {
        loop_.post([] {});
    }
}

void Host::ring() {
    if (!std::exchange(rung_, true)) {
        doorbell_.ring();
    }
}

void Host::regulate() {
    if (backlog_ > most_backlog && !paused_.exchange(true)) {
        node_->pause();
    } else if (backlog_ < most_backlog / 2 && paused_.exchange(false)) {
        node_->resume();
    }
}

Host::News Host::take_news() {
    const std::scoped_lock lock(mutex_);
    doorbell_.clear();
    rung_ = false;
    return std::exchange(news_, {});
}

std::optional<JoinResult> Host::join_result() {
    return with_node([this](Node& /*node*/) { return join_result_; });
}

Received Host::received(const Member& from, std::string_view topic, const Message& message) const {
    return {from.name,   std::string(topic), text_of(message.payload),
            message.cls, message.channel,    node_->expiry_in_hand()};
}

void Host::put(Id id, Inbox& inbox, Received message) {
    if (inbox.put(std::move(message))) {
        news_.inboxes.insert(id);
        ring();
    }
    regulate();
}

std::pair<Host::Id, std::shared_ptr<Inbox>>
Host::open_inbox(const std::optional<std::string>& pattern, bool latest) {
    return with_node([&](Node& node) {
        const Id id = ++last_id_;
        const auto inbox = std::make_shared<Inbox>(backlog_, latest);
        const auto handler = [this, id, &into = *inbox](const Member& from, std::string_view topic,
                                                        const Message& message) {
            put(id, into, received(from, topic, message));
        };
        if (pattern) {
            inboxes_.emplace(id, Open{inbox, node.subscribe(*pattern, handler)});
        } else if (direct_ != 0) {
            throw std::logic_error("messages() is open already");
        } else {
            direct_ = id;
            inboxes_.emplace(id, Open{inbox, {}});
            node.on_message([handler](const Member& from, const Message& message) {
                handler(from, {}, message);
            });
        }
        return std::pair(id, inbox);
    });
}

void Host::close_inbox(Id id) {
    const std::scoped_lock lock(mutex_);
    if (id == direct_ && node_) {
        direct_ = 0;
        node_->on_message({});
    }
    if (const auto open = inboxes_.extract(id)) {
        open.mapped().inbox->clear();
    }
    if (node_) {
        wake();
    }
}

std::optional<Received> Host::take(Inbox& inbox) {
    std::optional<Received> message = inbox.take(detail::monotonic_now());
    if (paused_ && backlog_ < most_backlog / 2) {
        const std::scoped_lock lock(mutex_);
        wake();
    }
    return message;
}

RequestId Host::request(std::string_view member, std::string_view name, ByteSpan payload,
                        Duration timeout, unsigned channel) {
    return with_node([&](Node& node) {
        const auto id = std::make_shared<RequestId>();
        const auto handler = [this, id](const Reply& reply) {
            news_.results.push_back(
                {*id, reply.status, text_of(reply.payload).append(reply.error)});
            ring();
        };
        return *id = node.request(member, name, payload, timeout, handler, channel);
    });
}

void Host::serve(const std::string& name, bool serves) {
    const auto handler = [this, name](const Member& from, ByteSpan payload, Responder responder) {
        requests_.emplace_back(received(from, name, {.payload = payload}), std::move(responder));
        backlog_ += requests_.back().first.charge();
        regulate();
        ring();
    };
    with_node([&](Node& node) { node.serve(name, serves ? handler : RequestHandler()); });
}

std::optional<std::pair<Host::Id, Received>> Host::take_request() {
    const std::scoped_lock lock(mutex_);
    while (node_ && !requests_.empty()) {
        wake();
        auto [request, responder] = std::move(requests_.front());
        requests_.pop_front();
        backlog_ -= request.charge();
        if (responder.cancelled() || (request.expires && transport_->now() > *request.expires)) {
            responder.fail("the request waited for Python until its timeout, and was not run");
            continue;
        }
        const Id id = ++last_id_;
        responder.on_cancel([this, id] {
            news_.cancelled.push_back(id);
            ring();
        });
        responders_.emplace(id, std::move(responder));
        return std::pair(id, std::move(request));
    }
    return std::nullopt;
}

void Host::answer(Id request, bool failed, std::string_view text) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = responders_.extract(request); found && node_) {
        failed ? found.mapped().fail(text) : found.mapped().reply(std::as_bytes(std::span(text)));
        wake();
    }
}

} // namespace taut::python
