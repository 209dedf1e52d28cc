#pragma once

#include <algorithm>
#include <optional>

#include "base/never.h"

namespace taut::detail {

/// Finds the longest datagram that a path carries, with no help from ICMP (RFC 8899).
///
/// It starts at the ceiling, so a wide path pays nothing. When long packets keep dying, it sends
/// padded probes, each followed by a short witness. Noise, a fade or a blackout takes both alike;
/// only a black hole takes every probe and spares its witness. It then falls back to a safe size,
/// and searches upward in the same way. It has no timer: an idle path is left alone.
class SizeSearch {
public:
    /// What fits an IP packet of 576 bytes, under either version's header.
    static constexpr std::size_t safe_udp_payload = 576 - 40 - 8;

    /// Sizes leave out the `overhead` that sealing and the transport add.
    SizeSearch(std::size_t ceiling, std::size_t overhead);

    /// For another route or header. The narrow link is often still on the way, and a trial finds a
    /// wider one much sooner than a black hole is found again.
    void start_from(const SizeSearch& before);

    std::size_t size() const { return size_; }
    std::size_t safe_size() const { return std::min(safe_, size_); }

    struct Packet {
        std::uint64_t number = 0;
        std::size_t size = 0;
        bool probe = false;
    };

    /// The size of the probe to send now, if any.
    std::optional<std::size_t> probe_due(Time now) const {
        return doubt_ == Doubt::None && size_ == ceiling_ ? std::nullopt : next_probe(now);
    }
    void on_probe_sent();

    /// A witness is as short as a packet can be. One for a probe must be the very next packet.
    bool needs_witness_at_once() const { return witness_ == Witness::AtOnce; }
    bool needs_witness() const { return witness_ != Witness::None; }
    void on_witness_sent() { witness_ = Witness::None; }

    void on_data_sent(std::size_t size);

    void on_acked(Time now, const Packet& packet);

    /// `witnessed` says that the packet sent next has arrived.
    void on_lost(Time now, const Packet& packet, bool witnessed);
    void on_flight_abandoned();

    /// Timeouts go on, and these are the sizes at the two ends of the flight.
    void on_silence(std::size_t oldest, std::size_t newest);

private:
    enum class Doubt : std::uint8_t {
        None,
        Listening, ///< Long packets die. Does anything arrive?
        Checking,  ///< Something does, so probes of their size are under way.
    };

    enum class Witness : std::uint8_t { None, AfterData, AtOnce };

    std::optional<std::size_t> next_probe(Time now) const;
    void on_data_lost(const Packet& packet);
    void on_check_failed(bool witnessed);
    void on_trial_passed(Time now, std::size_t size);
    void on_trial_failed(Time now);
    void choose_trial(Time now);
    void end_doubt();
    std::uint16_t fallback() const;
    void fall_back();
    bool is_searching() const { return next_trial_ == Time::min(); }

    std::uint16_t ceiling_;
    std::uint16_t safe_;
    std::uint16_t size_;
    std::uint16_t proven_ = 0; ///< The longest that has been acked.

    std::uint64_t last_long_acked_ = 0;
    std::uint16_t last_long_size_ = 0; ///< Losses of no more than this before it were noise.

    std::uint16_t suspect_ = 0; ///< The longest of a run of losses.
    std::uint16_t shortest_lost_ = UINT16_MAX;
    std::uint8_t losses_ = 0;
    std::uint8_t strikes_ = 0; ///< Probes that died where their witnesses did not.
    Doubt doubt_ = Doubt::None;

    std::uint8_t probes_owed_ = 0;
    std::uint8_t probes_in_flight_ = 0;
    Witness witness_ = Witness::None;

    std::uint16_t too_long_ = 0; ///< The shortest that is thought not to fit.
    std::uint16_t trial_ = 0;
    std::uint8_t trial_strikes_ = 0;
    std::uint32_t data_since_probe_ = 0;
    Time next_trial_ = Time::min();
};

} // namespace taut::detail
