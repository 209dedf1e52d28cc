#pragma once

#include <deque>

#include "engine/drops.h"
#include "engine/hops.h"
#include "taut/lab.h"

namespace taut::lab {

/// Why a packet is being sent again.
struct Resend {
    std::uint64_t replaces = 0;
    std::string_view cause;
    std::optional<std::string_view> term;
};

/// What a stack knows about a packet that it is about to send.
struct PacketNote {
    struct Carried {
        Tag tag;
        bool resent = false;
    };
    struct Rumour {
        std::string about;
        std::string_view state;
    };

    std::string_view kind;
    std::optional<std::uint64_t> number;
    std::vector<Carried> messages;
    std::optional<Resend> resend;
    std::uint64_t in_flight = 0;
    std::uint64_t window = 0;
    std::vector<Rumour> rumours;

    std::optional<std::uint64_t> seq;
    std::optional<std::uint64_t> ack;
    std::optional<Tag> answers; ///< The message whose packet a textbook's ack is for.
};

/// Sees every datagram of a world as it is sent. It counts and hashes it, and joins
/// its fate to its sender's note to make a `packet` event.
class Wiretap {
public:
    Wiretap(World& world, const Scenario& scenario);

    /// Takes every event of the network but arrivals.
    void on_datagram(const DatagramEvent& event);

    bool wants_note(const Host& from) const;
    void note(ByteSpan bytes, PacketNote note);

    /// Null if its sender left none.
    const PacketNote* note_on(ByteSpan bytes);
    void forget_notes() {
        if (!notes_.empty()) {
            notes_.clear();
        }
    }

    Hops& hops() { return hops_; }

    void add_drop(const Action& action) { drops_.add(action); }
    void lose_by_message() { drops_.lose_by_message(); }
    void capture(std::shared_ptr<Capture> sink) { capture_ = std::move(sink); }

    std::uint64_t packets() const { return packets_; }
    std::uint64_t warm_bytes() const { return warm_bytes_; }

private:
    using Notes = std::deque<std::pair<std::uint64_t, PacketNote>>;

    std::uint64_t key_of(ByteSpan bytes) const {
        return Digest().add(hops_.packet_in(bytes)).value();
    }
    Notes::iterator find_note(ByteSpan bytes);
    PacketNote take_note(const DatagramEvent& event, const std::optional<Journey>& journey);
    void count(const DatagramEvent& event, const Host& from, const Host& to,
               const std::optional<Journey>& journey);
    void emit(const DatagramEvent& event, const Host& from, const Host& to,
              const std::optional<Journey>& journey);

    World& world_;
    Notes notes_;         ///< By the hash of the packet's bytes.
    Notes relayed_notes_; ///< Of the latest packets that have hops yet to make.
    Hops hops_;
    Drops drops_;
    std::shared_ptr<Capture> capture_;
    std::uint64_t packets_ = 0;
    std::uint64_t warm_bytes_ = 0;
};

} // namespace taut::lab
