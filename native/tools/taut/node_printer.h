#pragma once

#include <string_view>

#include "taut/node.h"
#include "taut/secure.h"

namespace taut::tools {

/// Writes what happens to a node on standard output, one line each: for people, or as JSON.
/// Names, metadata and messages come from peers, so all of them are escaped.
class NodePrinter {
public:
    explicit NodePrinter(bool json) : json_(json) {}

    void listening(const Member& self) const;
    void join(JoinResult result, std::size_t live_members, const std::string& needed_key) const;
    void change(const Member& member) const;
    void message(const Member& from, const Message& message) const;
    void undelivered(std::string_view member, Outcome outcome) const;
    void members(const Node& node) const;
    void keys(const std::vector<std::string>& ids, const SecureStats& stats) const;
    void conflict(const NameConflict& conflict) const;
    void left() const;

    /// Goes to standard error, unless the output is JSON.
    void problem(std::string_view text) const;

private:
    bool json_;
};

} // namespace taut::tools
