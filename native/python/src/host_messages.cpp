// Messages and requests, between Python and the node's thread.

#include "clock.h"
#include "host.h"

namespace taut::python {
namespace {

/// With this much waiting for Python the node pauses, and its senders wait.
constexpr std::size_t most_backlog = std::size_t{64} << 20;

std::string text_of(ByteSpan bytes) {
    const auto* const first = reinterpret_cast<const char*>(bytes.data());
    return {first, first + bytes.size()};
}

} // namespace

PublishResult Host::publish(std::string_view topic, Class cls, ByteSpan payload,
                            const SendOptions& options) {
    return with_node([&](Node& node) {
        PublishResult result = node.publish(topic, cls, payload, options);
        if (result.accepted > 0 && cls != Class::Unreliable) {
            ledger_.expect(result.id, result.accepted);
        }
        for (const Refused& refused : result.refused) {
            if (refused.status == SendStatus::WouldBlock) {
                blocked_.insert(refused.member);
            }
        }
        return result;
    });
}

SendStatus Host::send(std::string_view member, Class cls, ByteSpan payload,
                      const SendOptions& options) {
    return with_node([&](Node& node) {
        const SendResult result = node.send(member, cls, payload, options);
        if (result && cls != Class::Unreliable) {
            ledger_.expect(result.id, 1);
        } else if (result.status == SendStatus::WouldBlock) {
            blocked_.emplace(member);
        }
        return result.status;
    });
}

bool Host::is_blocked(const std::optional<std::string>& member) {
    return with_node(
        [&](Node& /*node*/) { return member ? blocked_.contains(*member) : !blocked_.empty(); });
}

MessageId Host::mark() {
    return with_node([this](Node& /*node*/) { return ledger_.mark(); });
}

std::optional<std::uint64_t> Host::settle(MessageId mark) {
    return with_node([&](Node& /*node*/) {
        return ledger_.is_settled(mark) ? std::optional(ledger_.take_undelivered()) : std::nullopt;
    });
}

bool Host::may_resume() const {
    return paused_ && backlog_ < most_backlog / 2;
}

void Host::regulate() {
    if (backlog_ > most_backlog && !paused_.exchange(true)) {
        node_->pause();
        if (!std::exchange(has_paused_, true)) {
            warn("64 MiB of messages are unread, so no message, request or reply is taken until "
                 "half are: read or close every subscription, or use latest=True");
        }
    } else if (may_resume()) {
        paused_ = false;
        node_->resume();
    }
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
        const Id id = ++last_inbox_;
        const auto inbox = std::make_shared<Inbox>(backlog_, latest);
        const auto handler = [this, id, &into = *inbox](const Member& from, std::string_view topic,
                                                        const Message& message) {
            put(id, into, received(from, topic, message));
        };
        if (pattern) {
            inboxes_.emplace(id, Open{inbox, node.subscribe(*pattern, handler)});
        } else if (direct_ != 0) {
            throw std::runtime_error("messages() is open already");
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
    if (abandoned_) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    if (id == direct_ && node_) {
        direct_ = 0;
        node_->on_message({});
    }
    if (const auto open = inboxes_.extract(id)) {
        open.mapped().inbox->clear();
    }
    wake();
}

std::optional<Received> Host::take(Inbox& inbox) {
    refuse_if_abandoned();
    std::optional<Received> message = inbox.take(detail::monotonic_now());
    if (may_resume()) {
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
    const auto handler = [this, name](const Member& from, ByteSpan payload,
                                      const Responder& responder) {
        const Message request{.cls = Class::ReliableUnordered, .payload = payload};
        if (const auto id = desk_.accept(received(from, name, request), responder)) {
            responder.on_cancel([this, id] {
                news_.cancelled.push_back(*id);
                ring();
            });
            news_.requests.push_back(*id);
            ring();
        }
    };
    with_node([&](Node& node) { node.serve(name, serves ? handler : RequestHandler()); });
}

std::optional<Received> Host::begin(Desk::Id request) {
    const std::unique_lock lock = take_lock();
    std::optional<Received> begun = desk_.begin(request, detail::monotonic_now());
    if (!begun) {
        wake();
    }
    return begun;
}

void Host::answer(Desk::Id request, Desk::Answer answer, std::string_view text) {
    const std::unique_lock lock = take_lock();
    desk_.answer(request, answer, text);
    wake();
}

void Host::close_desk() {
    const std::unique_lock lock = take_lock();
    desk_.close();
    wake();
}

} // namespace taut::python
