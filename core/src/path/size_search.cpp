#include "path/size_search.h"

#include <algorithm>
#include <cassert>

#include "wire/packet.h"

namespace taut::detail {
namespace {

/// For a size that has arrived before. One that never has is doubted at its first loss.
constexpr std::uint8_t losses_before_doubt = 3;

/// Noise of 20% makes so many in one check of 15,000. Most checks end with the first round.
constexpr std::uint8_t strikes_to_fall_back = 6;
constexpr std::uint8_t probes_in_first_round = 2;

/// RFC 8899's MAX_PROBES.
constexpr std::uint8_t strikes_to_fail_trial = 3;

constexpr std::size_t search_precision = 8;

/// Trials take a small share of what is sent, so a slow or sparse flow is not crowded by them.
constexpr std::size_t data_per_trial_byte = 4;
constexpr std::size_t data_per_retrial_byte = 32;

/// Between looks at whether the path has grown.
constexpr Duration retrial_interval = std::chrono::seconds(3);

/// A probe that was declared lost may still be acked, and so end twice.
void count_down(std::uint8_t& count) {
    if (count > 0) {
        --count;
    }
}

} // namespace

SizeSearch::SizeSearch(std::size_t ceiling, std::size_t overhead)
    : ceiling_(static_cast<std::uint16_t>(ceiling)),
      safe_(static_cast<std::uint16_t>(
          std::min(ceiling, safe_udp_payload - std::min(overhead, safe_udp_payload / 2)))),
      size_(ceiling_) {}

void SizeSearch::start_from(const SizeSearch& before) {
    if (before.size_ == before.ceiling_) {
        return;
    }
    const int kept = before.size_ - std::max(before.ceiling_ - ceiling_, 0);
    proven_ = size_ = static_cast<std::uint16_t>(
        std::min<int>(std::max<int>(kept, wire::min_datagram), ceiling_));
    too_long_ = ceiling_ + 1;
    trial_ = ceiling_;
}

std::optional<std::size_t> SizeSearch::next_probe(Time now) const {
    if (doubt_ != Doubt::None) {
        return probes_owed_ > 0 ? std::optional<std::size_t>(suspect_) : std::nullopt;
    }
    const std::size_t price =
        trial_ * (is_searching() ? data_per_trial_byte : data_per_retrial_byte);
    if (probes_in_flight_ > 0 || now < next_trial_ || data_since_probe_ < price) {
        return std::nullopt;
    }
    return trial_;
}

void SizeSearch::on_probe_sent() {
    count_down(probes_owed_);
    ++probes_in_flight_;
    witness_ = Witness::AtOnce;
    data_since_probe_ = 0;
}

void SizeSearch::on_data_sent(std::size_t size) {
    constexpr std::size_t plenty = data_per_retrial_byte * UINT16_MAX;
    data_since_probe_ = static_cast<std::uint32_t>(std::min(data_since_probe_ + size, plenty));
}

void SizeSearch::on_acked(Time now, const Packet& packet) {
    if (packet.size > fallback()) {
        proven_ = std::max(proven_, static_cast<std::uint16_t>(packet.size));
        if (packet.number >= last_long_acked_) {
            last_long_acked_ = packet.number;
            last_long_size_ = static_cast<std::uint16_t>(packet.size);
        }
    }
    if (packet.probe) {
        count_down(probes_in_flight_);
        if (packet.size > size_ && packet.size <= ceiling_) { // It may be from another route.
            on_trial_passed(now, packet.size);
        }
    }
    // Sizes vary by a few bytes, so waiting for the longest again would let noise add up.
    if (packet.size >= (doubt_ == Doubt::Checking ? suspect_ : shortest_lost_)) {
        end_doubt();
    } else if (doubt_ == Doubt::Listening) {
        doubt_ = Doubt::Checking;
        probes_owed_ = probes_in_first_round;
    }
}

void SizeSearch::on_lost(Time now, const Packet& packet, bool witnessed) {
    if (!packet.probe) {
        on_data_lost(packet);
        return;
    }
    count_down(probes_in_flight_);
    if (packet.size <= size_) {
        on_check_failed(witnessed);
    } else if (packet.size == trial_ && witnessed) {
        on_trial_failed(now);
    }
}

void SizeSearch::on_flight_abandoned() {
    end_doubt();
    probes_in_flight_ = 0;
}

/// Each timeout gives up one old packet, so short ones would long hide that the new ones all die.
void SizeSearch::on_silence(std::size_t oldest, std::size_t newest) {
    if (oldest <= fallback() && newest > fallback()) {
        witness_ = Witness::AtOnce;
    }
}

void SizeSearch::on_data_lost(const Packet& packet) {
    const bool outlived = packet.number < last_long_acked_ && packet.size <= last_long_size_;
    if (packet.size <= fallback() || packet.size > size_ || outlived) {
        return;
    }
    if (doubt_ != Doubt::Checking) {
        suspect_ = std::max(suspect_, static_cast<std::uint16_t>(packet.size));
    }
    shortest_lost_ = std::min(shortest_lost_, static_cast<std::uint16_t>(packet.size));
    losses_ = std::min<std::uint8_t>(losses_ + 1, losses_before_doubt);
    if (doubt_ == Doubt::None && (losses_ == losses_before_doubt || proven_ == 0)) {
        doubt_ = Doubt::Listening;
    }
    if (doubt_ == Doubt::Listening && witness_ == Witness::None) {
        witness_ = Witness::AfterData;
    }
}

void SizeSearch::on_check_failed(bool witnessed) {
    if (doubt_ != Doubt::Checking) {
        return;
    }
    if (witnessed && ++strikes_ == strikes_to_fall_back) {
        fall_back();
    } else if (probes_in_flight_ == 0 && probes_owed_ == 0) {
        probes_owed_ = witnessed ? strikes_to_fall_back - strikes_ : 0;
        doubt_ = witnessed ? Doubt::Checking : Doubt::Listening;
    }
}

void SizeSearch::end_doubt() {
    doubt_ = Doubt::None;
    suspect_ = 0;
    shortest_lost_ = UINT16_MAX;
    losses_ = 0;
    strikes_ = 0;
    probes_owed_ = 0;
    witness_ = witness_ == Witness::AfterData ? Witness::None : witness_;
}

/// Where even the safe size dies, short packets would keep the connection up and nothing else.
std::uint16_t SizeSearch::fallback() const {
    return size_ > safe_ ? safe_ : std::min<std::uint16_t>(size_, wire::min_datagram);
}

/// The first trial is of the size that died, in case a full queue was to blame.
void SizeSearch::fall_back() {
    assert(suspect_ > fallback());
    trial_ = suspect_;
    too_long_ = ceiling_ + 1;
    trial_strikes_ = 0;
    next_trial_ = Time::min();
    proven_ = size_ = fallback();
    end_doubt();
}

void SizeSearch::on_trial_passed(Time now, std::size_t size) {
    size_ = static_cast<std::uint16_t>(size);
    end_doubt();
    if (size_ >= too_long_) {
        too_long_ = ceiling_ + 1;
    }
    choose_trial(now);
}

void SizeSearch::on_trial_failed(Time now) {
    if (!is_searching() || ++trial_strikes_ == strikes_to_fail_trial) {
        too_long_ = trial_;
        choose_trial(now);
    }
}

void SizeSearch::choose_trial(Time now) {
    assert(size_ < too_long_);
    trial_strikes_ = 0;
    next_trial_ = Time::min();
    const std::size_t gap = too_long_ - size_;
    if (too_long_ > ceiling_) {
        trial_ = ceiling_;
    } else if (gap > search_precision) {
        trial_ = static_cast<std::uint16_t>(size_ + std::min<std::size_t>(gap / 2, size_));
    } else {
        trial_ = too_long_;
        next_trial_ = now + retrial_interval;
    }
}

} // namespace taut::detail
