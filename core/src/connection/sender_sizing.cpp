#include "connection/sender.h"

namespace taut::detail {

std::optional<std::size_t> Sender::size_probe_due(Time now, bool after_data) {
    const SizeSearch& sizes = recovery_.sizes;
    if (after_data ? sizes.needs_witness() : sizes.needs_witness_at_once()) {
        return 0;
    }
    // A probe goes before data, which would otherwise take every turn that a cap gives.
    const std::optional<std::size_t> size = sizes.probe_due(now);
    const bool node_is_capped = recovery_.uplink != nullptr && recovery_.uplink->is_capping(now);
    return size && !node_is_capped && recovery_.pacer.cap_allows(now) ? size : std::nullopt;
}

void Sender::finish_size_probe(Time now, std::size_t datagram_size, bool padded) {
    SizeSearch& sizes = recovery_.sizes;
    const SentPacket packet{
        .sent = now, .size = static_cast<std::uint16_t>(datagram_size), .size_probe = padded};
    packet.size_probe ? sizes.on_probe_sent() : sizes.on_witness_sent();
    recovery_.on_sent(window_.add(packet, {}));
    if (!draft_) {
        draft_ = std::make_unique<Draft>();
    }
    draft_->manifest.reset(now, nullptr, false);
    probe_owed_ = false;
    last_sent_ = now;
    unanswered_since_ = unanswered_since_.value_or(now);
}

void Sender::tell_size_search_of_loss(Time now, std::uint64_t number) {
    const SentPacket& packet = window_.at(number);
    const bool witnessed =
        window_.knows(number + 1) && window_.at(number + 1).state == SentPacket::State::Acked;
    const std::size_t before = recovery_.max_datagram();
    recovery_.sizes.on_lost(now, {number, packet.size, packet.size_probe}, witnessed);
    if (recovery_.max_datagram() != before) {
        on_size_changed(before);
    }
}

[[gnu::noinline]] void Sender::on_size_changed(std::size_t before) {
    if (recovery_.max_datagram() < before) {
        recovery_.on_size_fell(settings_);
    }
    reporter_.emit(event::SizeChanged{recovery_.max_datagram(), before});
}

} // namespace taut::detail
