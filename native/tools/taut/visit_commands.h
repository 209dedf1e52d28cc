#pragma once

#include "node_command.h"
#include "taut/message.h"

// The commands that join a mesh, do one thing, and leave. Each gives the exit status.

namespace taut::tools {

struct VisitOptions {
    NodeOptions node;
    std::string topic; ///< Or the pattern, or the name of the service.
    std::string member;
    std::optional<std::string> text;
    Duration timeout = std::chrono::seconds(5);

    unsigned cls = 2;
    SendOptions send;
    std::size_t subscribers = 1;
    std::optional<std::uint64_t> count;
};

int run_publish(const VisitOptions& options);
int run_subscribe(const VisitOptions& options);
int run_request(const VisitOptions& options);
int run_members(const VisitOptions& options);

} // namespace taut::tools
