#include "handles.h"

using namespace taut;
using namespace taut::c;

namespace {

void show(const Member& member, taut_member_fn handler, void* user) {
    const std::string address = member.endpoint.to_string();
    const taut_member plain{member.name.c_str(),
                            address.c_str(),
                            member.metadata.c_str(),
                            member.metadata.size(),
                            static_cast<taut_member_state>(member.state),
                            member.life};
    handler(user, &plain);
}

} // namespace

taut_status taut_node_open(const taut_options* options, taut_node** node) {
    return attempt([&] {
        *required(node, "node") = nullptr;
        *node = new taut_node(*required(options, "options"));
    });
}

void taut_node_free(taut_node* node) {
    delete node;
}

int taut_node_fd(const taut_node* node) {
    return node != nullptr ? node->actor.transport().fd() : -1;
}

int taut_node_timeout_ms(const taut_node* node) {
    return node != nullptr ? node->timeout_ms() : -1;
}

int64_t taut_node_timeout_ns(const taut_node* node) {
    return node != nullptr ? node->timeout_ns() : -1;
}

const char* taut_node_address(const taut_node* node) {
    return node != nullptr ? node->address.c_str() : "";
}

taut_status taut_node_step(taut_node* node) {
    return attempt([&] { actor_of(node).step(); });
}

taut_status taut_node_run_once(taut_node* node, int64_t max_wait_ns) {
    return attempt([&] { required(node, "node")->run_once(max_wait_ns); });
}

taut_status taut_node_set_paused(taut_node* node, bool paused) {
    return attempt([&] { required(node, "node")->set_paused(paused); });
}

taut_status taut_node_set_keys(taut_node* node, const char* key_text) {
    return attempt([&] { required(node, "node")->set_keys(key_text); });
}

taut_status taut_node_send(taut_node* node, const char* member, taut_class cls, const void* data,
                           size_t size, const taut_send_options* options, uint64_t* id) {
    return attempt([&] {
        return report(actor_of(node).send(required(member, "member"), class_of(cls),
                                          bytes_at(data, size), options_of(options)),
                      id);
    });
}

taut_status taut_node_on_message(taut_node* node, taut_message_fn handler, void* user) {
    const auto adapter = [=](const Member& from, const Message& message) {
        const taut_message plain = message_of(message, from.name.c_str(), nullptr);
        handler(user, &plain);
    };
    return attempt([&] { actor_of(node).on_message(unless_null(handler, adapter)); });
}

taut_status taut_node_on_outcome(taut_node* node, taut_outcome_fn handler, void* user) {
    const auto adapter = [=](MessageId id, Outcome outcome) {
        handler(user, id, static_cast<taut_outcome>(outcome));
    };
    return attempt([&] { actor_of(node).on_outcome(unless_null(handler, adapter)); });
}

taut_status taut_node_on_writable(taut_node* node, taut_writable_fn handler, void* user) {
    const auto adapter = [=](const Member& member) { handler(user, member.name.c_str()); };
    return attempt([&] { actor_of(node).on_writable(unless_null(handler, adapter)); });
}

taut_status taut_node_on_peer(taut_node* node, taut_peer_fn handler, void* user) {
    const auto adapter = [=](const Member& member, PeerEvent event) {
        handler(user, member.name.c_str(), static_cast<taut_peer_event>(event));
    };
    return attempt([&] { actor_of(node).on_peer(unless_null(handler, adapter)); });
}

taut_status taut_node_on_member(taut_node* node, taut_member_fn handler, void* user) {
    const auto adapter = [=](const Member& member) { show(member, handler, user); };
    return attempt([&] { actor_of(node).on_member(unless_null(handler, adapter)); });
}

taut_status taut_node_on_join(taut_node* node, taut_join_fn handler, void* user) {
    const auto adapter = [=](JoinResult result) { handler(user, result == JoinResult::Joined); };
    return attempt([&] { actor_of(node).on_join(unless_null(handler, adapter)); });
}

taut_status taut_node_members(const taut_node* node, taut_member_fn visit, void* user) {
    return attempt([&] {
        for (const Member& member : required(node, "node")->actor.members()) {
            show(member, required(visit, "visit"), user);
        }
    });
}

taut_status taut_node_stats(const taut_node* node, const char* member, taut_stats* stats) {
    return attempt([&] {
        const std::optional<Stats> found =
            required(node, "node")->actor.stats(required(member, "member"));
        *required(stats, "stats") = stats_of(found.value_or(Stats{}));
        return status_of(found ? SendStatus::Ok : SendStatus::UnknownMember);
    });
}

taut_status taut_node_metrics(const taut_node* node, taut_text_fn take, void* user) {
    return attempt([&] {
        required(take, "take")(user, prometheus_text(required(node, "node")->actor).c_str());
    });
}

taut_status taut_node_record(taut_node* node, size_t max_bytes) {
    return attempt([&] {
        Node& recorded = actor_of(node);
        RecorderConfig config{.started = std::chrono::system_clock::now()};
        config.max_bytes = max_bytes != 0 ? max_bytes : config.max_bytes;
        node->recorder.emplace(recorded, config);
    });
}

taut_status taut_node_recording(const taut_node* node, taut_text_fn take, void* user) {
    return attempt([&] {
        if (!required(node, "node")->recorder) {
            throw std::invalid_argument("the node is not recording: call taut_node_record first");
        }
        required(take, "take")(user, node->recorder->text().c_str());
    });
}

taut_status taut_node_warnings(taut_node* node, taut_text_fn take, void* user) {
    return attempt([&] { required(node, "node")->give_warnings(take, user); });
}

taut_status taut_node_add_bulletins(taut_node* node, const char* text) {
    return attempt([&] { required(node, "node")->add_bulletins(text); });
}

taut_status taut_node_set_metadata(taut_node* node, const void* data, size_t size) {
    return attempt([&] {
        const ByteSpan bytes = bytes_at(data, size);
        const auto* const first = reinterpret_cast<const char*>(bytes.data());
        actor_of(node).set_metadata({first, first + bytes.size()});
    });
}

taut_status taut_node_leave(taut_node* node) {
    return attempt([&] { actor_of(node).leave(); });
}

taut_node_state taut_node_get_state(const taut_node* node) {
    return node != nullptr ? static_cast<taut_node_state>(node->actor.state()) : TAUT_NODE_LEFT;
}
