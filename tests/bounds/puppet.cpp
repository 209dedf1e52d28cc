#include "puppet.h"

namespace taut::bounds {

Stage::Stage(const SwimConfig& swim, const Config& session)
    : node(transport, {.name = "node", .session = session, .swim = swim}) {}

Puppet::Puppet(Stage& stage, std::uint32_t number)
    : name("puppet-" + std::to_string(number)), life(number), address(0x0b000000 + number, 7000),
      stage_(stage), transport_(stage.net.endpoint(address)) {}

void Puppet::send(ByteSpan datagram) {
    const Datagram outgoing{Stage::address, datagram};
    transport_.send({&outgoing, 1});
    stage_.net.advance(1us);
}

void Puppet::gossip(GossipKind kind, std::vector<membership::Record> records) {
    const wire::Life to = stage_.node.self().life;
    send(encode({{.kind = kind, .to = to, .from = life, .stamp = ++stamp_, .cookie = cookie_},
                 std::move(records)}));
}

void Puppet::send_frames(ByteSpan frames) {
    const std::uint64_t number = next_number_++;
    send(encode(
        {.type = wire::PacketType::Numbered, .token = token_, .number = number, .floor = number},
        frames));
}

std::vector<Bytes> Puppet::receive() {
    stage_.net.advance(1us);
    std::vector<Bytes> datagrams;
    for (Datagram datagram; transport_.recv({&datagram, 1}) > 0;) {
        datagrams.emplace_back(datagram.bytes.begin(), datagram.bytes.end());
    }
    return datagrams;
}

void Puppet::join() {
    gossip(GossipKind::Ping);
    stage_.node.step();
    membership::GossipPacket challenge;
    read_gossip(body_of(receive().at(0)), challenge);
    cookie_ = challenge.header.cookie;
    gossip(GossipKind::Introduce, {{.name = name, .life = life, .endpoint = address}});
    stage_.node.step();
}

void Puppet::connect() {
    wire::Header header{.type = wire::PacketType::Hello,
                        .introduction = introduction_of(life),
                        .to_life = stage_.node.self().life};
    receive();
    send(encode(header, {}));
    stage_.node.step();
    const wire::Header welcome = wire::read_packet(body_of(receive().at(0))).value().header;
    header.type = wire::PacketType::Opening;
    header.token = token_ = welcome.introduction.token;
    header.introduction.echo = welcome.timestamp - static_cast<wire::Timestamp>(claimed_rtt / 1us);
    header.number = next_number_++;
    send(encode(header, ping_frame));
    stage_.node.step();
}

void Puppet::acknowledge(std::uint64_t first, std::uint64_t delay_us) {
    wire::Range range{first, first};
    for (const Bytes& datagram : receive()) {
        const auto packet = wire::read_packet(body_of(datagram));
        if (packet && packet->header.has_number()) {
            range.end = std::max(range.end, packet->header.number + 1);
        }
    }
    if (range.end > first) {
        std::array<std::byte, 64> frame{};
        wire::Writer out(frame);
        wire::write_ack(out, {&range, 1}, delay_us);
        send(encode({.type = wire::PacketType::Ack, .token = token_}, out.written()));
    }
}

} // namespace taut::bounds
