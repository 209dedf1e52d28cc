#include "path/congestion/bunch_meter.h"

#include <utility>

#include "path/loss_detection.h"
#include "wire/frames.h"

namespace taut::detail {

void BunchMeter::on_acked(const SentPacket& packet) {
    if (packet.sent >= last_sent_) {
        ++unechoed_.packets;
        unechoed_.first_sent = earlier(unechoed_.first_sent, packet.sent);
        return;
    }
    // No queue lets one packet overtake another either. It does so by a third of the range.
    ++round_.packets;
    ++round_.bunched;
    round_.seconds += 3 * static_cast<float>(in_seconds(last_sent_ - packet.sent));
}

void BunchMeter::on_echo(const Echo& echo) {
    // The peer acks a long bunch in parts.
    const Duration gap =
        static_cast<std::uint16_t>(echo.arrived - last_arrived_) * wire::arrival_tick;
    if (gap > 4 * wire::arrival_tick || 4 * gap >= echo.packet.sent - last_sent_) {
        end_bunch();
    }
    const Bunch part = std::exchange(unechoed_, {});
    bunch_ = {earlier(bunch_.first_sent, part.first_sent), bunch_.packets + part.packets,
              bunch_.is_doubtful || part.is_doubtful};
    last_sent_ = echo.packet.sent;
    last_arrived_ = echo.arrived;
}

void BunchMeter::end_bunch() {
    const Bunch bunch = std::exchange(bunch_, {});
    if (bunch.is_doubtful || bunch.packets == 0) {
        return;
    }
    const auto packets = static_cast<float>(bunch.packets);
    const Duration span = last_sent_ - bunch.first_sent;
    round_.packets += packets;
    // The peer may let one packet wait a moment for the next.
    if (bunch.packets > 2 || (bunch.packets == 2 && span > 2 * stream_ack_delay)) {
        // A uniform jitter of range J makes bunches of n packets that span about 1.6 J / n.
        const auto jitter = static_cast<float>(in_seconds(span)) * std::max(packets, 3.0F) / 1.6F;
        round_.bunched += packets;
        round_.seconds += packets * jitter;
    }
}

void BunchMeter::on_round(bool acks_are_spaced) {
    const Tally round = std::exchange(round_, {});
    if (acks_are_spaced) {
        return;
    }
    // Too few packets make no bunches, whatever the jitter.
    if (round.packets < 6) {
        share_ -= share_ / 64;
        return;
    }
    const auto follow = [weight = std::min(round.packets, 16.0F)](float& usual, float now) {
        usual += (now - usual) * weight / (now > usual ? 24.0F : 64.0F);
    };
    follow(share_, round.bunched / round.packets);
    if (round.bunched > 0) {
        follow(seconds_, round.seconds / round.bunched);
    }
}

Duration BunchMeter::jitter() const {
    return share_ > 0.2F ? from_seconds(seconds_ * std::min(share_ / 0.75F, 1.0F)) : Duration{};
}

} // namespace taut::detail
