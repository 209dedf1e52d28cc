// Three nodes form a mesh, while a script calls their API and forges gossip, state tables and
// connection packets: in their names, and in those of members that exist only as forgeries.

#include "taut/node.h"

#include "support/play.h"

namespace taut::fuzz {
namespace {

using namespace std::chrono_literals;
using membership::Record;

constexpr std::size_t real_nodes = 3;

/// Every lower value forges gossip too.
enum class NodeMove : std::uint8_t { Gossip = 11, Rename, Broadcast, SetMetadata, Join };

/// One for each address. Forged members may have any of them, or of their lives.
constexpr std::array<std::string_view, 6> member_names{"a", "b", "c", "x", "y", "z"};
constexpr std::array<char, max_metadata_size> longest_text{};

/// A real node may hold a connection to each forged life, and to its own kind across restarts.
constexpr std::size_t most_connections = 12;

std::vector<Endpoint> member_addresses() {
    return {Endpoint(0x0a000001, 1),           Endpoint(0x0a000002, 2),
            *Endpoint::parse("[fd00::3]:3"),   Endpoint(0x0a000004, 4),
            *Endpoint::parse("[fe80::5%1]:5"), Endpoint(0x7f000001, 6)};
}

SwimConfig draw_swim(Script& script) {
    SwimConfig swim;
    swim.probe_interval = script.pick<Duration>({500ms, 50ms});
    swim.probe_attempts = script.pick({2U, 1U, 4U});
    swim.indirect_probes = script.pick({3U, 0U, 1U});
    swim.suspicion_timeout = script.pick<Duration>({300ms, 1ms, 2s});
    swim.sync_interval = script.pick<Duration>({100ms, 2s});
    swim.join_timeout = script.pick<Duration>({1s, 10ms});
    swim.forget_after = script.pick<Duration>({3s, 10ms, 5min});
    swim.max_members = script.pick<std::size_t>({8, 2, 4});
    return swim;
}

class NodePlay final : public Play<Node> {
public:
    NodePlay() : Play(member_addresses()) {}

private:
    void set_up(Script& script) override {
        swim_ = draw_swim(script);
        while (hosts_.size() < real_nodes) {
            Config config = draw_config(script);
            config.max_datagram = std::max(config.max_datagram, membership::min_gossip_datagram);
            add_host(config, most_connections);
        }
    }

    std::size_t index_of(const Endpoint& address) const {
        return std::ranges::find(addresses_, address) - addresses_.begin();
    }

    wire::Life life_of(std::size_t index) const {
        return index < real_nodes ? hosts_[index].actor->self().life : index;
    }

    void start(Host& host) override {
        const std::string name(names_[index_of(host.socket.local_endpoint())]);
        Node& node = host.actor.emplace(
            host.socket, NodeConfig{.name = name, .session = host.config, .swim = swim_});
        const auto on_news_of = [this, &host](const Member& member) {
            require(!member.name.empty() && member.name != host.actor->self().name,
                    "handlers are told only of other members");
            react(host, member.endpoint);
        };
        node.on_message([on_news_of](const Member& from, const Message& message) {
            require(message.channel < channel_count, "the reserved channel stays hidden");
            on_news_of(from);
        });
        node.on_outcome([this, &host](MessageId id, Outcome /*outcome*/) {
            host.ledger.on_outcome(id);
            react(host, addresses_[0]);
        });
        node.on_member(on_news_of);
        node.on_writable(on_news_of);
        node.on_peer([on_news_of](const Member& member, PeerEvent) { on_news_of(member); });
        node.on_conflict([this, &host](const NameConflict& with) { react(host, with.rival); });
        node.on_join([this, &host](JoinResult /*result*/) { react(host, addresses_[0]); });
        node.observe([](const Event& /*event*/) {});
        node.observe_membership([](const MembershipEvent& /*event*/) {});
        node.join({addresses_[0], addresses_[1]});
    }

    void send(Host& host, const Endpoint& to, const Offer& offer) override {
        const std::string_view name = member_names[index_of(to) % member_names.size()];
        host.ledger.on_send(offer.cls,
                            host.actor->send(name, offer.cls, offer.payload, offer.options));
    }

    void stop_gracefully(Host& host) override { host.actor->leave(); }

    bool has_stopped(const Host& host) const override {
        return host.actor->state() == NodeState::Left ||
               host.actor->state() == NodeState::NameTaken;
    }

    /// With choices of zero: `usual` is alive, just as the receiver believes.
    Record draw_record(Script& script, const Route& route, std::size_t usual) const {
        const auto another = [&script](std::size_t index) {
            return script.one_in(4) ? script.below(member_names.size()) : index;
        };
        const std::size_t index = (usual + script.byte()) % member_names.size();
        Record record{.name = member_names[index]};
        record.state = static_cast<MemberState>(script.below(4));
        const auto belief = hosts_[index_of(route.to)].actor->member(record.name);
        record.incarnation = static_cast<std::uint32_t>(
            script.near(belief ? belief->incarnation : 0, UINT32_MAX) + (script.one_in(8) << 31));
        record.life = life_of(another(index));
        record.endpoint =
            script.one_in(16) ? Endpoint(0, script.byte()) : addresses_[another(index)];
        record.metadata = {longest_text.data(), script.pick<std::size_t>({0, 0, 1, 512})};
        record.accuser = membership::accuser_id(life_of(script.below(16)));
        if (record.state == MemberState::Alive && script.one_in(4)) {
            record.gateway = life_of(script.below(8));
            record.relays = script.one_in(2);
        }
        return record;
    }

    std::vector<Record> draw_records(Script& script, const Route& route, std::size_t least) const {
        std::vector<Record> records(least + script.below(4));
        for (Record& record : records) {
            record = draw_record(script, route, index_of(route.from));
        }
        return records;
    }

    Bytes forge(Script& script, const Route& route) override {
        Bytes table(4 * 1024);
        wire::Writer out(table);
        if (script.one_in(4)) {
            const auto flags = static_cast<std::uint8_t>(script.below(16));
            out.u8(flags);
            if ((flags & 2) != 0) {
                membership::write_name(out, "a");
            }
            for (const Record& record : draw_records(script, route, 0)) {
                write_record(out, record);
            }
        }
        return forger_.connection_packet(script, route, life_of(index_of(route.from)),
                                         out.written());
    }

    Bytes forge_gossip(Script& script, const Route& route) {
        membership::GossipHeader header{.kind = static_cast<GossipKind>(script.below(8))};
        header.from = life_of(script.one_in(8) ? script.below(8) : index_of(route.from));
        header.to = script.one_in(8) ? script.below(2) : life_of(index_of(route.to));
        header.target = script.one_in(2) ? life_of(script.below(8)) : 0;
        const bool introduces = header.kind == GossipKind::Introduce;
        std::vector<Record> records = draw_records(script, route, introduces ? 1 : 0);
        if (introduces) {
            records.front().life = header.from;
        }
        return forger_.gossip_packet(script, route, header, records);
    }

    void own_move(Script& script, Host& host, const Route& route) override {
        switch (static_cast<NodeMove>(script.below(16))) {
        case NodeMove::Rename: // Takes the name of another, which may be alive.
            names_[index_of(route.to)] = member_names[index_of(route.from)];
            return restart(host);
        case NodeMove::Join:
            return host.actor->join({route.from});
        case NodeMove::SetMetadata:
            return host.actor->set_metadata(std::string(script.pick({0, 1, 512}), 'm'));
        case NodeMove::Broadcast: {
            const Offer offer = draw_offer(script);
            for (const auto& each :
                 host.actor->broadcast(offer.cls, offer.payload, offer.options)) {
                host.ledger.on_send(offer.cls, each.result);
            }
            return;
        }
        default:
            return hand_over(host, route, forge_gossip(script, route));
        }
    }

    void forge_routing(Script& script, Host& host, const Route& route) override {
        Cast cast{life_of(index_of(route.from)), life_of(index_of(route.to)), {}};
        for (std::size_t index = 0; index < addresses_.size(); ++index) {
            if (addresses_[index] != route.from && addresses_[index] != route.to) {
                cast.others.push_back(life_of(index));
            }
        }
        const Route last_hop{addresses_[(index_of(route.from) + script.byte()) % addresses_.size()],
                             route.to};
        const std::size_t wrapping = script.below(3);
        const std::size_t kind = script.below(4);
        const Bytes packet = kind == 3   ? forge(script, route)
                             : kind == 2 ? forge_gossip(script, route)
                                         : route_forger_.routing_packet(script, cast);
        if (wrapping == 2) {
            for (const Bytes& part : RouteForger::parts(script, packet)) {
                hand_over(host, last_hop, part);
            }
            return;
        }
        hand_over(host, last_hop,
                  wrapping == 1 ? RouteForger::relayed(script, cast, packet) : packet);
    }

    void check(const Host& host) const override {
        const Node& node = *host.actor;
        const std::vector<Member> members = node.members();
        require(members.size() <= swim_.max_members, "max_members bounds the table");
        std::set<wire::Life> lives;
        for (const Member& member : members) {
            require(lives.insert(member.life).second, "a life has one name");
            if (const auto stats = node.stats(member.name)) {
                require_buffers_within(*stats, host.config);
            }
        }
        require(lives.contains(node.self().life), "a node is one of its own members");
        require(node.state() != NodeState::Running || node.self().state == MemberState::Alive,
                "a running node holds itself alive");
        require(!has_stopped(host) || host.ledger.settled(), "Left comes after every outcome");
    }

    SwimConfig swim_;
    std::array<std::string_view, member_names.size()> names_ = member_names;
};

void run_node(ByteSpan input) {
    NodePlay().perform(input);
}

std::vector<Bytes> node_seeds() {
    constexpr int from_x = 0x20; // To the first host, from the third address after it.
    Bytes form_mesh{end_of_move};
    append_move(form_mesh, Move::Run, 0, 2, 1);
    append_move(form_mesh, Move::Own, from_x, NodeMove::Gossip, GossipKind::Ping);
    append_move(form_mesh, Move::Own, from_x, NodeMove::Gossip, GossipKind::Introduce);
    append_move(form_mesh, Move::Send, 0);
    append_move(form_mesh, Move::Run, 0, 2);
    std::vector<Bytes> seeds = continuations(form_mesh);
    for (const int first_host_as : {0x00, 0x10, 0x20}) {
        Bytes& namesake = seeds.emplace_back(form_mesh);
        append_move(namesake, Move::Own, first_host_as, NodeMove::Rename);
        append_move(namesake, Move::Run, 0, 3, 7);
    }
    for (const int wrapping : {0, 1, 2}) {
        for (const int kind : {0, 1, 2, 3}) {
            Bytes& routing = seeds.emplace_back(form_mesh);
            append_move(routing, Move::Link, 0, 5, 3, 0, 0, 0, 0, 0, 0, 3); // Cuts one link.
            append_move(routing, Move::Send, 0);
            append_move(routing, Move::Run, 0, 3, 1);
            append_move(routing, Move::Routing, 0, 0, wrapping, 0, kind);
            append_move(routing, Move::Routing, 0, 0, wrapping, kind);
            append_move(routing, Move::Run, 0, 3, 1);
        }
    }
    return seeds;
}

} // namespace

const Target node_target{run_node, node_seeds};

} // namespace taut::fuzz
