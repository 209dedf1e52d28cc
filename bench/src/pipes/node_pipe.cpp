#include "pipes/pipe.h"
#include "taut/node.h"

namespace taut::bench {
namespace {

class NodePipe : public Pipe {
public:
    NodePipe(std::unique_ptr<UdpTransport> socket, NodeConfig config, const MeshRole& role)
        : socket_(std::move(socket)), node_(*socket_, std::move(config)), peer_(role.peer) {
        node_.on_message([this](const Member& /*from*/, const Message& message) {
            on_message(message.payload);
        });
        node_.on_member([on_suspicion = role.on_suspicion](const Member& member) {
            if (member.change == MemberChange::Suspected) {
                on_suspicion();
            }
        });
        node_.join(role.introducers);
    }

    bool establish() override {
        node_.step();
        return node_.member(peer_).has_value();
    }

    bool send(ByteSpan message) override { return send_as(Class::ReliableOrdered, message, {}); }
    bool send_as(Class cls, ByteSpan message, const SendOptions& options) override {
        return node_.send(peer_, cls, message, options);
    }
    void step() override { node_.step(); }
    void flush() override { node_.flush(); }
    std::optional<Time> next_deadline() const override { return node_.next_deadline(); }
    int fd() const override { return socket_->fd(); }

protected:
    std::unique_ptr<UdpTransport> socket_;
    Node node_;
    std::string peer_;
};

/// Each end subscribes to a topic with its own name.
class TopicPipe final : public NodePipe {
public:
    using NodePipe::NodePipe;

    bool establish() override {
        return NodePipe::establish() && !node_.subscribers(topic_).empty();
    }
    bool send(ByteSpan message) override {
        return node_.publish(topic_, Class::ReliableOrdered, message).accepted > 0;
    }

private:
    std::string topic_ = "robot/" + peer_ + "/pose";
    Subscription subscription_ =
        node_.subscribe("robot/" + node_.self().name + "/*",
                        [this](const Member& /*from*/, std::string_view /*topic*/,
                               const Message& message) { on_message(message.payload); });
};

/// A request with no reply is never handed over, and so counts as missing.
class AskingPipe final : public NodePipe {
public:
    using NodePipe::NodePipe;

    bool send(ByteSpan message) override {
        node_.request(peer_, "echo", message, std::chrono::seconds(10), [this](const Reply& reply) {
            if (reply.status == RequestStatus::Replied) {
                on_message(reply.payload);
            }
        });
        return true;
    }
};

/// What it sends is the reply to the last request.
class AnsweringPipe final : public NodePipe {
public:
    AnsweringPipe(std::unique_ptr<UdpTransport> socket, NodeConfig config, const MeshRole& role)
        : NodePipe(std::move(socket), std::move(config), role) {
        node_.serve("echo", [this](const Member& /*from*/, ByteSpan payload, Responder responder) {
            responder_ = std::move(responder);
            on_message(payload);
        });
    }

    bool send(ByteSpan message) override { return responder_.reply(message); }

private:
    Responder responder_;
};

} // namespace

std::unique_ptr<Pipe> make_node_pipe(const Host& host, const MeshRole& role,
                                     const TautSettings& settings) {
    std::unique_ptr<UdpTransport> socket;
    host.enter([&] {
        socket =
            std::make_unique<RealUdpTransport>(Endpoint(INADDR_ANY, role.port), settings.socket);
    });
    NodeConfig config{.name = role.name, .session = settings.config};
    config.session.allow_plaintext = true; // The links are the benchmark's own, between namespaces.
    switch (settings.always_sends ? Manner::Send : role.manner) {
    case Manner::Publish:
        return std::make_unique<TopicPipe>(std::move(socket), std::move(config), role);
    case Manner::Ask:
        return std::make_unique<AskingPipe>(std::move(socket), std::move(config), role);
    case Manner::Answer:
        return std::make_unique<AnsweringPipe>(std::move(socket), std::move(config), role);
    case Manner::Send:
        break;
    }
    return std::make_unique<NodePipe>(std::move(socket), std::move(config), role);
}

} // namespace taut::bench
