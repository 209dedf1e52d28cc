#include "node_printer.h"

#include <array>
#include <iomanip>
#include <sstream>

#include <nlohmann/json.hpp>

#include "common/base64.h"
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

std::string dump(const JsonLine& value,
                 JsonLine::error_handler_t bad_bytes = JsonLine::error_handler_t::replace) {
    return value.dump(-1, ' ', true, bad_bytes);
}

/// JSON can hold only UTF-8, so other bytes are given under a second key as well.
void set_bytes(JsonLine& fields, const std::string& key, const std::string& bytes) {
    fields[key] = bytes;
    if (dump(bytes) != dump(bytes, JsonLine::error_handler_t::ignore)) {
        fields[key + "Base64"] = to_base64(bytes);
    }
}

JsonLine fields_of(const Member& member) {
    JsonLine fields;
    set_bytes(fields, "name", member.name);
    fields["address"] = member.endpoint.to_string();
    fields["state"] = name_of(member.state);
    set_bytes(fields, "metadata", member.metadata);
    return fields;
}

/// Empty for this node, and for a member that has not been heard from directly.
std::optional<Stats> measured(const Node& node, const Member& member) {
    const std::optional<Stats> stats = node.stats(member.name);
    return stats && stats->srtt > Duration::zero() ? stats : std::nullopt;
}

double rtt_ms(const Stats& stats) {
    return std::chrono::duration<double, std::milli>(stats.srtt).count();
}

/// Empty for this node, and for a member that takes no messages.
std::optional<MemberRoute> route_to(const Node& node, const Member& member) {
    return member.live() ? node.route(member.name) : std::nullopt;
}

std::string route_text(const MemberRoute& route) {
    const auto list = [](const std::vector<std::string>& names) {
        std::string text;
        for (const std::string& name : names) {
            text += (text.empty() ? "" : ", ") + printable(name);
        }
        return text;
    };
    return (route.via.empty() ? "direct" : "via " + list(route.via)) +
           (route.copies_via.empty() ? "" : "; copies via " + list(route.copies_via));
}

std::string member_table(const Node& node) {
    std::vector<std::array<std::string, 8>> rows{
        {"NAME", "ADDRESS", "STATE", "RTT", "LOSS", "RATE", "ROUTE", "METADATA"}};
    for (const Member& member : node.members()) {
        std::ostringstream rtt("-");
        std::ostringstream loss("-");
        std::string rate = "-";
        if (const auto stats = measured(node, member)) {
            rate = stats->rate > 0 ? format_bit_rate(static_cast<double>(stats->rate)) : rate;
            rtt << std::fixed << std::setprecision(2) << rtt_ms(*stats) << " ms";
            loss << std::fixed << std::setprecision(1) << 100 * stats->loss << '%';
        }
        const std::optional<MemberRoute> route = route_to(node, member);
        rows.push_back({printable(member.name), member.endpoint.to_string(), name_of(member.state),
                        rtt.str(), loss.str(), rate, route ? route_text(*route) : "-",
                        printable(member.metadata)});
    }
    std::array<std::size_t, 8> widths{};
    for (const auto& row : rows) {
        for (std::size_t column = 0; column + 1 < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size() + 2);
        }
    }
    std::ostringstream table;
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            table << std::left << std::setw(static_cast<int>(widths[column])) << row[column];
        }
        table << '\n';
    }
    return table.str();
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
        JsonLine fields{{"channel", message.channel}, {"base64", to_base64(text)}};
        set_bytes(fields, "from", from.name);
        fields["text"] = text;
        print_event("message", fields, Worth::Owed);
    } else {
        print_text("<" + from.name + "> " + text, Worth::Owed);
    }
}

void NodePrinter::publication(const Member& from, std::string_view topic,
                              const Message& message) const {
    const std::string text(reinterpret_cast<const char*>(message.payload.data()),
                           message.payload.size());
    if (json_) {
        JsonLine fields{{"base64", to_base64(text)}};
        set_bytes(fields, "from", from.name);
        set_bytes(fields, "topic", std::string(topic));
        fields["text"] = text;
        print_event("publication", fields, Worth::Owed);
    } else {
        print_text("<" + from.name + "> " + std::string(topic) + " " + text, Worth::Owed);
    }
}

void NodePrinter::undelivered(const std::string& member, Outcome outcome) const {
    const bool dropped = outcome == Outcome::Dropped;
    if (json_) {
        JsonLine fields;
        set_bytes(fields, "to", member);
        fields["outcome"] = dropped ? "dropped" : "unknown";
        print_event("undelivered", fields, Worth::Owed);
    } else {
        const char* const fate = dropped ? " was not delivered" : " may not have been delivered";
        streams_.err().write(error_line("taut", "a line for " + member + fate), Worth::Owed);
    }
}

void NodePrinter::members(const Node& node) const {
    if (!json_) {
        streams_.out().write(member_table(node), Worth::Notice);
        return;
    }
    JsonLine list = JsonLine::array();
    for (const Member& member : node.members()) {
        const std::optional<Stats> stats = measured(node, member);
        JsonLine fields = fields_of(member);
        fields["rttMs"] = stats ? JsonLine(rtt_ms(*stats)) : JsonLine();
        fields["loss"] = stats ? JsonLine(stats->loss) : JsonLine();
        fields["bitsPerSecond"] = stats && stats->rate > 0 ? JsonLine(stats->rate) : JsonLine();
        const std::optional<MemberRoute> route = route_to(node, member);
        fields["via"] = route ? JsonLine(route->via) : JsonLine();
        fields["copiesVia"] = route ? JsonLine(route->copies_via) : JsonLine();
        list.push_back(std::move(fields));
    }
    print_event("members", {{"members", std::move(list)}});
}

void NodePrinter::keys(const std::vector<std::string>& ids, const SecureStats& stats,
                       bool identity) const {
    if (json_) {
        print_event("keys", {{"ids", ids},
                             {"sealed", stats.sealed},
                             {"opened", stats.opened},
                             {"openedByOtherKey", stats.opened_by_other_key},
                             {"unknownKey", stats.unknown_key},
                             {"unsealed", stats.unsealed},
                             {"invalid", stats.invalid},
                             {"distrusted", stats.distrusted},
                             {"replayed", stats.replayed},
                             {"bulletins", stats.bulletins}});
        return;
    }
    std::ostringstream line;
    line << (identity ? "* sealing in fleet " : "* sealing with key ") << ids.front();
    for (std::size_t i = 1; i < ids.size(); ++i) {
        line << (i == 1 ? ", also accepting " : " and ") << ids[i];
    }
    line << "; opened " << stats.opened << " (" << stats.opened_by_other_key
         << " by another key); refused " << stats.unknown_key << " of an unknown key, "
         << stats.unsealed << " unsealed, " << stats.invalid << " invalid";
    if (identity) {
        line << ", " << stats.distrusted << " distrusted; " << stats.bulletins << " bulletins";
    }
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
    json_ ? print_event("left", JsonLine::object()) : print_text("* left the cluster");
}

void NodePrinter::problem(std::string_view text) const {
    json_ ? print_event("error", {{"message", text}})
          : streams_.err().write(error_line("taut", text), Worth::Notice);
}

void NodePrinter::report_left_out() const {
    for (Outlet* const outlet : {&streams_.out(), &streams_.err()}) {
        if (const std::size_t count = outlet->empty() ? outlet->take_left_out() : 0; count > 0) {
            problem(std::to_string(count) + " notices were left out while nothing was being read; "
                                            "/members shows how things stand");
        }
    }
}

void NodePrinter::print_text(const std::string& line, Worth worth) const {
    streams_.out().write(printable(line) + '\n', worth);
}

void NodePrinter::print_event(const char* event, const JsonLine& fields, Worth worth) const {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    JsonLine line{{"event", event}, {"timeMs", now / std::chrono::milliseconds(1)}};
    line.update(fields);
    streams_.out().write(dump(line) + '\n', worth);
}

} // namespace taut::tools
