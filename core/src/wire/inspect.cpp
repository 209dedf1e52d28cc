#include "taut/inspect.h"

#include "wire/describe_routing.h"
#include "wire/frames.h"
#include "wire/gossip_packet.h"
#include "wire/packet.h"

namespace taut {
namespace {

using std::to_string;

struct Description {
    std::string name;
    std::string summary;
};

std::string describe(wire::Range range) {
    const std::uint64_t last = range.end - 1;
    return to_string(range.begin) + (last == range.begin ? "" : " to " + to_string(last));
}

std::string describe(wire::Lane lane) {
    return "class " + to_string(static_cast<int>(lane.cls())) + ", channel " +
           to_string(lane.channel()) + ": ";
}

Description describe(const wire::Header& header) {
    constexpr std::string_view names[] = {"Hello", "Welcome", "Reset", "Ack", "Packet", "Opening"};
    std::string summary(names[static_cast<std::size_t>(header.type)]);
    if (header.has_number()) {
        summary += " " + to_string(header.number) + ", floor " + to_string(header.floor);
    } else if (header.has_frames()) {
        summary += " " + to_string(header.number);
    }
    summary += ", token " + to_string(header.token);
    if (header.has_introduction()) {
        summary += ", from life " + to_string(header.introduction.life) + " with token " +
                   to_string(header.introduction.token);
    }
    summary += (header.flags & wire::flag_patient) != 0 ? ", ack may wait" : "";
    summary += (header.flags & wire::flag_protected) != 0 ? ", covered by repair" : "";
    return {"Header", summary};
}

Description describe(const wire::Padding& /*frame*/) {
    return {"Padding", "makes a burst's datagrams equal in size"};
}

Description describe(const wire::Ping& /*frame*/) {
    return {"Ping", "asks for an ack, and for what has been delivered"};
}

Description describe(const wire::Close& /*frame*/) {
    return {"Close", "no more messages will come"};
}

Description describe(const wire::Ack& frame) {
    std::string summary = "received ";
    wire::AckRanges ranges(frame);
    while (const auto range = ranges.next()) {
        summary += describe(*range) + ", ";
    }
    return {"Ack", summary + "delay " + to_string(frame.delay_us) + " µs"};
}

template <wire::FrameType Type>
Description describe(const wire::Mark<Type>& frame) {
    return {Type == wire::FrameType::Delivered ? "Delivered" : "Settled",
            describe(frame.lane) + "every message below " + to_string(frame.below)};
}

template <wire::FrameType Type>
Description describe(const wire::Sequences<Type>& frame) {
    return {Type == wire::FrameType::Skip ? "Skip" : "Dropped",
            describe(frame.lane) + "sequence " + describe(frame.range)};
}

Description describe(const wire::Messages& frame) {
    wire::Range sequences{frame.first, frame.first};
    std::size_t bytes = 0;
    for (wire::Reader entries(frame.entries); !entries.empty(); ++sequences.end) {
        bytes += wire::next_message(entries).size();
    }
    return {"Messages", describe(frame.lane) + "sequence " + describe(sequences) + ", " +
                            to_string(bytes) + " bytes"};
}

Description describe(const wire::Fragment& frame) {
    const wire::Range bytes{frame.offset, frame.offset + frame.bytes.size()};
    return {"Fragment", describe(frame.lane) + "sequence " + to_string(frame.sequence) +
                            ", bytes " + describe(bytes) + " of " + to_string(frame.message_size)};
}

Description describe(const wire::LossReport& frame) {
    return {"LossReport", to_string(frame.lost) + " of " + to_string(frame.packets) +
                              " packets lost, in " + to_string(frame.runs) + " runs"};
}

Description describe(const wire::Repair& frame) {
    const std::string what = frame.mask == 1 ? "a copy of the packet "
                                             : "a mix of " + to_string(std::popcount(frame.mask)) +
                                                   " packets, the last ";
    return {"Repair", what + to_string(frame.distance) + " before this one"};
}

Description describe(const wire::Patience& frame) {
    return {"Patience", "acks may be " + to_string(frame.milliseconds) + " ms apart"};
}

Description describe(const wire::Clock& frame) {
    return {"Clock", "the sender is " + to_string(frame.age_us) + " µs old"};
}

Description describe(const wire::Deadline& frame) {
    return {"Deadline", "the next messages go stale " + to_string(frame.remaining_us) +
                            " µs after this packet was sent"};
}

Description describe(const wire::Key& frame) {
    return {"Key", "the next message replaces those with key " + to_string(frame.key) +
                       " and an order below " + to_string(frame.order)};
}

Description describe(const wire::Extension& frame) {
    return {"Extension", "type " + to_string(frame.type) + ", of a later release"};
}

std::vector<PacketPart> inspect_packet(ByteSpan body) {
    if (auto whole = wire::describe_routing(body)) {
        return {std::move(*whole)};
    }
    if (auto gossip = membership::describe_gossip(body)) {
        return std::move(*gossip);
    }
    const auto packet = wire::read_packet(body);
    if (!packet) {
        return {};
    }
    std::vector<PacketPart> parts;
    wire::Reader frames(packet->frames);
    const auto add = [&](const Description& description) {
        const std::size_t offset = parts.empty() ? 0 : parts.back().offset + parts.back().size;
        const std::size_t size = body.size() - frames.rest().size() - offset;
        parts.push_back({offset, size, description.name, description.summary});
    };
    add(describe(packet->header));
    while (!frames.empty()) {
        const wire::Frame frame = wire::read_frame(frames);
        if (!frames.ok()) {
            return {};
        }
        add(std::visit([](const auto& fields) { return describe(fields); }, frame));
    }
    return parts;
}

std::vector<PacketPart> inspect_body(ByteSpan body) {
    wire::Reader in(body);
    const auto route = wire::read_route_header(in);
    std::vector<PacketPart> parts = inspect_packet(route ? in.rest() : body);
    if (route && !parts.empty()) {
        const PacketPart header = wire::describe_route(*route);
        for (PacketPart& part : parts) {
            part.offset += header.size;
        }
        parts.insert(parts.begin(), header);
    }
    return parts;
}

} // namespace

std::vector<PacketPart> inspect(ByteSpan datagram, std::string_view cluster) {
    const auto body = wire::Checksum(cluster).verify(datagram);
    if (!body) {
        return {{0, datagram.size(), "Invalid", "wrong checksum: damaged, or of another cluster"}};
    }
    std::vector<PacketPart> parts = inspect_body(*body);
    if (parts.empty()) {
        return {{0, datagram.size(), "Invalid", "malformed, or of another wire version"}};
    }
    parts.push_back({body->size(), wire::checksum_size, "Checksum", "CRC-32C, correct"});
    return parts;
}

} // namespace taut
