#include "path/size_search.h"

#include <gtest/gtest.h>

namespace taut::detail {
namespace {

TEST(SizeSearch, AProbeFromAnEarlierRouteCannotLiftItAboveItsCeiling) {
    SizeSearch search(1157, 43);
    search.on_acked({}, {.number = 7, .size = 1200, .probe = true});
    EXPECT_EQ(search.size(), 1157U);
}

SizeSearch after_a_black_hole() {
    SizeSearch search(1200, 0);
    search.on_lost({}, {.number = 0, .size = 1200}, false);
    search.on_acked({}, {.number = 1, .size = 20});
    for (std::uint64_t number = 2; search.size() == 1200; ++number) {
        search.on_probe_sent();
        search.on_lost({}, {.number = number, .size = 1200, .probe = true}, true);
    }
    return search;
}

TEST(SizeSearch, AnotherRouteStartsFromTheSizeThatWorkedAndTriesItsCeiling) {
    SizeSearch search(1173, 27);
    search.start_from(after_a_black_hole());
    EXPECT_EQ(search.size(), SizeSearch::safe_udp_payload - 27);
    search.on_data_sent(5000);
    ASSERT_EQ(search.probe_due({}), 1173U);
    search.on_probe_sent();
    search.on_acked({}, {.number = 20, .size = 1173, .probe = true});
    EXPECT_EQ(search.size(), 1173U);

    SizeSearch wide(1200, 0);
    wide.start_from(search);
    EXPECT_EQ(wide.size(), 1200U);
}

TEST(SizeSearch, ScatteredLossesDoNotAddUpBehindALongerOne) {
    SizeSearch search(1200, 0);
    search.on_acked({}, {.number = 0, .size = 540});
    search.on_lost({}, {.number = 1, .size = 560}, false);
    for (std::uint64_t number = 2; number < 40; number += 2) {
        search.on_lost({}, {.number = number, .size = 540}, false);
        search.on_acked({}, {.number = number + 1, .size = 540});
        EXPECT_FALSE(search.probe_due({}) || search.needs_witness()) << number;
    }
}

} // namespace
} // namespace taut::detail
