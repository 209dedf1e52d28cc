#pragma once

#include "services/messaging/turns.h"
#include "wire/lane.h"

namespace taut::detail::messaging {

/// Shares the service channels of one connection among any number of flows. Backlogs stay in the
/// flows, and a channel holds only what the next packets need.
///
/// Flows with little to send share the first channel. Each of the others is lent to one busy flow
/// at a time, and the second takes no long message, so that nothing short waits behind one. A flow
/// moves only once its messages have left, or later ones could take the credit that they need.
class Scheduler {
public:
    struct Batch {
        std::size_t bytes = 0; ///< Added to the channel's backlog.
        bool moved = false;    ///< Parcels that had expired add none.
    };

    /// `slot` counts the service channels from 0.
    class Channels {
    public:
        virtual std::uint64_t backlog(std::size_t slot) const = 0;

        /// Whether its class 2 messages in that channel have all taken their credit.
        virtual bool has_started(const Flow& flow, std::size_t slot) const = 0;

        /// The flow of the channel's oldest message that awaits its outcome.
        virtual std::optional<FlowId> oldest_in(std::size_t slot) const = 0;

        /// Moves the flow's parcels on, until they make `enough` bytes, the next weighs over
        /// `heaviest`, or the channel has no room.
        virtual Batch send_batch(Flow& flow, std::size_t slot, std::size_t enough,
                                 std::size_t heaviest) = 0;

        /// It is empty, and no longer scheduled.
        virtual void on_idle(Flow& flow) = 0;

    protected:
        ~Channels() = default;
    };

    Scheduler(Channels& channels, BlockPool& pool, const Settings& settings)
        : channels_(channels), settings_(settings), light_(pool), busy_(pool), long_(pool) {}

    void add(Flow& flow);

    /// Says whether any parcel has moved.
    bool feed();
    bool has_flows() const { return scheduled_ > 0; }

private:
    struct Leaving {
        Flow* flow = nullptr;
        std::uint64_t mark = 0; ///< `light_fed_` after its last parcel.
    };

    std::size_t low_water() const { return 2 * settings_.max_datagram; }
    std::size_t batch_size() const { return 4 * settings_.max_datagram; }

    std::size_t most_short_weight() const;
    bool starts_long(const Flow& flow) const;
    void requeue(Flow& flow);
    void wait_in(Turns& turns, Flow& flow);
    void feed_light();
    void lend_free_slots();
    bool has_free_slot(std::size_t first) const;
    std::size_t best_free_slot(std::size_t first, const Flow& flow) const;
    void lend(Turns& turns);
    void feed_lent(std::size_t slot);
    Turns* rivals_for(std::size_t slot);
    unsigned priority_of(const Flow& flow) const;
    bool must_give_way(std::size_t slot);
    void send_lent(std::size_t slot);
    std::size_t send_batch(Flow& flow, std::size_t slot);

    Channels& channels_;
    const Settings& settings_;
    Turns light_;
    Turns busy_;
    Turns long_; ///< Those whose first parcel is long.
    Ring<Leaving> leaving_;
    std::uint64_t light_fed_ = 0;
    std::array<Flow*, wire::service_channel_count> borrowers_{};
    std::array<std::size_t, wire::service_channel_count> lent_weights_{}; ///< Of the last batch.
    std::size_t scheduled_ = 0;
    std::uint64_t batches_ = 0; ///< Those that moved a parcel.
};

} // namespace taut::detail::messaging
