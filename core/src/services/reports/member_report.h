#pragma once

#include "taut/node.h"

namespace taut::detail {

/// The service that `serve_members` answers. docs/shell.md has the bytes of its reply.
inline constexpr std::string_view members_service = "taut/members";

struct MemberRow {
    std::string name;
    std::string address;
    std::string metadata;
    MemberState state = MemberState::Alive;
    std::uint64_t life = 0;

    Duration rtt{}; ///< Zero until it is measured, and then `loss` and `rate` mean nothing.
    double loss = 0;
    std::uint64_t rate = 0;
    std::uint64_t bytes_sent = 0;
    std::uint64_t bytes_received = 0;

    /// Empty for the reporter itself, and for a member that takes no messages.
    std::optional<MemberRoute> route{};
};

/// The members as one node sees them, in order of name.
struct MemberReport {
    std::string reporter;
    Time time{}; ///< By the reporter's clock.
    std::vector<MemberRow> rows{};
};

MemberReport report_members(const Node& node);

std::vector<std::byte> encode_report(const MemberReport& report);

/// Empty if the bytes are not a report of this version.
std::optional<MemberReport> decode_report(ByteSpan bytes);

} // namespace taut::detail
