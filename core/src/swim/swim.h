#pragma once

#include "swim/cookies.h"
#include "swim/exchange_policy.h"
#include "swim/own_record.h"
#include "swim/part_bin.h"
#include "swim/probe_helper.h"
#include "swim/staleness.h"
#include "swim/vetting.h"
#include "swim/whereabouts.h"
#include "wire/table_message.h"

namespace taut::membership {

/// One node's membership: SWIM (Das, Gupta and Motivala, 2002) with Lifeguard's refinements.
/// It does no I/O. Packets and the time go in; packets, notices and the next deadline come out.
///
/// This class routes input to the parts. swim.cpp has the commands and timers,
/// swim_receive.cpp the packets, and swim_identities.cpp what identities add.
class Swim {
public:
    struct Setup {
        Member self;
        SwimConfig config;
        wire::Checksum checksum;
        std::size_t max_datagram = max_gossip_datagram;
        std::uint64_t seed = 0;
        SipKey cookie_key{}; ///< Not from `seed`, whose draws show in what the node does.
        Time now{};
        std::size_t overhead = 0; ///< What the transport adds to a datagram.
        bool advertised = false;  ///< The user chose the address in `self`.
        detail::Guard* guard = nullptr;
    };

    explicit Swim(Setup setup);
    Swim(const Swim&) = delete;
    Swim& operator=(const Swim&) = delete;

    void join(std::vector<Endpoint> introducers, Time now);
    void set_metadata(std::string metadata, Time now);

    /// Leaving has two steps, and the node finishes its messages between them.
    void begin_draining() { context_.presence.enter(Stage::Draining); }
    void depart(Time now);

    /// Falls silent for good.
    void stop();

    const Presence& presence() const { return context_.presence; }

    /// How a packet came. With relays, the datagram's addresses are those of `origin`'s entry.
    struct Arrival {
        const Datagram& datagram;
        Life origin = 0;
        wire::Via back{};
    };

    /// Takes a gossip packet, or a part of one, whose checksum has been verified.
    void receive(ByteSpan body, const Arrival& arrival, Time now);

    /// Takes a page of a member's table. `completes` says that this node has now had all of it.
    void merge(const TableMessage& page, const Entry& sender, bool completes, Time now);
    void count_malformed_table() { ++context_.stats.packets_foreign; }

    /// While a long table is being read, no other exchange is asked for.
    void set_downloading(bool downloading) { exchange_.set_downloading(downloading); }

    /// True if a join would end with that member's table.
    bool takes_view_from(Life life) const { return dialer_.takes_view_from(life); }

    /// True while this node may be behind the times.
    bool doubts_view() const { return staleness_.doubts_view(); }

    void on_traffic_acked(Life life, Time now);
    void on_traffic_unanswered(Life life, Time now);

    /// Makes sure that the member knows this life, or it would refuse a connection.
    void greet(Life life, Time now);

    void tick(Time now);
    Time deadline() const;

    std::optional<Courier::Packet> next_packet() {
        context_.events.deliver();
        return courier_.next_packet();
    }
    void take_packet(std::span<std::byte> body) { courier_.take_packet(body); }

    // For routing, which shares the context and keeps its time up to date.
    Context& context() { return context_; }
    Whereabouts& whereabouts() { return whereabouts_; }
    Duration round_trip(const Entry& member) const { return round_trips_.expected(&member); }
    Duration backlog() const { return round_trips_.backlog(); }
    Duration shortest_round_trip() const { return round_trips_.shortest(); }
    void move(Life life, const Endpoint& address);
    void tell_address(Life life);
    void on_route_found(Life life, Duration rtt);

    Notice take_notice();
    bool has_notices() const { return !context_.notices.empty(); }
    std::size_t notices() const { return context_.notices.size(); }
    bool has_datagrams() const { return !courier_.empty(); }

    const SwimConfig& config() const { return context_.config; }
    const MemberTable& table() const { return context_.table; }
    const NodeStats& stats() const { return context_.stats; }
    void observe(MembershipObserver observer) { context_.events.observe(std::move(observer)); }
    void set_reports_routine(bool wanted) { context_.reports_routine = wanted; }

private:
    /// Who sent the records in hand, and what they are worth.
    struct Teller {
        /// Which of the records that call a member alive may be old, and so are vetted.
        enum class Doubt : std::uint8_t { None, AboutOthers, All };

        Life life = 0;
        Endpoint address;
        Doubt doubt = Doubt::None;
    };

    bool departing() const { return presence().is(Stage::Departing); }
    void conclude_departure();
    bool is_overslept(Time deadline) const;
    void notice_stall();
    void take_turn();
    void on_probe_answered(Life life, Stamp echo, ProbeResult how);
    void conclude_failures();
    Time push_deadline() const;
    void push_news();
    void greet_after_outbidding();
    void greet_witnesses();

    void on_packet(ByteSpan body, const Arrival& arrival);
    bool authenticate(ByteSpan body, const Arrival& arrival);
    void answer_unproven(const Arrival& arrival);
    bool displaces_on_hearsay(const Record& record, const Teller& teller) const;
    void offer_bulletins(Life member);
    void act_on_bulletins();
    bool accept_stamp(Entry& sender);
    bool dispatch(const Endpoint& source);
    bool dispatch_relayed(Life origin);
    bool on_own_ping(const Endpoint& source);
    bool on_challenge();
    bool on_introduction(const Endpoint& source);
    void on_admission(const Endpoint& address);
    void on_member_packet(Entry& sender, const Endpoint& source);
    bool may_reply_to(Life life);
    void on_ack(bool newly_met);
    void meet(const Endpoint& address);
    void note_sign_of_life();
    void conclude_join();
    void hear_packet(Teller teller, Verdicts::Source source);
    RumourEffect hear(Record record, const Teller& teller, Verdicts::Source source);
    void pass_to_successor(const Record& record, Life teller);
    void send_corrections(const GossipHeader& header, const Endpoint& to);
    std::vector<Record> corrections_for(Life receiver) const;

    Context context_;
    LocalHealth health_{context_};
    RoundTrips round_trips_{context_};
    RumourQueue rumours_{context_};
    Courier courier_;
    Cookies cookies_;
    ProbeRound round_{context_};
    Prober prober_{context_, courier_, round_trips_, health_};
    ProbeHelper helper_{context_, courier_, round_trips_};
    Suspicions suspicions_{context_, prober_};
    Dialer dialer_{context_, courier_};
    OwnRecord own_record_{context_, rumours_, prober_, health_};
    Whereabouts whereabouts_;
    Verdicts verdicts_{context_, rumours_, round_, prober_, suspicions_, dialer_};
    Staleness staleness_{context_};
    Vetting vetting_{context_, courier_, round_trips_, verdicts_};
    ExchangePolicy exchange_{context_, dialer_};

    PartBin parts_;
    GossipPacket packet_;           ///< The one being handled.
    std::vector<Life> corrections_; ///< Members of which its sender should be told better.
    Time next_push_{};
    std::uint64_t bulletins_acted_on_ = 0;
};

} // namespace taut::membership
