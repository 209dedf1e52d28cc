#pragma once

#include "node_command.h"
#include "node_keys.h"

namespace taut::tools {

inline constexpr std::string_view made_up_name_start = "shell-";

/// A member for the length of one command. It relays for nobody, and unless told it makes up a
/// name and takes any port.
class Visitor {
public:
    explicit Visitor(const NodeOptions& options);

    /// Throws if no introducer answers, or a signal comes first.
    void join();

    /// The live member at the first address of `--join` that has one.
    std::optional<std::string> introducer() const;

    /// False if it is stopped first.
    bool run_for(Duration time);

    /// False if it is stopped, or `limit` passes, first.
    bool run_until(const std::function<bool()>& done, std::optional<Duration> limit = std::nullopt);

    /// Leaves, and waits for the readers of its output. Gives `status`, unless something failed.
    int finish(int status);

    bool interrupted() const { return signals_ > 0; }

    /// By a signal, a failed output or the loss of its name.
    bool stopped();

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
    std::vector<Endpoint> introducers_;
    int signals_ = 0;
};

} // namespace taut::tools
