#include "path/size_search.h"

#include <gtest/gtest.h>

namespace taut::detail {
namespace {

TEST(SizeSearch, AProbeFromAnEarlierRouteCannotLiftItAboveItsCeiling) {
    SizeSearch search(1157, 43);
    search.on_acked({}, {.number = 7, .size = 1200, .probe = true});
    EXPECT_EQ(search.size(), 1157U);
}

} // namespace
} // namespace taut::detail
