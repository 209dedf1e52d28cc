#pragma once

#include "services/reports/member_report.h"

namespace taut::tools {

using detail::MemberReport;
using detail::MemberRow;

const char* name_of(MemberState state);

/// Bits of UDP payload per second.
struct Traffic {
    double sent = 0;
    double received = 0;
};

/// What has passed between the reporter and that member since `earlier`. Empty without that, for
/// a member that has no route, and across a restart.
std::optional<Traffic> traffic_of(const MemberRow& row, const MemberReport& report,
                                  const std::optional<MemberReport>& earlier);

/// Lines for a terminal. They show the traffic if there is an earlier report.
std::string member_table(const MemberReport& report, const std::optional<MemberReport>& earlier);

} // namespace taut::tools
