#pragma once

#include "engine/latest.h"
#include "engine/peer_trace.h"
#include "taut/stats.h"

namespace taut::lab {

/// What the stacks over a `Session` and a `Node` share: turning tags into messages, and the
/// library's outcomes and events back into the lab's.
class TautStack : public Stack {
public:
    bool send(const Host& peer, Tag tag, const Workload& workload) final;
    Pace pace(const Host& peer) const final;
    bool is_backlogged(const Host& peer) const final;

protected:
    TautStack(Host& host, const Config& config) : host_(host), config_(config) {}

    virtual SendResult transmit(const Host& peer, Class cls, ByteSpan payload,
                                const SendOptions& options) = 0;
    virtual Stats stats(const Host& peer) const = 0;

    Host& host() const { return host_; }
    void on_message(const Message& message) const;
    void on_outcome(MessageId id, Outcome outcome);
    void on_event(const Event& event);
    static Counters counters_of(const Stats& stats);

private:
    struct Sent {
        Tag tag;
        bool reliable = false;
        bool settled = false;
    };
    struct Firing {
        Time time{};
        event::TimerFired fired;
    };
    class EventWriter;

    /// Ids count from 1. Membership's own messages have id 0, and are not found.
    Sent* find_sent(MessageId id) { return sent_.find(id - 1); }

    std::uint64_t window_packets(const Host& peer) const;

    Host& host_;
    const Config& config_;
    Latest<Sent> sent_;

    std::map<std::uint64_t, std::uint64_t> largest_received_; ///< By peer.
    std::optional<Firing> last_firing_;
    std::map<std::pair<std::uint64_t, std::uint32_t>, Resend> losses_; ///< By number and peer.
};

std::unique_ptr<Stack> make_session_stack(Host& host, const Host& peer, const Config& config);

} // namespace taut::lab
