#pragma once

#include <memory>

#include "lanes/receive_lane.h"
#include "lanes/unreliable_inbox.h"

namespace taut::detail {

/// Routes one connection's message frames to their lanes, and reports what has been delivered.
class Inbox {
public:
    Inbox(Context& context, Delivery& delivery);

    /// `packet` is the largest number received. A lane that a frame touches is reported in every
    /// ack until the sender's floor passes it.
    void on_frame(const wire::Messages& frame, std::uint64_t packet, const Validity& validity);
    void on_frame(const wire::Fragment& frame, std::uint64_t packet, const Validity& validity,
                  Time now);
    void on_frame(const wire::Skip& frame, std::uint64_t packet);
    void on_frame(const wire::Settled& frame, std::uint64_t packet);
    void on_frame(const wire::Ping& frame, std::uint64_t packet);

    /// Delivers what waited only for the application, and says whether the peer should hear of it.
    bool deliver_held(std::uint64_t packet);

    /// Says whether everything fitted.
    bool write_reports(wire::Writer& out, std::uint64_t floor);

    std::uint64_t charged() const {
        return user_.charged + (unreliable_ ? unreliable_->charged() : 0);
    }
    bool has_incomplete_unreliable() const { return unreliable_ && unreliable_->has_incomplete(); }
    void trim(Time now);

    /// Does so unless a message waits or is missing, and says whether there were any to forget.
    bool forget_keys();

private:
    struct Tracked {
        Tracked(wire::Lane id, std::uint64_t first, ReceiveAccount& account, Delivery& delivery)
            : lane(id, first, account, delivery) {}

        ReceiveLane lane;
        std::uint64_t report_until = 0;
    };

    UnreliableInbox& unreliable();
    void add_lane(wire::Lane lane);
    ReceiveLane& touch(wire::Lane lane, std::uint64_t packet);
    bool accepts(wire::Lane lane, std::uint64_t message_size) const;

    const Settings& settings_;
    Delivery& delivery_;
    ReceiveAccount user_;
    ReceiveAccount reserved_;
    std::unique_ptr<UnreliableInbox> unreliable_; ///< Only while class 0 is in use.
    std::vector<std::unique_ptr<Tracked>> lanes_; ///< By index, made on first use.
    std::uint64_t to_report_ = 0;                 ///< A bit for each lane.
    int first_to_report_ = 0;                     ///< Moves on when a packet has no room for all.
    std::size_t first_to_deliver_ = 0;            ///< Moves on when handlers have no time for all.
};

} // namespace taut::detail
