#pragma once

#include <deque>

#include "pipes/pipe.h"
#include "rig/reactor.h"

namespace taut::bench {

/// Messages of one size and kind.
struct Flow {
    std::size_t size = 4096;
    std::int64_t per_second = 0; ///< 0 for as many as the transport accepts.
    Class cls = Class::ReliableOrdered;
    SendOptions options{};

    /// A message that the transport refuses is skipped, as a camera's frame is. Others wait.
    bool perishable = false;
};

struct Arrival {
    Duration at{};
    std::uint64_t number = 0;
    std::size_t bytes = 0;
};

/// What became of a flow. Times count from the trial's origin.
struct FlowLog {
    Flow flow;
    Duration start{};
    std::vector<Arrival> arrivals{};

    /// Of a flow with a rate.
    Duration due(std::uint64_t number) const;
};

/// A trial's flows, and its clock.
struct Ledger {
    Time origin{};
    std::deque<FlowLog> flows{};
};

/// One end of a pipe. It sends the flows that it is given, and enters what arrives in the ledger.
class Station final : public Task {
public:
    Station(std::unique_ptr<Pipe> pipe, Ledger& ledger);

    Pipe& pipe() { return *pipe_; }

    /// Adds the flow to the ledger, and gives its entry.
    const FlowLog& send(const Flow& flow, Duration start);

    void step() override;
    std::optional<Time> next_deadline() const override;
    int fd() const override { return pipe_->fd(); }
    bool wants_to_write() const override { return pipe_->wants_to_write(); }

private:
    /// What each message starts with.
    struct Label {
        std::uint64_t flow;
        std::uint64_t number;
    };

    struct Outgoing {
        Label next;
        std::vector<std::byte> message;
        bool refused = false;
    };

    void receive(ByteSpan message);
    void send_what_is_due(Outgoing& outgoing);
    Time next_due(const Outgoing& outgoing) const;

    std::unique_ptr<Pipe> pipe_;
    Ledger& ledger_;
    std::vector<Outgoing> outgoing_;
};

} // namespace taut::bench
