#include "tcp/scoreboard.h"

#include "base/heap_sort.h"

namespace taut::lab::tcp {

const Outstanding* Scoreboard::first_lost() const {
    return lost_.empty() ? nullptr : &segments_.at(*lost_.begin());
}

void Scoreboard::on_sent(const Outstanding& segment) {
    segments_[segment.data.begin] = segment;
    lost_.erase(segment.data.begin);
    departures_.push_back({segment.data.begin, segment.number});
}

void Scoreboard::merge_followers(const Outstanding& segment) {
    const auto place = segments_.find(segment.data.begin);
    Range& data = place->second.data;
    auto next = std::next(place);
    while (next != segments_.end() && next->first == data.end &&
           next->second.data.end - data.begin <= mss) {
        data.end = next->second.data.end;
        lost_.erase(next->first);
        next = segments_.erase(next);
    }
}

void Scoreboard::acknowledge(Range range, bool cumulative, Time now, Duration min_rtt,
                             std::vector<Outstanding>& delivered) {
    auto next = segments_.lower_bound(range.begin);
    while (next != segments_.end() && next->second.data.end <= range.end) {
        const Outstanding& segment = delivered.emplace_back(next->second);
        next = segments_.erase(next);
        lost_.erase(segment.data.begin);
        if (!cumulative) {
            sacked_.insert(segment.data.begin);
        }
        note_delivery(segment, now, min_rtt);
        trace_.acked(segment.number, segment.loss.has_value(), in_flight());
    }
    if (cumulative) {
        sacked_.erase(sacked_.begin(), sacked_.lower_bound(range.end));
    }
}

void Scoreboard::note_delivery(const Outstanding& segment, Time now, Duration min_rtt) {
    saw_reordering_ =
        saw_reordering_ || (!segment.resent() && segment.data.end < highest_delivered_);
    highest_delivered_ = std::max(highest_delivered_, segment.data.end);

    // An ack that comes this soon after a resend is for the first transmission.
    const bool ambiguous = segment.resent() && now - segment.sent < min_rtt;
    if (!ambiguous && segment.number >= latest_delivered_) {
        latest_delivered_ = segment.number;
        latest_rtt_ = now - segment.sent;
    }
}

Scoreboard::Detection Scoreboard::detect_losses(Time now, Duration allowance,
                                                std::optional<std::string_view> term) {
    while (!departures_.empty() && !find_in_flight(departures_.front())) {
        departures_.pop_front();
    }
    Detection detection;
    for (const Departure departure : departures_) {
        if (departure.number >= latest_delivered_) {
            break;
        }
        if (Outstanding* segment = find_in_flight(departure)) {
            const Duration remaining = segment->sent + latest_rtt_ + allowance - now;
            if (remaining > Duration{}) {
                detection.wait = remaining;
            } else {
                mark_lost(*segment, "laterAck", term);
                ++detection.lost;
                detection.lost_a_resend = detection.lost_a_resend || segment->resent();
            }
        }
    }
    return detection;
}

void Scoreboard::on_timeout(Time now, Duration allowance, std::string_view term) {
    for (auto& [begin, segment] : segments_) {
        const bool overdue = segment.sent + latest_rtt_ + allowance <= now;
        if (!segment.loss && (overdue || &segment == &first())) {
            mark_lost(segment, "timeout", term);
        }
    }
}

void Scoreboard::forget_losses() {
    lost_.clear();
    departures_.clear();
    for (auto& [begin, segment] : segments_) {
        segment.loss.reset();
        departures_.push_back({begin, segment.number});
    }
    detail::heap_sort(departures_, {}, &Departure::number);
}

Outstanding* Scoreboard::find_in_flight(Departure departure) {
    const auto found = segments_.find(departure.begin);
    const bool current = found != segments_.end() && found->second.number == departure.number;
    return current && !found->second.loss ? &found->second : nullptr;
}

void Scoreboard::mark_lost(Outstanding& segment, std::string_view cause,
                           std::optional<std::string_view> term) {
    segment.loss = Resend{segment.number, cause, term};
    lost_.insert(segment.data.begin);
    trace_.lost(segment.number, cause, in_flight());
}

} // namespace taut::lab::tcp
