#include <algorithm>
#include <array>

#include "wire/describe_routing.h"
#include "wire/gossip_packet.h"

namespace taut::membership {
namespace {

constexpr std::array kind_names{"Ping", "Ack",  "PingReq",   "RelayAck",
                                "Nack", "News", "Challenge", "Introduce"};
constexpr std::array state_names{"alive", "suspect", "dead", "left"};

using wire::in_hex;

std::string summarize(const GossipHeader& header) {
    std::string text = "from life " + in_hex(header.from);
    text += header.to == 0 ? " to any life" : " to life " + in_hex(header.to);
    text += ", stamp " + std::to_string(header.stamp);
    if (header.echo != 0) {
        text += ", answers " + std::to_string(header.echo);
    }
    if (header.target != 0) {
        text += ", target life " + in_hex(header.target);
    }
    if (header.kind == GossipKind::Ack) {
        text += ", digest " + in_hex(header.digest);
    }
    if (header.kind == GossipKind::Challenge || header.kind == GossipKind::Introduce) {
        text += ", cookie " + in_hex(header.cookie);
    }
    if (header.seen) {
        text += ", sees the receiver at " + header.seen->to_string();
    }
    return text;
}

std::string summarize(const Record& record) {
    std::string text(record.name);
    // A name is any bytes, and a summary goes to terminals and into JSON.
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
    text += " is ";
    text += state_names.at(static_cast<std::size_t>(record.state));
    text += " at " + record.endpoint.to_string() + ", life " + in_hex(record.life);
    text += ", incarnation " + std::to_string(record.incarnation);
    if (!record.metadata.empty()) {
        text += ", " + std::to_string(record.metadata.size()) + " B of metadata";
    }
    if (record.gateway != 0) {
        text += ", reached through life " + in_hex(record.gateway);
    }
    text += record.relays ? "" : ", does not relay";
    return text;
}

} // namespace

std::optional<std::vector<PacketPart>> describe_gossip(ByteSpan body) {
    GossipPacket packet;
    if (!read_gossip(body, packet)) {
        return std::nullopt;
    }
    std::size_t offset = body.size();
    for (const Record& record : packet.records) {
        offset -= encoded_size(record);
    }
    const char* const kind = kind_names.at(static_cast<std::size_t>(packet.header.kind));
    std::vector<PacketPart> parts{{0, offset, kind, summarize(packet.header)}};
    for (const Record& record : packet.records) {
        parts.push_back({offset, encoded_size(record), "Record", summarize(record)});
        offset += parts.back().size;
    }
    return parts;
}

} // namespace taut::membership
