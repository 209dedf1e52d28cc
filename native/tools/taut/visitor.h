#pragma once

#include "node_command.h"
#include "node_keys.h"

namespace taut::tools {

/// A member for the length of one command. It relays for nobody, and unless told it makes up a
/// name and takes any port.
class Visitor {
public:
    explicit Visitor(const NodeOptions& options);

    /// Throws if no introducer answers, or a signal comes first.
    void join();

    /// False if a signal, a failed output, the loss of its name or `limit` came first.
    bool run_until(const std::function<bool()>& done, std::optional<Duration> limit = std::nullopt);

    /// Leaves, and waits for the readers of its output. Gives `status`, unless something failed.
    int finish(int status);

    bool interrupted() const { return signals_ > 0; }

private:
    NodeOptions options_;
    KeyedSocket socket_;

public:
    Node node;
    EventLoop loop;
    NodeStreams streams{loop, node};
    NodePrinter printer{streams, options_.json};
    NodePrinter plain_printer{streams, false};

private:
    NodeKeys keys_{socket_, plain_printer};
    int signals_ = 0;
};

} // namespace taut::tools
