#include "wire/record.h"

#include "wire/address.h"

namespace taut::membership {
namespace {

constexpr std::uint8_t state_mask = 3;
constexpr std::uint8_t ipv6_flag = 4;
constexpr std::uint8_t gateway_flag = 8;
constexpr std::uint8_t declines_flag = 16;
constexpr std::uint8_t attachment_flag = 32;

std::uint8_t flags_of(const Record& record) {
    return static_cast<std::uint8_t>(
        static_cast<int>(record.state) | (record.endpoint.is_ipv4() ? 0 : ipv6_flag) |
        (record.gateway != 0 ? gateway_flag : 0) | (record.relays ? 0 : declines_flag) |
        (record.attachment.empty() ? 0 : attachment_flag));
}

std::size_t sized(std::string_view text) {
    return wire::varint_size(text.size()) + text.size();
}

void write_sized(wire::Writer& out, std::string_view text) {
    out.varint(text.size());
    out.bytes(std::as_bytes(std::span(text)));
}

std::string_view as_text(ByteSpan bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool is_link_local(const Endpoint& endpoint) {
    return endpoint.address()[0] == 0xfe && (endpoint.address()[1] & 0xc0) == 0x80;
}

} // namespace

Record record_of(const Member& member, std::uint32_t accuser) {
    Record record{member.name, member.life, member.incarnation, member.state, member.endpoint};
    record.attachment = member.proof;
    if (member.state == MemberState::Alive) {
        record.metadata = member.metadata;
        record.gateway = member.gateway;
        record.relays = member.relays;
    } else if (member.state == MemberState::Suspect) {
        record.accuser = accuser;
    }
    return record;
}

Member member_of(const Record& record) {
    return {.name = std::string(record.name),
            .endpoint = record.endpoint,
            .metadata = std::string(record.metadata),
            .state = record.state,
            .life = record.life,
            .incarnation = record.incarnation,
            .gateway = record.gateway,
            .relays = record.relays,
            .proof = std::string(record.attachment)};
}

void write_name(wire::Writer& out, std::string_view name) {
    out.u8(static_cast<std::uint8_t>(name.size()));
    out.bytes(std::as_bytes(std::span(name)));
}

std::string_view read_name(wire::Reader& in) {
    const std::string_view name = as_text(in.bytes(in.u8()));
    in.require(!name.empty() && name.size() <= max_name_size);
    return name;
}

std::size_t encoded_size(const Record& record) {
    constexpr std::size_t fixed_fields = 1 + 1 + 8 + 4 + 2;
    std::size_t size = fixed_fields + record.name.size() + wire::ip_size(record.endpoint.is_ipv4());
    if (record.state == MemberState::Alive) {
        size += sized(record.metadata);
    } else if (record.state == MemberState::Suspect) {
        size += 4;
    }
    return size + (record.gateway != 0 ? 8 : 0) +
           (record.attachment.empty() ? 0 : sized(record.attachment));
}

void write_record(wire::Writer& out, const Record& record) {
    out.u8(flags_of(record));
    write_name(out, record.name);
    out.u64(record.life);
    out.u32(record.incarnation);
    wire::write_bare_address(out, record.endpoint);
    if (record.state == MemberState::Alive) {
        write_sized(out, record.metadata);
    } else if (record.state == MemberState::Suspect) {
        out.u32(record.accuser);
    }
    if (record.gateway != 0) {
        out.u64(record.gateway);
    }
    if (!record.attachment.empty()) {
        write_sized(out, record.attachment);
    }
}

Record read_record(wire::Reader& in) {
    Record record;
    const std::uint8_t flags = in.u8();
    record.state = static_cast<MemberState>(flags & state_mask);
    record.name = read_name(in);
    record.life = in.u64();
    record.incarnation = in.u32();
    record.endpoint = wire::read_bare_address(in, (flags & ipv6_flag) == 0);
    if (record.state == MemberState::Alive) {
        record.metadata = as_text(in.bytes(in.varint()));
    } else if (record.state == MemberState::Suspect) {
        record.accuser = in.u32();
    }
    record.gateway = (flags & gateway_flag) != 0 ? in.u64() : 0;
    record.relays = (flags & declines_flag) == 0;
    if ((flags & attachment_flag) != 0) {
        record.attachment = as_text(in.bytes(in.varint()));
    }
    in.require(flags == flags_of(record) && record.life != 0);
    in.require(record.metadata.size() <= max_metadata_size);
    return record;
}

Endpoint localize(const Endpoint& told, const Endpoint& teller) {
    if (told.is_wildcard() || (told.is_loopback() && !teller.is_loopback())) {
        return Endpoint::from_address(teller.address(), told.port(), teller.scope());
    }
    if (is_link_local(told)) {
        return Endpoint::from_address(told.address(), told.port(), teller.scope());
    }
    return told;
}

} // namespace taut::membership
