#pragma once

#include "chatter.h"
#include "ledger.h"

namespace taut::mesh {

/// Draws messages and sends them, checking each answer of `send`.
class Traffic {
public:
    Traffic(World& world, Ledger& ledger, Chatter& chatter)
        : world_(world), ledger_(ledger), chatter_(chatter) {}

    /// A volley or a stream of messages, from now on.
    void start_burst(Life& from, const std::string& to);

    void send_any(Life& from, const std::string& to);

    /// Gives null if the message was refused.
    const Record* send(Life& from, const std::string& to, Class cls, std::size_t size,
                       const SendOptions& options = {});

private:
    struct Shape {
        Class cls = Class::Unreliable;
        std::size_t size = 0;
        SendOptions options;
    };

    Shape draw_shape();
    void send_shape(Life& from, const std::string& to, Shape shape);
    void broadcast(Life& from, const Shape& shape);
    const Record* on_result(Life& from, const std::string& to, const Shape& shape,
                            std::uint32_t serial, SendResult result);
    void count_features(const Life& from, const Shape& shape);

    World& world_;
    Ledger& ledger_;
    Chatter& chatter_;
};

} // namespace taut::mesh
