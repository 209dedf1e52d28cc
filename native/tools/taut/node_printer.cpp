#include "node_printer.h"

#include <array>
#include <cmath>
#include <sstream>

#include <nlohmann/json.hpp>

#include "common/base64.h"
#include "common/program.h"
#include "common/text.h"

namespace taut::tools {
namespace {

using JsonLine = nlohmann::ordered_json;

const char* verb_of(MemberChange change) {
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

JsonLine fields_of(const MemberRow& row) {
    JsonLine fields;
    set_bytes(fields, "name", row.name);
    fields["address"] = row.address;
    fields["state"] = name_of(row.state);
    set_bytes(fields, "metadata", row.metadata);
    return fields;
}

JsonLine fields_of(const Member& member) {
    return fields_of(
        MemberRow{member.name, member.endpoint.to_string(), member.metadata, member.state});
}

JsonLine figures_of(const MemberRow& row, const std::optional<Traffic>& traffic) {
    const bool measured = row.rtt > Duration::zero();
    const std::chrono::duration<double, std::milli> rtt = row.rtt;
    JsonLine fields = fields_of(row);
    fields["rttMs"] = measured ? JsonLine(rtt.count()) : JsonLine();
    fields["loss"] = measured ? JsonLine(row.loss) : JsonLine();
    fields["bitsPerSecond"] = measured && row.rate > 0 ? JsonLine(row.rate) : JsonLine();
    fields["via"] = row.route ? JsonLine(row.route->via) : JsonLine();
    fields["copiesVia"] = row.route ? JsonLine(row.route->copies_via) : JsonLine();
    if (traffic) {
        fields["sentBitsPerSecond"] = std::round(traffic->sent);
        fields["receivedBitsPerSecond"] = std::round(traffic->received);
    }
    return fields;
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
        fields["change"] = verb_of(member.change);
        print_event("member", fields);
    } else {
        print_text("* " + member.name + " " + verb_of(member.change) + " (" +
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

void NodePrinter::members(const MemberReport& report,
                          const std::optional<MemberReport>& earlier) const {
    if (!json_) {
        streams_.out().write(member_table(report, earlier), Worth::Notice);
        return;
    }
    JsonLine fields{{"members", JsonLine::array()}};
    for (const MemberRow& row : report.rows) {
        fields["members"].push_back(figures_of(row, traffic_of(row, report, earlier)));
    }
    set_bytes(fields, "seenBy", report.reporter);
    print_event("members", fields);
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
