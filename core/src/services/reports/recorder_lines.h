#pragma once

#include "services/reports/address_book.h"
#include "services/reports/json_line.h"
#include "services/reports/recorder_tape.h"
#include "taut/node.h"

namespace taut::detail {

struct RecordedLine {
    JsonLine json;
    Tape::Keep keep = Tape::Keep::Briefly;
};

/// Turns a node's events into a recording's lines. It reads only the size of any datagram, which
/// is what keeps payloads and secrets out.
class Transcriber {
public:
    explicit Transcriber(const Node& node);

    /// Nothing for an event that explains neither a retransmit nor a verdict.
    std::optional<RecordedLine> line_of(const Event& event) const;
    std::optional<RecordedLine> line_of(const MembershipEvent& event);

    /// The keys that every event starts with.
    JsonLine begin(Time time, std::string_view type) const;

    Time start() const { return start_; }
    const AddressBook& book() const { return book_; }

private:
    /// Catches up with the node's table.
    void look_up(std::string_view name);

    const Node& node_;
    Time start_;
    AddressBook book_;
};

} // namespace taut::detail
