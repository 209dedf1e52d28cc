#include "lanes/outbox.h"

namespace taut::detail {
namespace {

constexpr std::uint64_t most_light_backlog = 1024;

/// Virtual times stay close together, so their difference is right even after they wrap.
std::int64_t lead(std::uint64_t time, std::uint64_t other) {
    return static_cast<std::int64_t>(time - other);
}

} // namespace

Outbox::Scheduled::Scheduled(wire::Lane id, std::uint64_t first_sequence, Outbox& outbox)
    : lane(id, first_sequence, outbox.buffer_, outbox.credit_),
      virtual_time(outbox.virtual_clock_) {}

Outbox::Outbox(Context& context) : settings_(context.settings), buffer_(context) {
    on_priorities_changed();
}

unsigned Outbox::priority_of(wire::Lane lane) const {
    if (lane.channel() < channel_count) {
        return settings_.priorities[lane.channel()];
    }
    const Scheduled* const scheduled = lane.of_service() ? find(lane) : nullptr;
    return scheduled != nullptr ? settings_.priorities[scheduled->ranks_as] : highest_priority;
}

void Outbox::rank_as(wire::Lane lane, std::uint8_t channel) {
    assert(lane.of_service() && channel < channel_count);
    find_or_add(lane).ranks_as = channel;
    background_ &= ~lane.bit();
    background_ |= priority_of(lane) < settings_.top_priority ? lane.bit() : 0;
}

std::uint64_t Outbox::waiting_bytes(wire::Lane lane) const {
    const Scheduled* const scheduled = find(lane);
    return scheduled != nullptr ? scheduled->lane.backlog() : 0;
}

void Outbox::on_priorities_changed() {
    background_ = 0;
    for (std::size_t index = 0; index < wire::Lane::count; ++index) {
        const wire::Lane lane(index);
        background_ |= priority_of(lane) < settings_.top_priority ? lane.bit() : 0;
    }
}

Outbox::Scheduled* Outbox::find(wire::Lane lane) const {
    return lane.index() < lanes_.size() ? lanes_[lane.index()].scheduled.get() : nullptr;
}

void Outbox::add_lane(wire::Lane lane) {
    while (lanes_.size() <= lane.index()) {
        lanes_.push_back({nullptr, settings_.first_number});
    }
    Place& place = lanes_[lane.index()];
    place.scheduled = std::make_unique<Scheduled>(lane, place.idle_sequence, *this);
}

Outbox::Scheduled& Outbox::find_or_add(wire::Lane lane) {
    if (find(lane) == nullptr) {
        add_lane(lane);
    }
    return *lanes_[lane.index()].scheduled;
}

Outbox::Scheduled& Outbox::activate(wire::Lane lane) {
    active_ |= lane.bit();
    return find_or_add(lane);
}

SendResult Outbox::accept(wire::Lane lane, ByteSpan payload) {
    const bool admitted = lane.reliable()
                              ? buffer_.admit(lane, payload.size(), nullptr)
                              : find_or_add(lane).lane.admit_unreliable(payload, batch_);
    if (!admitted) {
        return {SendStatus::WouldBlock};
    }
    Outgoing& message = buffer_.store(lane, payload);
    activate(lane).lane.push(message);
    return {SendStatus::Ok, message.id};
}

[[gnu::noinline]] SendResult Outbox::accept_perishable(wire::Lane lane, ByteSpan payload,
                                                       const Limits& limits) {
    const std::uint64_t key = limits.key.value_or(0);
    Outgoing* stale = limits.key && limits.replaces ? buffer_.find(lane.channel(), key) : nullptr;
    if (!buffer_.admit(lane, payload.size(), stale)) {
        return {SendStatus::WouldBlock};
    }
    for (; stale != nullptr && stale->lane != lane; stale = buffer_.find(lane.channel(), key)) {
        activate(stale->lane).lane.shed(*stale);
    }
    Outgoing& message = buffer_.store(lane, payload);
    buffer_.index(message, limits);
    if (stale != nullptr) {
        activate(lane).lane.replace(*stale, message);
        superseding_ |= lane.bit();
    } else if (limits.key) {
        activate(lane).lane.push_keyed(message);
    } else {
        activate(lane).lane.push(message);
    }
    return {SendStatus::Ok, message.id};
}

void Outbox::expire(Time now) {
    ++batch_;
    while (next_expiry() <= now) {
        Outgoing& message = buffer_.first_to_expire();
        activate(message.lane).lane.expire(message);
    }
}

[[gnu::noinline]] void Outbox::review_superseded(const Manifest& manifest) {
    for (std::uint64_t left = superseding_; left != 0; left &= left - 1) {
        Scheduled& scheduled = lowest_of(left);
        if (!scheduled.lane.review_superseded(manifest)) {
            superseding_ &= ~scheduled.bit();
        }
        active_ |= scheduled.lane.has_work() ? scheduled.bit() : 0;
    }
}

void Outbox::connect(const wire::Introduction& peer) {
    assert(!credit_.in_use());
    credit_ = Credit(peer.credit, std::min<std::size_t>(peer.max_message, settings_.max_message));
    set_limit(buffer_.limit());
}

void Outbox::set_limit(std::size_t bytes) {
    buffer_.set_limit(bytes);
    // Withdrawn messages are held against credit alone, so the peer's word is not its only limit.
    credit_.keep_within(std::uint64_t{channel_count} * buffer_.limit());
}

void Outbox::disconnect() {
    bool any_unknown = false;
    for_each_lane([&](SendLane& lane) {
        any_unknown = lane.abandon_started() || any_unknown;
        lane.restart(settings_.first_number);
    });
    for (Place& place : lanes_) {
        place.idle_sequence = settings_.first_number;
    }
    if (any_unknown) {
        give_up();
    }
    owes_settled_ = 0;
    assert(!credit_.in_use());
}

void Outbox::give_up() {
    for_each_lane([](SendLane& lane) {
        lane.abandon_started();
        lane.drop_waiting();
    });
}

Outbox::Scheduled& Outbox::lowest_of(std::uint64_t lanes) const {
    return *lanes_[static_cast<std::size_t>(std::countr_zero(lanes))].scheduled;
}

bool Outbox::can_write(std::uint64_t lanes) const {
    for (std::uint64_t left = active_ & lanes; left != 0; left &= left - 1) {
        if (lowest_of(left).lane.can_write()) {
            return true;
        }
    }
    return false;
}

std::uint64_t Outbox::waiting_bytes() const {
    std::uint64_t bytes = 0;
    for (std::uint64_t left = active_; left != 0; left &= left - 1) {
        bytes += lowest_of(left).lane.backlog();
    }
    return bytes;
}

std::uint64_t Outbox::light_lanes() const {
    std::uint64_t light = 0;
    bool any_heavy = false;
    for (std::uint64_t left = active_; left != 0; left &= left - 1) {
        const Scheduled& scheduled = lowest_of(left);
        if (scheduled.lane.backlog() > most_light_backlog) {
            any_heavy = true;
        } else if (scheduled.lane.can_write()) {
            light |= scheduled.bit();
        }
    }
    return any_heavy ? light : 0;
}

bool Outbox::blocked_by_credit() const {
    return waiting_bytes() > 0 && !can_write(active_);
}

/// A lane with no rival is picked even if it cannot write, which it finds out soon enough.
Outbox::Scheduled* Outbox::pick(std::uint64_t lanes) const {
    const std::uint64_t rivals = active_ & lanes;
    if ((rivals & (rivals - 1)) != 0) {
        return pick_fairly(rivals);
    }
    return rivals == 0 ? nullptr : &lowest_of(rivals);
}

Outbox::Scheduled* Outbox::pick_fairly(std::uint64_t lanes) const {
    const auto rank = [this](const Scheduled& scheduled) {
        // A lane that has been idle or blocked gets no credit for that time.
        const std::int64_t ahead = lead(scheduled.virtual_time, virtual_clock_);
        return std::pair(std::max<std::int64_t>(ahead, 0),
                         highest_priority - priority_of(scheduled.lane.id()));
    };
    Scheduled* best = nullptr;
    for (std::uint64_t left = lanes; left != 0; left &= left - 1) {
        Scheduled& candidate = lowest_of(left);
        if (candidate.lane.can_write() && (best == nullptr || rank(candidate) < rank(*best))) {
            best = &candidate;
        }
    }
    return best;
}

void Outbox::write(wire::Writer& out, std::uint64_t lanes, Manifest& manifest) {
    if (superseding_ != 0) {
        review_superseded(manifest);
    }
    for (Scheduled* next = pick(lanes); next != nullptr; next = pick(lanes)) {
        lanes &= ~next->bit();
        const std::size_t size_before = out.size();
        next->lane.write(out, manifest);
        if (!next->lane.has_work()) {
            active_ &= ~next->bit();
        }
        const std::uint64_t written = out.size() - size_before;
        if (written == 0) {
            continue;
        }
        // Only a packet's first lane moves the clock: the others just fill what it left.
        const bool is_ahead = lead(next->virtual_time, virtual_clock_) > 0;
        const std::uint64_t start = is_ahead ? next->virtual_time : virtual_clock_;
        virtual_clock_ = manifest.lanes == 0 ? start : virtual_clock_;
        next->virtual_time = start + (written << (highest_priority - priority_of(next->lane.id())));
        manifest.lanes |= next->bit();
    }
}

void Outbox::write_settled(wire::Writer& out) {
    for (; owes_settled_ != 0; owes_settled_ &= owes_settled_ - 1) {
        const wire::Lane lane(static_cast<std::size_t>(std::countr_zero(owes_settled_)));
        const auto& [scheduled, idle_sequence] = lanes_[lane.index()];
        const std::uint64_t below = scheduled ? scheduled->lane.settled_below() : idle_sequence;
        if (!wire::write_frame(out, wire::Settled{lane, below})) {
            return;
        }
    }
}

void Outbox::on_lost(const Piece& piece, std::uint64_t packet) {
    activate(piece.lane).lane.on_lost(piece, packet);
}

void Outbox::on_dropped(const wire::Dropped& frame) {
    if (Scheduled* const scheduled = find(frame.lane)) {
        scheduled->lane.on_dropped(frame.range);
    }
    owes_settled_ |= frame.lane.index() < lanes_.size() ? frame.lane.bit() : 0;
}

void Outbox::on_delivered(const wire::Delivered& frame) {
    if (Scheduled* const scheduled = find(frame.lane)) {
        scheduled->lane.on_delivered(frame.below);
    }
}

void Outbox::trim() {
    for (auto& [scheduled, idle_sequence] : lanes_) {
        if (scheduled && scheduled->lane.is_idle()) {
            idle_sequence = scheduled->lane.settled_below();
            active_ &= ~scheduled->bit();
            superseding_ &= ~scheduled->bit();
            scheduled.reset();
        } else if (scheduled) {
            scheduled->lane.trim();
        }
    }
    buffer_.trim();
}

} // namespace taut::detail
