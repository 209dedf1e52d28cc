#include "swim/proofs.h"
#include "swim/swim.h"

namespace taut::membership {

void Swim::receive(ByteSpan body, const Arrival& arrival, Time now) {
    context_.now = now;
    if (presence().ended()) {
        return;
    }
    const std::optional<wire::Part> part = wire::read_part(body);
    if (!part || body.size() > max_gossip_datagram) {
        on_packet(body, arrival);
    } else if (const auto whole = parts_.add(arrival.datagram.peer, *part)) {
        on_packet(*whole, arrival);
    }
}

void Swim::on_packet(ByteSpan body, const Arrival& arrival) {
    const Datagram& datagram = arrival.datagram;
    if (context_.notary != nullptr) {
        if (!authenticate(body, arrival)) {
            return;
        }
    } else if (!read_gossip(body, packet_)) {
        ++context_.stats.packets_foreign;
        return;
    }
    ++context_.stats.gossip_received;
    context_.report_routine(event::GossipReceived{packet_.header.kind, datagram.peer,
                                                  datagram.bytes, packet_.header.from});
    corrections_.clear();
    notice_stall();
    note_sign_of_life();
    courier_.set_way_back(detail::Route::back_from(datagram), arrival.back);
    if (!(arrival.back.empty() ? dispatch(datagram.peer) : dispatch_relayed(arrival.origin))) {
        ++context_.stats.packets_rejected;
    }
    courier_.set_way_back({});
    act_on_bulletins();
    conclude_join();
    greet_after_outbidding();
    conclude_departure();
    context_.events.deliver();
}

/// An answer to a recent question shows that a life is there now, even one that this node does not
/// know. A recording names an older question.
void Swim::note_sign_of_life() {
    const GossipHeader& header = packet_.header;
    const bool relayed = header.kind == GossipKind::RelayAck;
    const bool challenge = header.kind == GossipKind::Challenge;
    if ((header.kind != GossipKind::Ack && !relayed && !challenge) ||
        header.to != context_.self().life || departing()) {
        return;
    }
    const Stamp question = challenge ? header.stamp : header.echo;
    staleness_.on_answer(courier_.age(question));
    if (!staleness_.reads_backlog()) {
        vetting_.on_answer(relayed ? header.target : header.from, question);
    }
}

/// A packet is believed only if it is for this life, and cannot be a recording: it has a member's
/// unseen stamp, or a cookie of ours, or it answers a question that we have just asked.
bool Swim::dispatch(const Endpoint& source) {
    const GossipHeader& header = packet_.header;
    const Life self = context_.self().life;
    Entry* const sender = context_.table.find(header.from);
    if (header.from == self) {
        return on_own_ping(source);
    }
    if (header.kind == GossipKind::Ping && (header.to != self || !sender)) {
        ++context_.stats.strangers_challenged;
        courier_.challenge(source, header, cookies_.make(header.from, source));
        return true;
    }
    if (header.to != self) {
        return false;
    }
    if (header.kind == GossipKind::Challenge) {
        return on_challenge();
    }
    if (header.kind == GossipKind::Introduce) {
        return on_introduction(source);
    }
    if (header.kind == GossipKind::Ack && courier_.may_be_introduction(header.echo)) {
        if (const auto question = courier_.take_question(GossipKind::Introduce, header.echo)) {
            on_admission(question->to);
            return true;
        }
    }
    if (!sender || !accept_stamp(*sender)) {
        return false;
    }
    sender->path.route.local = courier_.way_back().local;
    sender->heard_directly = context_.now;
    if (source != sender->member.endpoint) {
        context_.signs.push_back(
            {.kind = Sign::Kind::OtherSource, .member = header.from, .address = source});
    }
    on_member_packet(*sender, source);
    return true;
}

bool Swim::accept_stamp(Entry& sender) {
    const bool fresh = sender.stamps.accept(packet_.header.stamp);
    if (!fresh && context_.guard != nullptr) {
        context_.guard->note_replay();
    }
    return fresh;
}

/// A handshake shows where a life is, which no relayed packet can. So only members are heard.
bool Swim::dispatch_relayed(Life origin) {
    const GossipHeader& header = packet_.header;
    Entry* const sender = context_.table.find(origin);
    if (!sender || header.from != origin || header.to != context_.self().life ||
        header.kind >= GossipKind::Challenge || !accept_stamp(*sender)) {
        return false;
    }
    on_member_packet(*sender, sender->member.endpoint);
    return true;
}

/// A node bound to a wildcard finds out its own addresses by pinging them.
bool Swim::on_own_ping(const Endpoint& source) {
    const auto question = courier_.take_question(GossipKind::Ping, packet_.header.stamp);
    if (!question) {
        return false;
    }
    const Endpoint& self = context_.self().endpoint;
    if (question->to == source || (self.is_wildcard() && question->to.port() == self.port())) {
        dialer_.on_own_address(question->to);
        own_record_.on_rival_silent(packet_.header.to);
    }
    return true;
}

bool Swim::on_challenge() {
    const GossipHeader& header = packet_.header;
    const auto question = courier_.take_question(GossipKind::Ping, header.stamp);
    if (question) {
        if (header.seen && own_record_.is_unannounced()) {
            whereabouts_.on_seen(header.from, *header.seen, courier_.way_back().local);
        }
        own_record_.on_introduced();
        courier_.answer_directly();
        courier_.send(question->to,
                      {.kind = GossipKind::Introduce, .to = header.from, .cookie = header.cookie},
                      std::array{record_of(context_.self())});
    }
    return question.has_value();
}

bool Swim::on_introduction(const Endpoint& source) {
    const GossipHeader& header = packet_.header;
    if (departing() || !cookies_.redeem(header, source)) {
        return false;
    }
    // If all the others have moved meanwhile, no other question of this node's is ever answered.
    staleness_.on_answer(Cookies::longest_life);
    own_record_.on_introduced();
    courier_.answer_directly();
    Record claim = packet_.records.front();
    if (claim.name == context_.self().name) {
        claim.endpoint = localize(claim.endpoint, source);
        own_record_.on_rival_introduced(claim);
    } else {
        meet(source);
    }
    corrections_.insert(corrections_.begin(), context_.self().life);
    send_corrections({.kind = GossipKind::Ack,
                      .to = header.from,
                      .echo = header.stamp,
                      .digest = context_.table.digest()},
                     source);
    if (!round_trips_.measured()) {
        greet(header.from, context_.now); // Or this node's first probes would wait on a guess.
    }
    return true;
}

/// The answer to our introduction, which starts with its sender's own record.
void Swim::on_admission(const Endpoint& address) {
    const Life sender = packet_.header.from;
    meet(address);
    const bool name_disputed = std::ranges::any_of(packet_.records, [&](const Record& record) {
        return record.name == context_.self().name && record.life != context_.self().life;
    });
    if (!name_disputed && context_.table.find(sender)) {
        dialer_.on_admitted(address, sender);
    }
    if (!name_disputed || own_record_.contested()) {
        on_ack(!name_disputed);
    }
    if (!corrections_.empty()) {
        send_corrections({.kind = GossipKind::News, .to = sender}, address);
    }
}

/// Takes in the records of a handshake, which has shown that their sender is at `address`.
void Swim::meet(const Endpoint& address) {
    const GossipHeader& header = packet_.header;
    const bool known_before = context_.table.find(header.from) != nullptr;
    hear_packet({header.from, address}, {VerdictReason::Introduced});
    own_record_.on_accepted();
    if (packet_.records.empty() || packet_.records.front().life != header.from) {
        return;
    }
    const Record& own = packet_.records.front();
    if (Entry* const sender = context_.table.find(header.from)) {
        verdicts_.relocate(*sender, localize(own.endpoint, address));
        sender->path.route.local = courier_.way_back().local;
        sender->heard_directly = context_.now;
        if (known_before) {
            sender->stamps.accept(header.stamp);
        } else {
            sender->stamps.refuse_up_to(header.stamp);
        }
    } else if (const Entry* const holder = context_.table.find(own.name)) {
        corrections_.push_back(holder->member.life); // The life that the sender has to outbid.
    }
}

void Swim::on_member_packet(Entry& sender, const Endpoint& source) {
    const GossipHeader& header = packet_.header;
    if (!packet_.records.empty()) {
        // A member that has been away may have built this packet before it went.
        const auto doubt = sender.member.live() ? Teller::Doubt::None : Teller::Doubt::AboutOthers;
        hear_packet({header.from, sender.member.endpoint, doubt}, {VerdictReason::Rumour});
    }
    own_record_.on_accepted();
    offer_bulletins(header.from);
    if (header.seen && own_record_.is_established()) {
        whereabouts_.on_seen(header.from, *header.seen, courier_.way_back().local);
    }

    switch (header.kind) {
    case GossipKind::Ping:
        if (may_reply_to(header.from)) {
            send_corrections({.kind = GossipKind::Ack,
                              .to = header.from,
                              .echo = header.stamp,
                              .digest = context_.table.digest()},
                             source);
        }
        return;
    case GossipKind::Ack:
        on_ack(false);
        break;
    case GossipKind::PingReq:
        helper_.on_request(header, source);
        break;
    case GossipKind::RelayAck:
        on_probe_answered(header.target, header.echo, ProbeResult::AckedIndirectly);
        break;
    case GossipKind::Nack:
        prober_.on_nack(header.target);
        break;
    default:
        break;
    }
    // Behind a backlog, most of what seems to need correcting has been, in packets that still wait.
    if (!corrections_.empty() && backlog() == Duration{}) {
        send_corrections({.kind = GossipKind::News, .to = header.from}, source);
    }
}

/// A member that gets no answer asks ever more often, so a full link answers only now and then.
bool Swim::may_reply_to(Life life) {
    Entry* const entry = context_.table.find(life);
    if (entry == nullptr) {
        return true;
    }
    const bool is_due = entry->last_replied_to <= context_.now - round_trips_.backlog(*entry) / 4;
    entry->last_replied_to = is_due ? context_.now : entry->last_replied_to;
    return is_due;
}

void Swim::on_ack(bool newly_met) {
    const GossipHeader& header = packet_.header;
    Entry* const sender = context_.table.find(header.from);
    if (sender) {
        round_trips_.on_answer(*sender, courier_.age(header.echo));
    }
    if (!staleness_.reads_backlog()) {
        helper_.on_ack(header.from, header.echo);
    }
    on_probe_answered(header.from, header.echo, ProbeResult::Acked);
    if (!sender || !sender->member.live() || departing() || own_record_.contested()) {
        return;
    }
    if (dialer_.takes_view_from(header.from) && header.digest == context_.table.digest() &&
        !exchange_.downloading()) {
        dialer_.on_view_complete();
    }
    exchange_.on_digest(header.from, header.digest, newly_met);
}

/// A table does not say how old its records are, so they are vetted. Only a new node takes its
/// introducer's word: it has seen no death that this could undo, and it passes nothing on.
void Swim::merge(const TableMessage& page, const Entry& sender, bool completes, Time now) {
    assert(presence().takes_part() && page.kind != TableKind::Resume);
    context_.now = now;
    notice_stall();
    Teller teller{sender.member.life, sender.member.endpoint, Teller::Doubt::All};
    const bool is_view = page.kind != TableKind::Offer && dialer_.takes_view_from(teller.life);
    const bool is_first_view = is_view && dialer_.began_alone();
    if (is_first_view && !page.doubtful && !staleness_.reads_backlog() &&
        !context_.table.has_lost_any()) {
        teller.doubt = Teller::Doubt::None;
    }
    std::size_t adopted = 0;
    for (Record record : page.records) {
        if (context_.notary && !check_proof(*context_.notary, record, teller.address)) {
            continue;
        }
        const RumourEffect effect =
            hear(record, teller, {VerdictReason::StateExchange, !is_first_view});
        adopted += effect == RumourEffect::Adopted ? 1 : 0;
    }
    context_.report(event::StateMerged{teller.address, page.records.size(), adopted});
    if (completes) {
        ++context_.stats.state_exchanges;
        if (is_view) {
            dialer_.on_view_received();
        }
    }
    conclude_join();
    greet_after_outbidding();
    context_.events.deliver();
}

void Swim::hear_packet(Teller teller, Verdicts::Source source) {
    if (staleness_.reads_backlog()) {
        teller.doubt = Teller::Doubt::All;
    }
    for (const Record& record : packet_.records) {
        const RumourEffect effect = hear(record, teller, source);
        context_.report(event::RumourHeard{rumour_of(record), teller.address, effect});
        if (effect == RumourEffect::Stale || effect == RumourEffect::Refuted) {
            corrections_.push_back(context_.table.find(record.name)->member.life);
        }
        source.reason = VerdictReason::Rumour; // Only the first can be the sender's own.
    }
}

RumourEffect Swim::hear(Record record, const Teller& teller, Verdicts::Source source) {
    record.endpoint = localize(record.endpoint, teller.address);
    if (record.name == context_.self().name) {
        return own_record_.hear(record);
    }
    if (departing()) {
        return RumourEffect::Known;
    }
    pass_to_successor(record, teller.life);
    if (displaces_on_hearsay(record, teller)) {
        dialer_.dial(record.endpoint);
        return RumourEffect::Checking;
    }
    const bool doubted = teller.doubt == Teller::Doubt::All ||
                         (teller.doubt == Teller::Doubt::AboutOthers && record.life != teller.life);
    if (doubted && verdicts_.is_good_news(record)) {
        vetting_.hold(record, teller.life, source);
        return RumourEffect::Checking;
    }
    return verdicts_.hear(record, source);
}

/// The teller holds a departed life of that name, which the live one has not outbid. If the two
/// cannot meet directly, this is how it hears of that.
void Swim::pass_to_successor(const Record& record, Life teller) {
    if (record.state != MemberState::Dead && record.state != MemberState::Left) {
        return;
    }
    const Entry* const holder = context_.table.find(record.name);
    if (holder && holder->member.live() && holder->member.life != record.life &&
        holder->member.life != teller && !newer(holder->member.incarnation, record.incarnation)) {
        courier_.send(holder->member.endpoint,
                      {.kind = GossipKind::News, .to = holder->member.life}, std::array{record});
    }
}

void Swim::send_corrections(const GossipHeader& header, const Endpoint& to) {
    if (corrections_.empty()) {
        courier_.send(to, header);
    } else {
        courier_.send(to, header, corrections_for(header.to));
    }
}

std::vector<Record> Swim::corrections_for(Life receiver) const {
    const bool to_stranger = context_.table.find(receiver) == nullptr;
    std::vector<Record> records;
    for (const Life life : corrections_) {
        const Entry* const entry = context_.table.find(life);
        // A correction is believed at once, so a node that is behind the times vouches for nobody.
        const bool withheld = entry && entry->member.state == MemberState::Alive && !to_stranger &&
                              life != context_.self().life && staleness_.doubts_view();
        if (entry && !withheld) {
            records.push_back(record_of(entry->member));
        }
    }
    if (to_stranger && !packet_.records.empty()) {
        // A record that a stranger must outbid has to fit beside ours, and needs no metadata.
        for (Record& record : records) {
            if (record.name == packet_.records.front().name) {
                record.metadata = {};
            }
        }
    }
    return records;
}

} // namespace taut::membership
