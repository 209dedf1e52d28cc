#include "lanes/send_lane.h"

namespace taut::detail {
namespace {

void note_carried(const Outgoing& message, bool resent, Manifest& manifest) {
    if (manifest.observed) {
        manifest.carried.push_back(
            {message.id, message.lane.cls(), message.lane.channel(), message.sequence, resent});
    }
}

} // namespace

SendLane::~SendLane() {
    restart(0);
    drop_waiting();
}

[[gnu::noinline]] void SendLane::cancel(Outgoing& message) {
    assert(message.lane == lane_ && !message.withdrawn);
    if (&message == partial_) {
        partial_ = nullptr;
    }
    if (!message.started) {
        dequeue(message);
        watch_backlog();
    }
    if (!message.started || !lane_.reliable()) {
        buffer_.finish(message, Outcome::Dropped);
        return;
    }
    buffer_.withdraw(message);
    Piece* const last = resends_.empty() ? nullptr : &resends_.back().piece;
    if (last != nullptr && last->kind == Piece::Kind::Skip &&
        last->sequence + last->count == message.sequence) {
        ++last->count;
    } else {
        resends_.push_back({{message.sequence, 1, 0, lane_, Piece::Kind::Skip}, std::nullopt});
    }
}

void SendLane::dequeue(Outgoing& message) {
    waiting_.remove(message);
    backlog_ -= message.weight();
}

void SendLane::clear_resends() {
    while (!resends_.empty()) {
        backlog_ -= resends_.pop_front().weight;
    }
}

bool SendLane::may_start(const Outgoing* message) const {
    return message != nullptr && credit_.covers(*message, started_charge_);
}

bool SendLane::can_write() const {
    const Outgoing* const next = waiting_.front();
    return has_old_work() || may_start(next) || (next != nullptr && credit_.peer_refuses(*next));
}

void SendLane::write(wire::Writer& out, Manifest& manifest) {
    if (!has_old_work() && !shedding_ && (!write_whole_messages(out, manifest) || !has_work())) {
        return;
    }
    wire::Writer rest = out; // An address that escapes would keep `out` from registers.
    write_any(rest, manifest);
    out = rest;
    if (shedding_ && !has_work()) {
        shedding_->overload.on_empty();
    }
}

[[gnu::noinline]] void SendLane::write_any(wire::Writer& out, Manifest& manifest) {
    for (; !resends_.empty(); backlog_ -= resends_.pop_front().weight) {
        Resend& resend = resends_.front();
        if (resend.piece.starts_packet && manifest.replaces) {
            return;
        }
        resend.piece.starts_packet = false;
        const std::size_t size_before = out.size();
        const bool finished = write_resend(out, resend.piece, manifest);
        if (out.size() > size_before && !manifest.replaces) {
            manifest.replaces = resend.lost_packet;
        }
        if (!finished) {
            return;
        }
    }
    for (bool room_left = true; room_left;) {
        if (shedding_ && partial_ == nullptr) {
            shed_before_starting(manifest);
        }
        Outgoing* const next = waiting_.front();
        if (partial_ != nullptr) {
            room_left = write_partial(out, manifest);
        } else if (next != nullptr && credit_.peer_refuses(*next)) {
            cancel(*next);
        } else if (!may_start(next)) {
            return;
        } else if (!credit_.must_fragment(*next)) {
            room_left = write_whole_messages(out, manifest);
        } else if (wire::fragment_capacity(fragment_room(out, Preamble(*next, manifest)),
                                           next_sequence(), next->size, 0) == 0) {
            room_left = false;
        } else {
            begin_fragments(*next, manifest);
        }
    }
}

void SendLane::begin_fragments(Outgoing& message, const Manifest& manifest) {
    message.fragmented = true;
    start(message);
    partial_ = &message;
    partial_offset_ = 0;
    if (shedding_) {
        shedding_->triage.on_begun(message, manifest);
    }
}

void SendLane::start(Outgoing& message) {
    assert(&message == waiting_.front() && !message.withdrawn && partial_ == nullptr);
    dequeue(message);
    message.started = true;
    message.sequence = next_sequence();
    if (lane_.reliable()) {
        started_.push_back(&message);
        started_charge_ += message.charge();
        credit_.take(message);
    } else {
        ++first_started_;
    }
    if (message.keyed || shedding_) {
        note_started(message);
    }
}

void SendLane::on_fully_written(Outgoing& message) {
    if (!lane_.reliable()) {
        buffer_.finish(message, Outcome::Unknown);
    }
}

void SendLane::record(const Piece& piece, Manifest& manifest) const {
    if (lane_.reliable() && piece.count > 0) {
        manifest.pieces.push_back(piece);
    }
}

bool SendLane::write_whole_messages(wire::Writer& out, Manifest& manifest) {
    const std::uint64_t first = next_sequence();
    RunWriter run(out, lane_, first, manifest);
    bool room_left = true;
    for (Outgoing* next = waiting_.front(); may_start(next) && !credit_.must_fragment(*next) &&
                                            !credit_.peer_refuses(*next) && run.suits(*next);
         next = waiting_.front()) {
        room_left = run.add(*next);
        if (!room_left) {
            break;
        }
        start(*next);
        note_carried(*next, false, manifest);
        on_fully_written(*next);
    }
    record({first, run.count(), 0, lane_, Piece::Kind::Messages}, manifest);
    return room_left;
}

std::uint32_t SendLane::write_fragment(wire::Writer& out, const Outgoing& message,
                                       wire::Range bytes, Manifest& manifest) {
    const Preamble preamble(message, manifest);
    const auto offset = static_cast<std::uint32_t>(bytes.begin);
    const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(
        bytes.end - offset, wire::fragment_capacity(fragment_room(out, preamble), message.sequence,
                                                    message.size, offset)));
    if (count > 0) {
        out.bytes(preamble.bytes());
        wire::write_frame(out, wire::Fragment{lane_, message.sequence, message.size, offset,
                                              message.payload().subspan(offset, count)});
        record({message.sequence, count, offset, lane_, Piece::Kind::Fragment}, manifest);
        note_carried(message, &message != partial_ || offset < partial_offset_, manifest);
        if (message.superseded && lane_.reliable()) {
            shedding().superseded[message.sequence].packets_below = manifest.number + 1;
        }
    }
    return count;
}

bool SendLane::write_partial(wire::Writer& out, Manifest& manifest) {
    partial_offset_ += write_fragment(out, *partial_, {partial_offset_, partial_->size}, manifest);
    if (partial_offset_ < partial_->size) {
        return false;
    }
    if (shedding_) {
        shedding_->triage.on_written(*partial_, manifest.sent);
    }
    on_fully_written(*std::exchange(partial_, nullptr));
    return true;
}

Outgoing* SendLane::still_wanted(std::uint64_t sequence) {
    if (sequence < first_started_) {
        return nullptr;
    }
    Outgoing* const message = started_[static_cast<std::size_t>(sequence - first_started_)];
    return message->withdrawn ? nullptr : message;
}

bool SendLane::write_resend(wire::Writer& out, Piece& piece, Manifest& manifest) {
    if (piece.kind == Piece::Kind::Messages) {
        return resend_messages(out, piece, manifest);
    }
    if (piece.kind == Piece::Kind::Fragment) {
        return resend_fragment(out, piece, manifest);
    }
    const wire::Range sequences{piece.sequence, piece.sequence + piece.count};
    if (sequences.end <= first_started_) {
        return true;
    }
    if (!wire::write_frame(out, wire::Skip{lane_, sequences})) {
        return false;
    }
    record(piece, manifest);
    return true;
}

bool SendLane::resend_messages(wire::Writer& out, Piece& piece, Manifest& manifest) {
    for (bool room_left = true; piece.count > 0;) {
        if (!room_left) {
            return false;
        }
        const Outgoing* const message = still_wanted(piece.sequence);
        if (message != nullptr && piece.offset == 0 && !credit_.must_fragment(*message)) {
            room_left = resend_run(out, piece, manifest);
            continue;
        }
        if (message != nullptr) { // The path has narrowed since it went whole.
            piece.offset += write_fragment(out, *message, {piece.offset, message->size}, manifest);
            if (piece.offset < message->size) {
                return false;
            }
        }
        piece.offset = 0;
        ++piece.sequence;
        --piece.count;
    }
    return true;
}

bool SendLane::resend_run(wire::Writer& out, Piece& piece, Manifest& manifest) {
    const std::uint64_t first = piece.sequence;
    RunWriter run(out, lane_, first, manifest);
    bool room_left = true;
    for (; piece.count > 0; ++piece.sequence, --piece.count) {
        const Outgoing* const message = still_wanted(piece.sequence);
        if (message == nullptr || !run.suits(*message) || credit_.must_fragment(*message)) {
            break;
        }
        room_left = run.add(*message);
        if (!room_left) {
            break;
        }
        note_carried(*message, true, manifest);
    }
    record({first, run.count(), 0, lane_, Piece::Kind::Messages}, manifest);
    return room_left;
}

bool SendLane::resend_fragment(wire::Writer& out, Piece& piece, Manifest& manifest) {
    const Outgoing* const message = still_wanted(piece.sequence);
    if (message == nullptr) {
        return true;
    }
    const std::uint32_t written =
        write_fragment(out, *message, {piece.offset, piece.offset + piece.count}, manifest);
    piece.offset += written;
    piece.count -= written;
    return piece.count == 0;
}

void SendLane::on_lost(const Piece& piece, std::uint64_t packet) {
    assert(piece.lane == lane_ && lane_.reliable() && piece.sequence < next_sequence());
    std::size_t weight = piece.kind == Piece::Kind::Fragment ? piece.count : 0;
    for (std::uint32_t i = 0; piece.kind == Piece::Kind::Messages && i < piece.count; ++i) {
        const Outgoing* const message = still_wanted(piece.sequence + i);
        weight += message != nullptr ? message->weight() : 0;
    }
    resends_.push_back({piece, packet, weight});
    backlog_ += weight;
}

void SendLane::on_dropped(wire::Range sequences) {
    const std::uint64_t begin = std::max({sequences.begin, first_started_, drops_known_below_});
    const std::uint64_t end = std::min(sequences.end, next_sequence());
    for (std::uint64_t at = begin; at < end; ++at) {
        started_[static_cast<std::size_t>(at - first_started_)]->dropped = true;
    }
    drops_known_below_ = std::max(drops_known_below_, end);
}

void SendLane::on_delivered(std::uint64_t below) {
    while (first_started_ < below && !started_.empty() && started_.front() != partial_) {
        release_oldest(started_.front()->dropped ? Outcome::Dropped : Outcome::Delivered);
    }
}

void SendLane::release_oldest(Outcome outcome) {
    Outgoing& message = *started_.pop_front();
    assert(message.sequence == first_started_ && &message != partial_);
    ++first_started_;
    started_charge_ -= message.charge();
    credit_.give_back(message);
    buffer_.finish(message, outcome);
}

bool SendLane::abandon_started() {
    bool any = false;
    for (std::size_t i = 0; i < started_.size(); ++i) {
        Outgoing& message = *started_[i];
        any = any || !message.reported;
        // With its last fragment never sent, it cannot have been delivered.
        buffer_.report(message, &message == partial_ ? Outcome::Dropped : Outcome::Unknown);
    }
    if (partial_ != nullptr && !lane_.reliable()) {
        cancel(*partial_);
    }
    partial_ = nullptr;
    clear_resends();
    if (shedding_) {
        shedding_->superseded.clear();
    }
    if (!started_.empty()) {
        const auto count = static_cast<std::uint32_t>(started_.size());
        resends_.push_back({{first_started_, count, 0, lane_, Piece::Kind::Skip}, std::nullopt});
    }
    return any;
}

void SendLane::drop_waiting() {
    while (waiting_.front() != nullptr) {
        cancel(*waiting_.front());
    }
}

void SendLane::restart(std::uint64_t first_sequence) {
    abandon_started();
    while (!started_.empty()) {
        release_oldest(Outcome::Unknown);
    }
    assert(started_charge_ == 0 && partial_ == nullptr);
    clear_resends();
    first_started_ = first_sequence;
    drops_known_below_ = 0;
}

void SendLane::trim() {
    started_.trim();
    resends_.trim();
}

} // namespace taut::detail
