#include "services/reports/member_report.h"

#include "messaging/rig.h"
#include "taut/metrics.h"

namespace taut::rig {
namespace {

TEST(MemberReport, GivesTheTableOfTheMemberThatIsAsked) {
    Cluster mesh(1, radio);
    mesh.form(3);
    serve_members(mesh[1]);
    mesh[1].send("node-2", ordered, bytes_of(std::string(50'000, 'x')));
    mesh.run_for(5s);
    std::optional<detail::MemberReport> report;
    mesh[0].request("node-1", detail::members_service, {}, 1s,
                    [&](const Reply& reply) { report = detail::decode_report(reply.payload); });
    mesh.run_for(1s);

    ASSERT_TRUE(report);
    EXPECT_EQ(report->reporter, "node-1");
    ASSERT_EQ(report->rows.size(), 3U);
    EXPECT_FALSE(report->rows[1].route);
    const detail::MemberRow& row = report->rows[2];
    EXPECT_EQ(row.name, "node-2");
    EXPECT_EQ(row.address, Cluster::address(2).to_string());
    EXPECT_EQ(row.rtt / 10ms, 3);
    EXPECT_EQ(row.bytes_sent / 10'000, 5U);
    EXPECT_GT(row.rate, 0U);
    EXPECT_TRUE(row.route && row.route->via.empty());
}

TEST(MemberReport, WhateverDecodesEncodesToTheSameBytes) {
    const detail::MemberRow row{"b",
                                "10.0.0.2:7000",
                                "arm",
                                MemberState::Suspect,
                                7,
                                30ms,
                                0.25,
                                1'000'000,
                                300,
                                400,
                                MemberRoute{{"c", "d"}, {"e"}}};
    const std::vector<std::byte> bytes = detail::encode_report({"a", 5s, {row, row}});
    const detail::MemberReport whole = detail::decode_report(bytes).value();
    EXPECT_EQ(whole.rows.at(1).route->via, row.route->via);
    EXPECT_EQ(detail::encode_report(whole), bytes);

    for (std::size_t at = 0; at < bytes.size(); ++at) {
        EXPECT_FALSE(detail::decode_report(ByteSpan(bytes).first(at)));
        for (const int value : {0, 1, 4, 17, 0x7f, 0x80, 0xff}) {
            std::vector<std::byte> changed = bytes;
            changed[at] = static_cast<std::byte>(value);
            if (const auto report = detail::decode_report(changed)) {
                EXPECT_EQ(detail::encode_report(*report), changed);
            }
        }
    }
}

} // namespace
} // namespace taut::rig
