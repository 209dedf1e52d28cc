#include "rig/way.h"

namespace taut::bench {

void Way::impair(const Impairments& impairments, const Capacity& capacity, Time origin) {
    sim::validate(impairments);
    sim::validate(capacity);
    const std::scoped_lock lock(transmitter_->mutex);
    impairments_ = impairments;
    if (transmitter_.use_count() > 1 || !capacity.changes.empty() || !capacity.trace.empty()) {
        impairments_.bottleneck = 1; // Any number: it makes the model ask the transmitter.
    }
    transmitter_->bottleneck = {};
    transmitter_->bottleneck.set_capacity(capacity);
    origin_ = origin;
    state_ = {};
    packets_judged_ = 0;
}

void Way::keep_log() {
    const std::scoped_lock lock(transmitter_->mutex);
    log_.emplace();
}

std::vector<Passage> Way::log() const {
    const std::scoped_lock lock(transmitter_->mutex);
    return log_.value_or(std::vector<Passage>{});
}

sim::Verdict Way::judge(std::size_t size) {
    const std::scoped_lock lock(transmitter_->mutex);
    const Time at = monotonic_now() - origin_;
    // Real send times never repeat, so the count alone names a packet: the same seed then loses
    // the same packets in every run.
    sim::Verdict verdict =
        sim::LinkModel(impairments_, key_)
            .judge({.index = packets_judged_++}, at, size, state_, &transmitter_->bottleneck);
    if (log_) {
        log_->push_back({at, verdict.queued, static_cast<std::uint32_t>(size),
                         verdict.fate == Fate::QueueFull});
    }
    verdict.arrival += origin_;
    if (verdict.copy_arrival) {
        *verdict.copy_arrival += origin_;
    }
    return verdict;
}

} // namespace taut::bench
