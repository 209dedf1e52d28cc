#include "wiretap.h"

#include "packet_inside.h"
#include "wire/frames.h"

namespace taut::mesh {
namespace {

bool is_fragment(const event::PacketSent& packet, const event::Carried& carried) {
    const wire::Packet parsed = wire::read_packet(packet_inside(packet.bytes)).value();
    for (wire::Reader in(parsed.frames); !in.empty();) {
        const wire::Frame frame = wire::read_frame(in);
        const auto* const fragment = std::get_if<wire::Fragment>(&frame);
        if (fragment != nullptr && fragment->lane == wire::Lane(carried.channel, carried.cls) &&
            fragment->sequence == carried.sequence) {
            return true;
        }
    }
    return false;
}

/// The header names the connection and the packet. A sealed Opening has the longest.
std::size_t fingerprint(ByteSpan datagram) {
    const ByteSpan packet = packet_inside(datagram);
    const std::string_view text(reinterpret_cast<const char*>(packet.data()), packet.size());
    return std::hash<std::string_view>{}(text.substr(0, 192));
}

/// A class 0 message has no outcome to tell that its receiver refused it. One that has forgotten a
/// channel's keys refuses whatever is older than any of them.
bool may_be_stale(const Record& record, Time now) {
    const auto is_newer = [&](const auto& item) {
        return item.second->channel == record.channel && item.second->serial > record.serial;
    };
    return !record.reliable() &&
           (now >= record.expires_at ||
            (record.key && std::ranges::any_of(record.flow->by_key, is_newer)));
}

} // namespace

void Wiretap::on_event(Life& life, const Event& event) {
    if (const auto* sent = std::get_if<event::PacketSent>(&event.detail)) {
        on_sent(life, *sent);
    } else if (const auto* received = std::get_if<event::PacketReceived>(&event.detail)) {
        repair_.on_received(life, *received);
        if (received->kind != PacketKind::Data || received->duplicate) {
            return;
        }
        if (auto packet = whole_messages_by_datagram_.extract(fingerprint(received->bytes))) {
            std::ranges::copy(packet.mapped(), std::back_inserter(arrived_by_life_[life.number]));
        }
    } else if (const auto* rebuilt = std::get_if<event::PacketRebuilt>(&event.detail)) {
        repair_.on_rebuilt(life, rebuilt->number);
    }
}

void Wiretap::on_sent(const Life& life, const event::PacketSent& packet) {
    std::vector<Record*> whole;
    for (const event::Carried& carried : packet.messages) {
        Record* const record = ledger_.find(life, carried.id);
        if (!record) {
            continue; // Membership's own.
        }
        // Though a newer one has its key, one that has been begun may be finished, and class 2 may
        // keep its place so that the key does not starve.
        const bool withdrawn =
            record->replaced && !record->transmitted && record->cls != Class::ReliableOrdered;
        world_.require(world_.now() < record->expires_at && !withdrawn && !record->outcome,
                       "2 sent after its end", *record);
        if (!is_fragment(packet, carried)) {
            world_.require(record->reliable() || !record->transmitted, "class 0 resent", *record);
            if (record->owed || !record->reliable()) {
                whole.push_back(record);
            }
        }
        record->transmitted = true;
    }
    if (!whole.empty()) {
        whole_messages_by_datagram_[fingerprint(packet.bytes)] = std::move(whole);
    }
}

void Wiretap::check_arrivals(const Life& life) {
    repair_.check(life);
    std::vector<Record*>& arrived = arrived_by_life_[life.number];
    if (life.deaf_until == never || !life.running()) {
        // While they wait, class 0 messages may give way to newer ones.
        std::erase_if(arrived, [](const Record* record) { return !record->reliable(); });
        return;
    }
    std::erase_if(arrived, [this](const Record* record) {
        const Flow& flow = *record->flow;
        const bool given_up = !flow.from->running() || flow.timed_out_at >= record->sent_at ||
                              flow.severed(world_.now()) || flow.reverse->severed(world_.now());
        const bool gave_way = !record->reliable() &&
                              std::max(flow.to->deaf_until, flow.to->threw_at) >= record->sent_at;
        if (record->delivered || given_up || gave_way || may_be_stale(*record, world_.now())) {
            return true;
        }
        world_.require(may_wait(*record), "1 held up", *record, " has arrived");
        return false;
    });
}

bool Wiretap::may_wait(const Record& record) const {
    if (record.cls != Class::ReliableOrdered) {
        return false;
    }
    for (const Record* earlier : record.flow->channels[record.channel].ordered) {
        if (earlier == &record) {
            break;
        }
        if (earlier->transmitted && earlier->outcome != Outcome::Dropped) {
            return true;
        }
        // Given up while half sent, it leaves a gap that the receiver has yet to hear of.
        if (earlier->transmitted && record.flow->timed_out_at >= earlier->sent_at) {
            return true;
        }
    }
    return false;
}

} // namespace taut::mesh
