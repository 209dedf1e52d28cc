#include "rig/forwarder.h"

#include <unistd.h>

namespace taut::bench {
namespace {

/// Packets moved in one step, so that a flood one way does not hold up its own acks.
constexpr int packets_per_step = 64;

/// 400 MB of buffers: 30 ms of 100 Gbit/s. Beyond it, packets are dropped.
constexpr std::size_t max_in_flight = std::size_t{1} << 18;

} // namespace

std::optional<Time> Forwarder::next_deadline() const {
    return flights_.empty() ? std::nullopt : std::optional(flights_.top().arrival);
}

void Forwarder::step() {
    for (int count = 0; count < packets_per_step; ++count) {
        Buffer& buffer = take_buffer();
        const ssize_t size = ::read(source_, buffer.data(), buffer.size());
        if (size < 0) {
            free_.push_back(&buffer);
            checked(errno == EAGAIN ? 0 : -1, "read from the TUN device");
            return;
        }
        if (!launch(buffer, static_cast<std::size_t>(size))) {
            free_.push_back(&buffer);
        }
    }
}

const Forwarder::Exit* Forwarder::exit_for(const Buffer& packet) const {
    constexpr std::size_t third_byte_of_destination = 18;
    const std::size_t host = std::to_integer<std::size_t>(packet[third_byte_of_destination]) - 1;
    return host < exits_.size() && exits_[host].way != nullptr ? &exits_[host] : nullptr;
}

/// Gives false for a packet that is lost.
bool Forwarder::launch(Buffer& buffer, std::size_t size) {
    const Exit* exit = exit_for(buffer);
    if (exit == nullptr) {
        return false;
    }
    const sim::Verdict verdict = exit->way->judge(size);
    if (verdict.fate != Fate::InFlight || flights_.size() >= max_in_flight) {
        return false;
    }
    flights_.push({verdict.arrival, flights_launched_++, &buffer, size, exit->device});
    if (verdict.copy_arrival) {
        Buffer& copy = take_buffer();
        copy = buffer;
        flights_.push({*verdict.copy_arrival, flights_launched_++, &copy, size, exit->device});
    }
    if (verdict.flipped_bit) {
        sim::flip_bit(buffer, *verdict.flipped_bit);
    }
    return true;
}

void Forwarder::on_deadline() {
    const Time now = monotonic_now();
    for (int count = 0; count < packets_per_step; ++count) {
        if (flights_.empty() || flights_.top().arrival > now) {
            return;
        }
        const Flight& flight = flights_.top();
        // A packet that the device refuses, as it does a corrupted header, is simply lost.
        [[maybe_unused]] const ssize_t written = ::write(flight.device, flight.buffer, flight.size);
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
