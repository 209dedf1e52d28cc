#include "handles.h"

using namespace taut;
using namespace taut::c;

struct taut_subscription {
    Subscription held;
};

taut_status taut_node_publish(taut_node* node, const char* topic, taut_class cls, const void* data,
                              size_t size, const taut_send_options* options,
                              taut_published* result) {
    return attempt([&] {
        if (result != nullptr) {
            *result = {};
        }
        const PublishResult published = actor_of(node).publish(
            required(topic, "topic"), class_of(cls), bytes_at(data, size), options_of(options));
        if (result != nullptr) {
            *result = {published.id, published.accepted, published.refused.size()};
        }
        if (published.refused.empty()) {
            return status_of(published.status);
        }
        std::string message;
        for (const Refused& refused : published.refused) {
            message.append(message.empty() ? "" : "; ").append(refused.member).append(": ");
            message.append(explain(refused.status));
        }
        return fail(status_of(published.refused.front().status), message);
    });
}

taut_status taut_node_on_published(taut_node* node, taut_published_fn handler, void* user) {
    const auto adapter = [=](MessageId id, const Member& member, Outcome outcome) {
        handler(user, id, member.name.c_str(), static_cast<taut_outcome>(outcome));
    };
    return attempt([&] { actor_of(node).on_published(unless_null(handler, adapter)); });
}

taut_status taut_node_clear_retained(taut_node* node, const char* topic) {
    return attempt([&] { actor_of(node).clear_retained(required(topic, "topic")); });
}

taut_status taut_node_count_subscribers(taut_node* node, const char* topic, size_t* count) {
    return attempt([&] {
        *required(count, "count") = actor_of(node).subscribers(required(topic, "topic")).size();
    });
}

taut_status taut_node_subscribe(taut_node* node, const char* pattern, taut_message_fn handler,
                                void* user, taut_subscription** subscription) {
    const auto adapter = [=](const Member& from, std::string_view topic, const Message& message) {
        std::array<char, max_topic_size + 1> name;
        name[topic.copy(name.data(), max_topic_size)] = '\0';
        const taut_message plain = message_of(message, from.name.c_str(), name.data());
        handler(user, &plain);
    };
    return attempt([&] {
        *required(subscription, "subscription") = nullptr;
        *subscription = new taut_subscription{
            actor_of(node).subscribe(required(pattern, "pattern"), unless_null(handler, adapter))};
    });
}

void taut_subscription_free(taut_subscription* subscription) {
    delete subscription;
}
