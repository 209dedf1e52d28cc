#pragma once

#include "flow.h"

namespace taut::mesh {

/// Records every message, and checks each send, delivery and outcome as it happens.
class Ledger {
public:
    explicit Ledger(World& world) : world_(world) {}

    Flow& flow(Life& from, Life& to);
    auto& flows() { return flows_; }

    /// The serial and the bytes for the next message. `size` is 0, or at least 4.
    std::uint32_t next_serial() const { return static_cast<std::uint32_t>(records_.size()); }
    ByteSpan payload(std::uint32_t serial, std::size_t size);

    /// Empty messages are told apart by their lane, so each must wait for the one before.
    bool may_send_empty(Flow& flow, Class cls, unsigned channel);

    Record& on_accepted(Flow& flow, MessageId id, std::uint32_t serial, Class cls, std::size_t size,
                        const SendOptions& options);
    void on_would_block(Flow& flow, Class cls, unsigned channel, std::size_t size);

    /// Fails the run for a message that was never sent.
    void on_message(Life& to, const Member& from, const Message& message);
    void on_outcome(Life& from, MessageId id, Outcome outcome);

    Record* find(const Life& from, MessageId id);

    /// The first reliable message of this life that has had no outcome, or null.
    const Record* first_unsettled(const Life& from);

private:
    void check_room(const Record& record, bool keyed);
    Record* identify(Flow& flow, const Message& message);
    void check_ttl(const Record& record);
    void check_order(Record& record);
    void explain_dropped(const Record& record);
    std::optional<Met> broken_by(const Record& record) const;

    World& world_;
    std::map<std::pair<std::size_t, std::size_t>, Flow> flows_;
    std::deque<Record> records_;
    std::map<std::size_t, std::vector<std::pair<MessageId, Record*>>> sent_by_life_;
    std::vector<std::byte> payload_;
};

inline constexpr std::size_t longest_payload = 100'000;

} // namespace taut::mesh
