#include "rig/forwarder.h"

#include <unistd.h>

#include "sim/link_model.h"

namespace taut::bench {
namespace {

/// Packets moved in one step, so that a flood one way does not hold up its own acks.
constexpr int packets_per_step = 64;

/// 400 MB of buffers: 30 ms of 100 Gbit/s. Beyond it, packets are dropped.
constexpr std::size_t max_in_flight = std::size_t{1} << 18;

} // namespace

void Forwarder::impair(const Impairments& impairments) {
    sim::validate(impairments);
    const std::scoped_lock lock(mutex_);
    impairments_ = impairments;
    origin_ = monotonic_now();
    state_ = {};
    packets_judged_ = 0;
}

std::optional<Time> Forwarder::next_deadline() const {
    return flights_.empty() ? std::nullopt : std::optional(flights_.top().arrival);
}

void Forwarder::step() {
    const std::scoped_lock lock(mutex_);
    for (int count = 0; count < packets_per_step; ++count) {
        Buffer& buffer = take_buffer();
        const ssize_t size = ::read(source_, buffer.data(), buffer.size());
        if (size < 0) {
            free_.push_back(&buffer);
            checked(errno == EAGAIN ? 0 : -1, "read from the TUN device");
            return;
        }
        admit(buffer, static_cast<std::size_t>(size), monotonic_now());
    }
}

void Forwarder::admit(Buffer& buffer, std::size_t size, Time now) {
    // Real send times never repeat, so the count alone names a packet: the same seed then loses
    // the same packets in every run.
    const sim::Verdict verdict =
        sim::LinkModel(impairments_, key_)
            .judge({.index = packets_judged_++}, now - origin_, size, state_);
    if (verdict.fate != Fate::InFlight || flights_.size() >= max_in_flight) {
        free_.push_back(&buffer);
        return;
    }
    flights_.push({origin_ + verdict.arrival, flights_launched_++, &buffer, size});
    if (verdict.copy_arrival) {
        Buffer& copy = take_buffer();
        copy = buffer;
        flights_.push({origin_ + *verdict.copy_arrival, flights_launched_++, &copy, size});
    }
    if (verdict.flipped_bit) {
        sim::flip_bit(buffer, *verdict.flipped_bit);
    }
}

void Forwarder::on_deadline() {
    const Time now = monotonic_now();
    for (int count = 0; count < packets_per_step; ++count) {
        if (flights_.empty() || flights_.top().arrival > now) {
            return;
        }
        const Flight& flight = flights_.top();
        // A packet that the device refuses, as it does a corrupted header, is simply lost.
        [[maybe_unused]] const ssize_t written = ::write(destination_, flight.buffer, flight.size);
        free_.push_back(flight.buffer);
        flights_.pop();
    }
}

Forwarder::Buffer& Forwarder::take_buffer() {
    if (free_.empty()) {
        return buffers_.emplace_back();
    }
    Buffer& buffer = *free_.back();
    free_.pop_back();
    return buffer;
}

} // namespace taut::bench
