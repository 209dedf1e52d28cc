#include <bit>

#include "swim/proofs.h"
#include "swim/swim.h"

namespace taut::membership {

/// Fills `packet_` with what its sender has proved. False if that leaves nothing more to do.
bool Swim::authenticate(ByteSpan body, const Arrival& arrival) {
    detail::Notary& notary = *context_.notary;
    if (!read_gossip(notary.preview(body), packet_, max_signed_gossip)) {
        ++context_.stats.packets_foreign;
        return false;
    }
    const GossipHeader header = packet_.header;
    const Endpoint& source = arrival.datagram.peer;
    const Entry* const sender = context_.table.find(header.from);
    const bool is_for_us = header.to == context_.self().life;
    const bool is_handshake =
        header.kind == GossipKind::Introduce || header.kind == GossipKind::Ack;
    const bool introduces = is_for_us && is_handshake && !packet_.records.empty() &&
                            packet_.records.front().life == header.from;
    if (header.kind == GossipKind::Challenge || sender == &context_.table.self() || !is_for_us ||
        (sender == nullptr && !introduces)) {
        answer_unproven(arrival);
        return false;
    }
    std::optional<ByteSpan> whole;
    if (sender != nullptr) {
        whole = notary.authenticate(body, signer_of(sender->member));
    } else if (Record own = packet_.records.front(); check_proof(notary, own, source)) {
        whole = notary.authenticate(body, signer_of(own.name, own.attachment));
    }
    if (!whole || !read_gossip(*whole, packet_, max_signed_gossip) || packet_.header != header) {
        ++context_.stats.packets_rejected;
        return false;
    }
    std::vector<Record> proved;
    for (Record record : packet_.records) {
        if (check_proof(notary, record, source)) {
            proved.push_back(record);
        }
    }
    packet_.records = std::move(proved);
    return header.kind != GossipKind::Introduce ||
           (!packet_.records.empty() && packet_.records.front().life == header.from);
}

/// With no sender that can be checked, a packet can only lead to a handshake, or show that
/// somebody is there to be asked.
void Swim::answer_unproven(const Arrival& arrival) {
    const GossipHeader& header = packet_.header;
    packet_.records.clear();
    ++context_.stats.gossip_received;
    notice_stall();
    if (header.kind != GossipKind::RelayAck) {
        note_sign_of_life();
    }
    const bool is_own = header.from == context_.self().life;
    const bool from_stranger =
        header.kind == GossipKind::Ping &&
        (is_own || header.to != context_.self().life || !context_.table.find(header.from));
    const bool challenges = header.kind == GossipKind::Challenge && !is_own;
    courier_.set_way_back(detail::Route::back_from(arrival.datagram));
    if (!arrival.back.empty() || !(from_stranger || challenges) ||
        !dispatch(arrival.datagram.peer)) {
        ++context_.stats.packets_rejected;
    }
    courier_.set_way_back({});
    conclude_join();
    greet_after_outbidding();
    context_.events.deliver();
}

/// A signature does not say when it was made, so a liar could put a member's earlier life in place
/// of the present one. While that is live, a successor must show itself in a handshake.
bool Swim::displaces_on_hearsay(const Record& record, const Teller& teller) const {
    if (context_.notary == nullptr || record.state != MemberState::Alive ||
        record.life == teller.life) {
        return false;
    }
    const Entry* const holder = context_.table.find(record.name);
    return holder != nullptr && holder->member.live() && holder->member.life != record.life &&
           newer(record.incarnation, holder->member.incarnation);
}

void Swim::offer_bulletins(Life member) {
    const Entry* const entry = context_.notary ? context_.table.find(member) : nullptr;
    if (entry != nullptr && context_.notary->owes_bulletins(signer_of(entry->member))) {
        courier_.send_bulletins(*entry);
    }
}

/// Puts out whoever has been revoked, and passes the news on. Every sealed packet carries a digest
/// of its sender's bulletins, so a member that this misses is found by its next probe.
void Swim::act_on_bulletins() {
    detail::Notary* const notary = context_.notary;
    if (notary == nullptr || !presence().takes_part() ||
        std::exchange(bulletins_acted_on_, notary->bulletins_learnt()) ==
            notary->bulletins_learnt()) {
        return;
    }
    std::vector<Entry*> revoked;
    for (const auto& [name, entry] : context_.table.by_name()) {
        if (entry.get() != &context_.table.self() && !notary->trusts(signer_of(entry->member))) {
            revoked.push_back(entry.get());
        }
    }
    for (Entry* const entry : revoked) {
        verdicts_.expel(*entry);
    }
    const auto fanout = static_cast<std::size_t>(std::bit_width(context_.cluster_size())) + 4;
    const auto anybody = [](const Entry&) { return true; };
    for (const Entry* const entry : context_.table.sample(fanout, context_.random, anybody)) {
        offer_bulletins(entry->member.life);
    }
}

} // namespace taut::membership
