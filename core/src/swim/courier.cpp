#include "swim/courier.h"

#include <algorithm>
#include <ranges>

#include "wire/address.h"

namespace taut::membership {
namespace {

using std::chrono::microseconds;

constexpr std::size_t max_header_size = 18 + wire::max_varint_size + 4 + wire::max_address_size;
constexpr std::size_t max_parcels = 1024;
constexpr std::size_t max_parcels_before_challenge = 256;
constexpr std::size_t max_questions = 1024;
constexpr Duration question_lifetime = std::chrono::seconds(10);

} // namespace

Courier::Courier(Context& context, RumourQueue& rumours, wire::Checksum checksum,
                 std::size_t max_datagram)
    : context_(context), rumours_(rumours), checksum_(checksum),
      max_datagram_(std::min(max_datagram, max_gossip_datagram)), born_(context.now) {}

Stamp Courier::send(const Endpoint& to, GossipHeader header, std::span<const Record> records) {
    assert(header.kind != GossipKind::Challenge && !context_.presence.is(Stage::Gone));
    last_stamp_ = std::max(last_stamp_ + 1, clock());
    header.from = context_.self().life;
    header.stamp = last_stamp_;
    if (header.kind == GossipKind::Ping || header.kind == GossipKind::Introduce) {
        remember({header.stamp, header.kind, to});
    }
    if (header.kind == GossipKind::Introduce) {
        last_introduction_ = header.stamp;
    }
    records_.clear();
    const Entry* const receiver = context_.table.find(header.to);
    const bool accused = receiver && receiver->member.state != MemberState::Alive;
    if (!records.empty() || accused || !rumours_.empty()) {
        choose_records(header.kind, receiver, records);
    }
    if (header.kind != GossipKind::News || !records_.empty()) {
        const bool answers = to == way_back_.remote;
        post(answers ? way_back_
                     : detail::Route{to, receiver ? receiver->path.route.local : Endpoint{}},
             header);
    }
    return header.stamp;
}

void Courier::challenge(const Endpoint& to, const GossipHeader& ping, std::uint32_t cookie) {
    if (parcels_.size() >= max_parcels_before_challenge) {
        return; // The transport is full, and the rest of the queue is kept for members.
    }
    records_.clear();
    post({to, way_back_.local}, {.kind = GossipKind::Challenge,
                                 .to = ping.from,
                                 .from = context_.self().life,
                                 .stamp = ping.stamp,
                                 .cookie = cookie});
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

void Courier::choose_records(GossipKind kind, const Entry* receiver,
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
        return;
    }
    // Lifeguard's buddy system: the accused is the one member that must hear of it.
    const MemberState state = receiver->member.state;
    // A leaving node takes no refutation in, so two of them would accuse each other without end.
    if (!context_.presence.is(Stage::Departing) &&
        (state == MemberState::Suspect || state == MemberState::Dead)) {
        add(record_of(receiver->member));
    }
    if (state != MemberState::Alive) {
        return;
    }
    if (kind == GossipKind::News) {
        rumours_.take_for_push(records_, room);
    } else if (kind == GossipKind::Ping || kind == GossipKind::Ack) {
        rumours_.take_for_piggyback(records_, room);
    }
}

void Courier::post(const detail::Route& to, const GossipHeader& header) {
    if (parcels_.size() == max_parcels) {
        return; // The transport has been full for long, and this is as good as lost.
    }
    if (bytes_.size() < used_ + max_datagram_ && !parcels_.empty()) {
        close_gap();
    }
    if (bytes_.size() < used_ + max_datagram_) {
        bytes_.resize(used_ + max_datagram_);
    }
    wire::Writer out({bytes_.data() + used_, max_datagram_ - wire::checksum_size});
    write_header(out, header);
    for (const Record& record : records_) {
        write_record(out, record);
    }
    parcels_.append() = {to, used_, out.size()};
    used_ += out.size();

    ++context_.stats.gossip_sent;
    context_.stats.gossip_bytes_sent += out.size() + wire::checksum_size;
    if (context_.reports_routine) {
        report_sent(header.kind, to.remote, out.written());
    }
}

std::optional<Courier::Packet> Courier::write_packet(std::span<std::byte> body) {
    if (parcels_.empty()) {
        return std::nullopt;
    }
    const Parcel next = parcels_.pop_front();
    wire::Writer(body).bytes(ByteSpan(bytes_).subspan(next.offset, next.size));
    used_ = parcels_.empty() ? 0 : used_;
    return Packet{next.to, next.size};
}

void Courier::report_sent(GossipKind kind, const Endpoint& to, ByteSpan body) const {
    std::vector<std::byte> datagram(body.size() + wire::checksum_size);
    std::ranges::copy(body, datagram.begin());
    checksum_.fill(datagram);
    std::vector<event::Rumour> rumours(records_.size());
    std::ranges::transform(records_, rumours.begin(), rumour_of);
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
