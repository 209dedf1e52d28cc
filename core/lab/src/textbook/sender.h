#pragma once

#include "engine/latest.h"
#include "textbook/wire.h"

namespace taut::lab::textbook {

/// Go-Back-N has one timer, which is kept with the oldest packet, and takes an ack for all up to
/// its number. Selective Repeat has a timer and an ack for each packet.
class Sender {
public:
    Sender(Wire& wire, const TextbookConfig& config) : wire_(wire), config_(config) {}

    /// Gives false when the window is full.
    bool send(Tag tag, std::size_t bytes);
    void on_ack(const Packet& ack);
    void on_tick();

    Time deadline() const;
    const Counters& counters() const { return counters_; }

private:
    struct Slot {
        Packet packet; ///< As it was last sent.
        bool acked = false;
        Time deadline = never;
    };

    void transmit(std::uint64_t place, std::optional<Resend> resend);
    void resend(std::uint64_t place);
    void acknowledge(std::uint64_t place);
    void set_timer(std::uint64_t place, bool runs);
    void report_timer(EventType type, std::uint64_t place) const;
    void report_window() const;

    std::uint64_t base() const { return window_.first(); }
    std::uint64_t next() const { return window_.end(); }

    Wire& wire_;
    const TextbookConfig& config_;
    Latest<Slot> window_;
    std::uint64_t unacked_ = 0;
    std::uint32_t transmissions_ = 0;
    Counters counters_;
};

} // namespace taut::lab::textbook
