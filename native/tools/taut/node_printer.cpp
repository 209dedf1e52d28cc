#include "node_printer.h"

#include <array>
#include <iomanip>
#include <iostream>
#include <sstream>

#include <nlohmann/json.hpp>

#include "common/program.h"
#include "common/text.h"

namespace taut::tools {
namespace {

using JsonLine = nlohmann::ordered_json;

const char* name_of(MemberState state) {
    constexpr std::array names{"alive", "suspect", "dead", "left"};
    return names.at(static_cast<std::size_t>(state));
}

const char* name_of(MemberChange change) {
    constexpr std::array names{"joined",    "updated", "suspected", "recovered",
                               "restarted", "died",    "left"};
    return names.at(static_cast<std::size_t>(change));
}

void print_text(const std::string& line) {
    std::cout << printable(line) << '\n' << std::flush;
}

void print_event(const char* event, const JsonLine& fields = JsonLine::object()) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    JsonLine line{{"event", event}, {"timeMs", now / std::chrono::milliseconds(1)}};
    line.update(fields);
    std::cout << line.dump(-1, ' ', true, JsonLine::error_handler_t::replace) << '\n' << std::flush;
}

JsonLine fields_of(const Member& member) {
    return {{"name", member.name},
            {"address", member.endpoint.to_string()},
            {"state", name_of(member.state)},
            {"metadata", member.metadata}};
}

/// Empty for this node, and for a member that has not been heard from directly.
std::optional<Stats> measured(const Node& node, const Member& member) {
    const std::optional<Stats> stats = node.stats(member.name);
    return stats && stats->srtt > Duration::zero() ? stats : std::nullopt;
}

double rtt_ms(const Stats& stats) {
    return std::chrono::duration<double, std::milli>(stats.srtt).count();
}

void print_member_table(const Node& node) {
    std::vector<std::array<std::string, 6>> rows{
        {"NAME", "ADDRESS", "STATE", "RTT", "LOSS", "METADATA"}};
    for (const Member& member : node.members()) {
        std::ostringstream rtt("-");
        std::ostringstream loss("-");
        if (const auto stats = measured(node, member)) {
            rtt << std::fixed << std::setprecision(2) << rtt_ms(*stats) << " ms";
            loss << std::fixed << std::setprecision(1) << 100 * stats->loss << '%';
        }
        rows.push_back({printable(member.name), member.endpoint.to_string(), name_of(member.state),
                        rtt.str(), loss.str(), printable(member.metadata)});
    }
    std::array<std::size_t, 6> widths{};
    for (const auto& row : rows) {
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size() + 2);
        }
    }
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            std::cout << std::left << std::setw(static_cast<int>(widths[column])) << row[column];
        }
        std::cout << '\n';
    }
    std::cout.flush();
}

} // namespace

void NodePrinter::listening(const Member& self) const {
    if (json_) {
        print_event("listening", fields_of(self));
    } else {
        print_text("* " + self.name + " is listening at " + self.endpoint.to_string());
    }
}

void NodePrinter::join(JoinResult result, std::size_t live_members,
                       const std::string& needed_key) const {
    if (json_) {
        print_event("join", {{"joined", result == JoinResult::Joined}, {"live", live_members}});
    } else if (result == JoinResult::Joined) {
        print_text("* in a cluster of " + std::to_string(live_members));
    } else {
        problem("no introducer has answered (is one running, with the same --cluster and " +
                needed_key + "?); still trying");
    }
}

void NodePrinter::change(const Member& member) const {
    if (json_) {
        JsonLine fields = fields_of(member);
        fields["change"] = name_of(member.change);
        print_event("member", fields);
    } else {
        print_text("* " + member.name + " " + name_of(member.change) + " (" +
                   member.endpoint.to_string() + (member.metadata.empty() ? "" : ", ") +
                   member.metadata + ")");
    }
}

void NodePrinter::message(const Member& from, const Message& message) const {
    const std::string text(reinterpret_cast<const char*>(message.payload.data()),
                           message.payload.size());
    if (json_) {
        print_event("message", {{"from", from.name}, {"text", text}});
    } else {
        print_text("<" + from.name + "> " + text);
    }
}

void NodePrinter::undelivered(std::string_view member, Outcome outcome) const {
    const bool dropped = outcome == Outcome::Dropped;
    if (json_) {
        print_event("undelivered", {{"to", member}, {"outcome", dropped ? "dropped" : "unknown"}});
    } else {
        problem("a line for " + std::string(member) +
                (dropped ? " was not delivered" : " may not have been delivered"));
    }
}

void NodePrinter::members(const Node& node) const {
    if (!json_) {
        print_member_table(node);
        return;
    }
    JsonLine list = JsonLine::array();
    for (const Member& member : node.members()) {
        const std::optional<Stats> stats = measured(node, member);
        JsonLine fields = fields_of(member);
        fields["rttMs"] = stats ? JsonLine(rtt_ms(*stats)) : JsonLine();
        fields["loss"] = stats ? JsonLine(stats->loss) : JsonLine();
        list.push_back(std::move(fields));
    }
    print_event("members", {{"members", std::move(list)}});
}

void NodePrinter::keys(const std::vector<std::string>& ids, const SecureStats& stats) const {
    if (json_) {
        print_event("keys", {{"ids", ids},
                             {"sealed", stats.sealed},
                             {"opened", stats.opened},
                             {"openedByOtherKey", stats.opened_by_other_key},
                             {"unknownKey", stats.unknown_key},
                             {"unsealed", stats.unsealed},
                             {"invalid", stats.invalid}});
        return;
    }
    std::ostringstream line;
    line << "* sealing with key " << ids.front();
    for (std::size_t i = 1; i < ids.size(); ++i) {
        line << (i == 1 ? ", also accepting " : " and ") << ids[i];
    }
    line << "; opened " << stats.opened << " (" << stats.opened_by_other_key
         << " by another key); refused " << stats.unknown_key << " of an unknown key, "
         << stats.unsealed << " unsealed, " << stats.invalid << " invalid";
    print_text(line.str());
}

void NodePrinter::conflict(const NameConflict& conflict) const {
    const std::string rival = conflict.rival.to_string();
    if (json_) {
        print_event("conflict", {{"rival", rival}, {"yielded", conflict.yielded}});
    } else if (conflict.yielded) {
        problem("the member at " + rival + " has this name: choose another --name");
    } else {
        problem("a node at " + rival + " wants this name too; this one keeps it");
    }
}

void NodePrinter::left() const {
    json_ ? print_event("left") : print_text("* left the cluster");
}

void NodePrinter::problem(std::string_view text) const {
    json_ ? print_event("error", {{"message", text}}) : print_error("taut", text);
}

} // namespace taut::tools
