#include "swim/courier.h"

#include <algorithm>
#include <ranges>

#include "swim/proofs.h"
#include "wire/address.h"
#include "wire/part_packet.h"

namespace taut::membership {
namespace {

using std::chrono::microseconds;

constexpr std::size_t max_header_size = 18 + wire::max_varint_size + 4 + wire::max_address_size;
constexpr std::size_t max_parcels = 1024;
constexpr std::size_t max_parcels_before_challenge = 256;
constexpr std::size_t max_questions = 1024;
constexpr Duration question_lifetime = std::chrono::seconds(10);

/// An IP MTU of 576, less IPv6's and UDP's headers. Membership does not search for a larger one.
constexpr std::size_t smallest_path = 528;

std::size_t safe_body(std::size_t longest, std::size_t overhead) {
    const std::size_t least = longest / wire::max_parts + wire::part_header_size;
    const std::size_t taken =
        overhead + wire::route_header_size(wire::max_relays) + wire::checksum_size;
    return std::max(smallest_path - std::min(smallest_path, taken), least);
}

} // namespace

Courier::Courier(Context& context, RumourQueue& rumours, wire::Checksum checksum,
                 std::size_t max_datagram, std::size_t overhead)
    : context_(context), rumours_(rumours), checksum_(checksum),
      max_datagram_(context.notary != nullptr
                        ? max_signed_gossip - detail::Notary::signature_overhead
                        : std::min(max_datagram, max_gossip_datagram)),
      safe_body_(
          safe_body(context.notary != nullptr ? max_signed_gossip : max_gossip_datagram, overhead)),
      born_(context.now) {}

Stamp Courier::send(const Endpoint& to, GossipHeader header, std::span<const Record> records) {
    assert(header.kind != GossipKind::Challenge && !context_.presence.is(Stage::Gone));
    header.from = context_.self().life;
    header.stamp = next_stamp();
    if (header.kind == GossipKind::Ping || header.kind == GossipKind::Introduce) {
        remember({header.stamp, header.kind, to});
    }
    if (header.kind == GossipKind::Introduce) {
        last_introduction_ = header.stamp;
    }
    records_.clear();
    const Entry* const receiver = context_.table.find(header.to);
    const bool accused = receiver && receiver->member.state != MemberState::Alive;
    const bool has_records = !records.empty() || accused || !rumours_.empty();
    const std::size_t inseparable =
        has_records ? choose_records(header.kind, receiver, records) : 0;
    if (header.kind == GossipKind::News && records_.empty() && !header.seen) {
        return header.stamp;
    }
    Packet packet{{to, receiver ? receiver->path.route.local : Endpoint{}}};
    if (to == way_back_.remote) {
        packet = {.route = way_back_, .back = via_back_};
    }
    // An answer takes the member's route too: where its packet came from may not be reachable.
    const bool is_routed = receiver && (to == receiver->member.endpoint || to == way_back_.remote);
    packet.member = is_routed && !handshaking_ ? header.to : 0;
    post_all(packet, header, inseparable);
    return header.stamp;
}

void Courier::send_bulletins(const Entry& to) {
    const Life life = to.member.life;
    post({.route = to.direct_route(), .member = life},
         {GossipKind::News, life, context_.self().life, next_stamp()}, {}, true);
}

void Courier::challenge(const Endpoint& to, const GossipHeader& ping, std::uint32_t cookie) {
    if (parcels_.size() >= max_parcels_before_challenge) {
        return; // The transport is full, and the rest of the queue is kept for members.
    }
    post({{to, way_back_.local}},
         {.kind = GossipKind::Challenge,
          .to = ping.from,
          .from = context_.self().life,
          .stamp = ping.stamp,
          .cookie = cookie,
          .seen = ping.to == 0 ? std::optional(to) : std::nullopt},
         {});
}

Duration Courier::age(Stamp stamp) const {
    return microseconds(clock() - std::min(stamp, clock()));
}

std::optional<Courier::Question> Courier::take_question(GossipKind kind, Stamp stamp) {
    const auto places = std::views::iota(std::size_t{0}, questions_.size());
    const auto found = std::ranges::lower_bound(
        places, stamp, {}, [this](std::size_t place) { return questions_[place].stamp; });
    if (found == places.end() || questions_[*found].stamp != stamp ||
        questions_[*found].kind != kind || age(stamp) > question_lifetime) {
        return std::nullopt;
    }
    const Question question = questions_[*found];
    questions_.erase(*found);
    return question;
}

Stamp Courier::clock() const {
    return static_cast<Stamp>((context_.now - born_) / microseconds(1));
}

/// Gives how many of them, from the first, are not rumours.
std::size_t Courier::choose_records(GossipKind kind, const Entry* receiver,
                                    std::span<const Record> wanted) {
    std::size_t room = max_datagram_ - max_header_size - wire::checksum_size;
    const auto add = [&](const Record& record) {
        if (encoded_size(record) <= room && std::ranges::count(records_, record) == 0) {
            room -= encoded_size(record);
            records_.push_back(record);
        }
    };
    std::ranges::for_each(wanted, add);

    if (!receiver) {
        return records_.size();
    }
    // Lifeguard's buddy system: the accused is the one member that must hear of it.
    const MemberState state = receiver->member.state;
    // A leaving node takes no refutation in, so two of them would accuse each other without end.
    if (!context_.presence.is(Stage::Departing) &&
        (state == MemberState::Suspect || state == MemberState::Dead)) {
        add(record_of(receiver->member));
    }
    const std::size_t inseparable = records_.size();
    if (state != MemberState::Alive) {
        return inseparable;
    }
    if (kind == GossipKind::News) {
        rumours_.take_for_push(records_, room);
    } else if ((kind == GossipKind::Ping || kind == GossipKind::Ack) && !receiver->relayed) {
        // A relay that is short of room drops news first, and could not if it rode on probes.
        rumours_.take_for_piggyback(records_, room);
    }
    return inseparable;
}

/// Rumours that do not fit a small datagram follow as news, so that no probe depends on them.
void Courier::post_all(const Packet& to, GossipHeader header, std::size_t inseparable) {
    const std::size_t seal = context_.notary != nullptr ? detail::Notary::seal_overhead : 0;
    std::span<const Record> left = records_;
    do {
        std::size_t count = 0;
        for (std::size_t size = max_header_size + seal; count < left.size(); ++count) {
            size += encoded_size(left[count]);
            const bool must_take =
                count < inseparable || (count == 0 && header.kind == GossipKind::News);
            if (size > safe_body_ && !must_take) {
                break;
            }
        }
        post(to, header, left.first(count));
        left = left.subspan(count);
        inseparable = 0;
        header = {GossipKind::News, header.to, header.from, left.empty() ? 0 : next_stamp()};
    } while (!left.empty());
}

void Courier::post(const Packet& to, const GossipHeader& header, std::span<const Record> records,
                   bool with_bulletins) {
    if (parcels_.size() >= max_parcels) {
        return; // The transport has been full for long, and this is as good as lost.
    }
    body_.resize(max_datagram_ - wire::checksum_size +
                 (context_.notary != nullptr ? detail::Notary::most_overhead : 0));
    wire::Writer out(body_);
    write_header(out, header);
    const std::size_t header_size = out.size();
    for (const Record& record : records) {
        write_record(out, record);
    }
    if (context_.reports_routine) {
        report_sent(header.kind, to.route.remote, out.written(), records);
    }
    const ByteSpan body = ByteSpan(body_).first(
        context_.notary != nullptr ? notarize(header, header_size, out.size(), with_bulletins)
                                   : out.size());
    if (body.size() <= safe_body_) {
        queue(to, body);
    } else {
        post_in_parts(to, body);
    }
}

/// A seal needs each end to know the other's record, so a handshake is signed instead. The header
/// stays readable, for a receiver that turns out not to know this life.
std::size_t Courier::notarize(const GossipHeader& header, std::size_t header_size, std::size_t size,
                              bool with_bulletins) {
    detail::Notary& notary = *context_.notary;
    if (header.kind == GossipKind::Challenge || header.to == 0) {
        return notary.leave_open(body_, size);
    }
    const Entry* const receiver = context_.table.find(header.to);
    if (receiver == nullptr || header.kind == GossipKind::Introduce ||
        (header.kind == GossipKind::Ack && handshaking_)) {
        return notary.sign(body_, size);
    }
    return notary.seal(body_, size, header_size, signer_of(receiver->member), with_bulletins);
}

void Courier::post_in_parts(const Packet& to, ByteSpan body) {
    const std::size_t most = safe_body_ - wire::part_header_size;
    wire::Part part{.whole = wire::crc32c(body),
                    .count = static_cast<std::uint8_t>((body.size() + most - 1) / most),
                    .bytes = {}};
    std::array<std::byte, smallest_path> buffer{};
    for (; !body.empty(); ++part.index) {
        part.bytes = body.first(std::min(most, body.size()));
        body = body.subspan(part.bytes.size());
        wire::Writer out(buffer);
        wire::write_packet(out, part);
        queue(to, out.written());
    }
}

void Courier::queue(const Packet& to, ByteSpan body) {
    if (bytes_.size() < used_ + body.size() && !parcels_.empty()) {
        close_gap();
    }
    bytes_.resize(std::max(bytes_.size(), used_ + body.size()));
    wire::Writer(std::span(bytes_).subspan(used_)).bytes(body);
    Parcel& parcel = parcels_.append() = {to, used_};
    parcel.packet.size = body.size();
    used_ += body.size();
    ++context_.stats.gossip_sent;
    context_.stats.gossip_bytes_sent += body.size() + wire::checksum_size;
}

std::optional<Courier::Packet> Courier::next_packet() const {
    return parcels_.empty() ? std::nullopt : std::optional(parcels_.front().packet);
}

void Courier::take_packet(std::span<std::byte> body) {
    const Parcel next = parcels_.pop_front();
    wire::Writer(body).bytes(ByteSpan(bytes_).subspan(next.offset, next.packet.size));
    used_ = parcels_.empty() ? 0 : used_;
}

void Courier::report_sent(GossipKind kind, const Endpoint& to, ByteSpan body,
                          std::span<const Record> records) const {
    std::vector<std::byte> datagram(body.size() + wire::checksum_size);
    wire::Writer(datagram).bytes(body);
    checksum_.fill(datagram);
    std::vector<event::Rumour> rumours(records.size());
    std::ranges::transform(records, rumours.begin(), rumour_of);
    context_.report(event::GossipSent{kind, to, datagram, rumours});
}

/// Moves the waiting datagrams to the front, or a transport that never quite catches up would have
/// the buffer grow without end.
void Courier::close_gap() {
    const std::size_t gap = parcels_.front().offset;
    if (gap == 0) {
        return;
    }
    bytes_.erase(bytes_.begin(), bytes_.begin() + static_cast<std::ptrdiff_t>(gap));
    used_ -= gap;
    for (std::size_t i = 0; i < parcels_.size(); ++i) {
        parcels_[i].offset -= gap;
    }
}

void Courier::remember(const Question& question) {
    questions_.append() = question;
    while (questions_.size() > max_questions || age(questions_.front().stamp) > question_lifetime) {
        questions_.pop_front();
    }
}

} // namespace taut::membership
