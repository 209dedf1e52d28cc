#pragma once

#include "engine/flow_meter.h"
#include "engine/latest.h"

namespace taut::lab {

/// One copy of a flow: the applications at its two ends. It makes the workload's messages, offers
/// them to the stack until they are taken, and times them.
class Conversation {
public:
    /// `budget` counts down the messages that the whole run may still make.
    Conversation(const Flow& flow, FlowMeter& meter, Host& sender, Host& receiver,
                 std::uint64_t& budget);
    Conversation(const Conversation&) = delete;
    Conversation& operator=(const Conversation&) = delete;

    const Flow& flow() const { return flow_; }
    FlowMeter& meter() const { return meter_; }
    const Host& sender() const { return sender_; }
    const Host& peer_of(const Host& host) const { return &host == &sender_ ? receiver_ : sender_; }

    /// Gives whether the host's stack took any message.
    bool pump(const Host& host);
    Time next_deadline(const Host& host) const;

    /// Gives whether it made a message.
    bool send_live();

    /// Whether a request had to be held back, because the one before it took no time.
    bool was_instant() const { return was_instant_; }

    /// The messages made so far, if nothing but the replies' pace bounds their number.
    std::uint32_t unlimited_requests() const;

    void on_held(Tag tag) const;
    void on_delivered(Tag tag);
    void on_outcome(Tag tag, Outcome outcome);

    void host_started(const Host& host);
    void host_stopping(const Host& host);

    void collect(Standing& standing) const;

    /// Adds this copy's to the flow's.
    void add_pace(Pace& sum) const;

private:
    struct Entry {
        Time due{};
        bool open = true;
    };

    /// Of one message's way. A reply's origin is the flow's receiver.
    enum class End : std::uint8_t { Origin, Destination };

    bool pump_requests();
    bool pump_replies();
    bool may_make_more() const;
    bool is_blocked() const;
    void note_completion();
    void make(Time due);
    void plan_next(Time due);
    Time stream_time(std::uint64_t slot) const;
    void finish_exchange(std::uint32_t number);
    Entry* find_open(std::uint32_t number);
    void trim();
    void emit_made(Tag tag) const;

    template <typename WriteFields>
    void emit(EventType type, Tag tag, End end, const WriteFields& write_fields) const;

    std::uint32_t made() const { return static_cast<std::uint32_t>(ledger_.end()); }
    Time now() const { return trace_.now(); }

    const Flow& flow_;
    const Workload& workload_;
    FlowMeter& meter_;
    Host& sender_;
    Host& receiver_;
    Trace& trace_;
    std::uint64_t& budget_;

    Latest<Entry> ledger_;
    std::uint32_t taken_ = 0; ///< The messages from here on wait for the stack.
    Time next_due_ = never;
    std::uint64_t slot_ = 0; ///< A stream's beat, which goes on while its sender is down.
    Latest<std::uint32_t> replies_;
    Counters past_lives_;
    std::optional<Time> last_completion_;
    Duration longest_gap_{};
    bool was_instant_ = false;
};

} // namespace taut::lab
