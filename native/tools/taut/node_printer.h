#pragma once

#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "member_table.h"
#include "node_streams.h"
#include "taut/node.h"
#include "taut/secure.h"

namespace taut::tools {

/// Writes what happens to a node on standard output, one line each: for people, or as JSON.
/// Names, metadata and messages come from peers, so all of them are escaped.
class NodePrinter {
public:
    NodePrinter(NodeStreams& streams, bool json) : streams_(streams), json_(json) {}

    void listening(const Member& self) const;
    void join(JoinResult result, std::size_t live_members, const std::string& needed_key) const;
    void change(const Member& member) const;
    void message(const Member& from, const Message& message) const;
    void publication(const Member& from, std::string_view topic, const Message& message) const;
    void undelivered(const std::string& member, Outcome outcome) const;
    void members(const MemberReport& report, const std::optional<MemberReport>& earlier = {}) const;
    void keys(const std::vector<std::string>& ids, const SecureStats& stats, bool identity) const;
    void conflict(const NameConflict& conflict) const;
    void left() const;

    /// Goes to standard error, unless the output is JSON.
    void problem(std::string_view text) const;

    /// Says how many lines were left out, once the reader has caught up.
    void report_left_out() const;

private:
    using Worth = Outlet::Worth;

    void print_text(const std::string& line, Worth worth = Worth::Notice) const;
    void print_event(const char* event, const nlohmann::ordered_json& fields,
                     Worth worth = Worth::Notice) const;

    NodeStreams& streams_;
    bool json_;
};

} // namespace taut::tools
