#include "path/size_search.h"

#include <gtest/gtest.h>

namespace taut::detail {
namespace {

TEST(SizeSearch, AProbeFromAnEarlierRouteCannotLiftItAboveItsCeiling) {
    SizeSearch search(1157, 43);
    search.on_acked({}, {.number = 7, .size = 1200, .probe = true});
    EXPECT_EQ(search.size(), 1157U);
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
