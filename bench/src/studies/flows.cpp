#include "studies/flows.h"

#include <cstring>
#include <stdexcept>

namespace taut::bench {
namespace {

/// So that acks are read even while the transport accepts everything.
constexpr int messages_per_step = 256;

} // namespace

Duration FlowLog::due(std::uint64_t number) const {
    return start + Duration(std::chrono::seconds(number)) / flow.per_second;
}

Station::Station(std::unique_ptr<Pipe> pipe, Ledger& ledger)
    : pipe_(std::move(pipe)), ledger_(ledger) {
    pipe_->on_message = [this](ByteSpan message) { receive(message); };
}

const FlowLog& Station::send(const Flow& flow, Duration start) {
    outgoing_.push_back({{ledger_.flows.size(), 0}, std::vector<std::byte>(flow.size)});
    return ledger_.flows.emplace_back(FlowLog{flow, start});
}

void Station::step() {
    pipe_->step();
    for (Outgoing& outgoing : outgoing_) {
        send_what_is_due(outgoing);
    }
    pipe_->flush();
}

std::optional<Time> Station::next_deadline() const {
    std::optional<Time> deadline = pipe_->next_deadline();
    for (const Outgoing& outgoing : outgoing_) {
        if (!outgoing.refused) {
            deadline = std::min(deadline.value_or(Time::max()), next_due(outgoing));
        }
    }
    return deadline;
}

void Station::receive(ByteSpan message) {
    Label label{};
    std::memcpy(&label, message.data(), std::min(sizeof label, message.size()));
    if (label.flow >= ledger_.flows.size() ||
        ledger_.flows[label.flow].flow.size != message.size()) {
        throw std::runtime_error("the transport delivered a message that was never sent");
    }
    ledger_.flows[label.flow].arrivals.push_back(
        {pipe_->now() - ledger_.origin, label.number, message.size()});
}

void Station::send_what_is_due(Outgoing& outgoing) {
    const Flow& flow = ledger_.flows[outgoing.next.flow].flow;
    const Time now = pipe_->now();
    outgoing.refused = false;
    for (int count = 0; count < messages_per_step && next_due(outgoing) <= now; ++count) {
        std::memcpy(outgoing.message.data(), &outgoing.next, sizeof outgoing.next);
        if (!pipe_->send_as(flow.cls, outgoing.message, flow.options) && !flow.perishable) {
            outgoing.refused = true;
            return;
        }
        ++outgoing.next.number;
    }
}

Time Station::next_due(const Outgoing& outgoing) const {
    const FlowLog& log = ledger_.flows[outgoing.next.flow];
    return ledger_.origin + (log.flow.per_second > 0 ? log.due(outgoing.next.number) : log.start);
}

} // namespace taut::bench
