#include "pipes/pipe.h"
#include "taut/node.h"

namespace taut::bench {
namespace {

class NodePipe final : public Pipe {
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

private:
    std::unique_ptr<UdpTransport> socket_;
    Node node_;
    std::string peer_;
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
    return std::make_unique<NodePipe>(std::move(socket), std::move(config), role);
}

} // namespace taut::bench
