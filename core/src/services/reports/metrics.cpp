#include "taut/metrics.h"

#include <algorithm>
#include <locale>
#include <sstream>

#include "services/reports/utf8.h"

namespace taut {
namespace {

template <typename Owner>
struct Counter {
    std::uint64_t Owner::* field;
    const char* name;
    const char* help;
};

constexpr Counter<NodeStats> node_counters[] = {
    {&NodeStats::gossip_sent, "taut_gossip_sent_packets_total", "Datagrams sent for membership."},
    {&NodeStats::gossip_bytes_sent, "taut_gossip_sent_bytes_total", "Their UDP payload."},
    {&NodeStats::probes, "taut_probes_total", "Probes of other members."},
    {&NodeStats::probes_failed, "taut_probes_failed_total", "Probes that got no answer."},
    {&NodeStats::refutations, "taut_refutations_total",
     "Accusations against this node that it answered."},
    {&NodeStats::members_refused, "taut_members_refused_total",
     "Records turned away at max_members."},
    {&NodeStats::packets_foreign, "taut_foreign_packets_total",
     "Damaged, malformed, or of another cluster."},
    {&NodeStats::packets_rejected, "taut_rejected_packets_total",
     "Repeated, from a stranger, or for another life."},
    {&NodeStats::packets_plaintext, "taut_plaintext_packets_total",
     "Of the rejected, unsealed ones from another machine."},
    {&NodeStats::packets_other_version, "taut_other_version_packets_total",
     "Of the foreign, those of another wire version."},
    {&NodeStats::packets_relayed, "taut_relayed_packets_total", "Forwarded for other members."},
    {&NodeStats::bytes_relayed, "taut_relayed_bytes_total", "Their UDP payload."},
    {&NodeStats::relay_dropped, "taut_relay_dropped_packets_total", "Not forwarded."},
    {&NodeStats::route_changes, "taut_route_changes_total", "Changes of the route to any member."},
};

constexpr Counter<Stats> member_counters[] = {
    {&Stats::messages_sent, "taut_member_sent_messages_total", "Given to the connection."},
    {&Stats::messages_received, "taut_member_received_messages_total", "Handed over."},
    {&Stats::messages_delivered, "taut_member_delivered_messages_total",
     "With the outcome Delivered."},
    {&Stats::messages_dropped, "taut_member_dropped_messages_total", "With the outcome Dropped."},
    {&Stats::messages_unknown, "taut_member_unknown_messages_total", "With the outcome Unknown."},
    {&Stats::messages_stale, "taut_member_stale_messages_total", "Received too late to hand over."},
    {&Stats::messages_shed, "taut_member_shed_messages_total",
     "Given up unsent by the connection."},
    {&Stats::packets_sent, "taut_member_sent_packets_total", "Of every kind."},
    {&Stats::packets_lost, "taut_member_lost_packets_total", "Declared lost."},
    {&Stats::retransmits, "taut_member_retransmitted_packets_total",
     "With data that was sent before."},
    {&Stats::repair_sent, "taut_member_repair_packets_total", "Sent as repair."},
    {&Stats::bytes_sent, "taut_member_sent_bytes_total", "UDP payload."},
    {&Stats::bytes_received, "taut_member_received_bytes_total", "UDP payload."},
};

struct Gauge {
    const char* name;
    const char* help;
    double (*read)(const Stats&);
};

constexpr Gauge member_gauges[] = {
    {"taut_member_rtt_seconds", "The smoothed round trip.",
     [](const Stats& stats) { return std::chrono::duration<double>(stats.srtt).count(); }},
    {"taut_member_loss_ratio", "The recent share of packets lost on the way out.",
     [](const Stats& stats) { return stats.loss; }},
    {"taut_member_rate_bytes_per_second", "What the path is thought to carry.",
     [](const Stats& stats) { return static_cast<double>(stats.rate) / 8; }},
    {"taut_member_relays", "Members between the two ends.",
     [](const Stats& stats) { return static_cast<double>(stats.relays); }},
    {"taut_member_send_buffered_bytes", "Charged to the send buffers.",
     [](const Stats& stats) { return static_cast<double>(stats.send_buffered); }},
};

/// One bad label spoils a whole scrape, and so do two that are equal. So a byte that cannot stand
/// in one becomes %XX, and so does the percent sign.
std::string label(std::string_view key, std::string_view name) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string text = std::string(key) + "=\"";
    while (!name.empty()) {
        const auto first = static_cast<unsigned char>(name.front());
        const std::size_t size = detail::character_size(name);
        if (size == 0 || first < ' ' || first == 0x7f || first == '%') {
            text += {'%', digits[first / 16], digits[first % 16]};
        } else {
            text.append(first == '"' || first == '\\' ? "\\" : "").append(name.substr(0, size));
        }
        name.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return text + '"';
}

class Page {
public:
    explicit Page(std::string_view node) : node_(label("node", node)) {
        out_.imbue(std::locale::classic());
        out_.precision(12);
    }

    void begin(const char* name, const char* type, const char* help) {
        name_ = name;
        out_ << "# HELP " << name << ' ' << help << "\n# TYPE " << name << ' ' << type << '\n';
    }

    void add(auto value, std::string_view second_label = {}) {
        out_ << name_ << '{' << node_ << (second_label.empty() ? "" : ",") << second_label << "} "
             << value << '\n';
    }

    std::string text() const { return out_.str(); }

private:
    std::string node_;
    const char* name_ = "";
    std::ostringstream out_;
};

void add_node(Page& page, const NodeStats& stats, const std::vector<Member>& members) {
    constexpr std::array states{"alive", "suspect", "dead", "left"};
    page.begin("taut_members", "gauge", "Members in each state, this one included.");
    for (std::size_t i = 0; i < states.size(); ++i) {
        page.add(std::ranges::count(members, static_cast<MemberState>(i), &Member::state),
                 label("state", states[i]));
    }
    page.begin("taut_connections", "gauge", "Held now.");
    page.add(stats.connections);
    for (const auto& [field, name, help] : node_counters) {
        page.begin(name, "counter", help);
        page.add(stats.*field);
    }
}

} // namespace

std::string prometheus_text(const Node& node) {
    const std::vector<Member> members = node.members();
    Page page(node.self().name);
    add_node(page, node.stats(), members);

    std::vector<std::pair<std::string, Stats>> others;
    page.begin("taut_member_up", "gauge", "1 while it is alive or suspect.");
    for (const Member& member : members) {
        if (const std::optional<Stats> stats = node.stats(member.name)) {
            others.emplace_back(label("member", member.name), *stats);
            page.add(member.live() ? 1 : 0, others.back().first);
        }
    }
    for (const auto& [name, help, read] : member_gauges) {
        page.begin(name, "gauge", help);
        for (const auto& [member, stats] : others) {
            page.add(read(stats), member);
        }
    }
    for (const auto& [field, name, help] : member_counters) {
        page.begin(name, "counter", help);
        for (const auto& [member, stats] : others) {
            page.add(stats.*field, member);
        }
    }
    return page.text();
}

} // namespace taut
