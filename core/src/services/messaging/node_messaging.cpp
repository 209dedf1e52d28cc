// The members of `Node` that link topics and requests into a program.

#include "node/node_impl.h"
#include "services/messaging/messaging.h"

namespace taut {

using detail::messaging::Messaging;

PublishResult Node::publish(std::string_view topic, Class cls, ByteSpan payload,
                            const SendOptions& options) {
    return Messaging::of(*impl_).publisher.publish(topic, cls, payload, options);
}

void Node::clear_retained(std::string_view topic) {
    Messaging::of(*impl_).publisher.clear_retained(topic);
}

std::vector<std::string> Node::subscribers(std::string_view topic) {
    return Messaging::of(*impl_).publisher.subscribers(topic);
}

Subscription Node::subscribe(std::string_view pattern, TopicHandler handler) {
    return Messaging::of(*impl_).subscriber.subscribe(pattern, std::move(handler));
}

void Node::on_published(std::function<void(MessageId, const Member&, Outcome)> handler) {
    Messaging::of(*impl_).on_published.set(std::move(handler));
}

void Node::serve(std::string_view name, RequestHandler handler) {
    Messaging::of(*impl_).server.serve(name, std::move(handler));
}

RequestId Node::request(std::string_view member, std::string_view name, ByteSpan payload,
                        Duration timeout, ReplyHandler handler, unsigned channel) {
    return Messaging::of(*impl_).caller.request(member, {.name = name, .payload = payload}, channel,
                                                timeout, std::move(handler));
}

bool Node::cancel(RequestId request) {
    return Messaging::of(*impl_).caller.cancel(request);
}

} // namespace taut
