#include "services/messaging/in_flight.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace taut::detail::messaging {
namespace {

TEST(InFlightMessages, AreGivenBackAsTheyWereAddedInAnyOrder) {
    Random dice(1);
    InFlight channel;
    std::map<MessageId, InFlight::Message> expected;
    InFlight::Message next{.id = 1, .receipt = {Receipt::Kind::Publication, 100}, .ordered = true};
    for (int i = 0; i < 500; ++i, next = next.after(1)) {
        next.id += dice.below(20) == 0 ? 1 : 0;
        next.receipt.id += dice.below(20) == 0 ? 1 : 0;
        channel.add(next);
        expected[next.id] = next;
    }
    while (!expected.empty()) {
        const MessageId id = dice.below(4) == 0 ? expected.begin()->first : dice.below(next.id + 2);
        InFlight::Message taken;
        const auto entry = expected.extract(id);
        ASSERT_EQ(channel.take(id, taken), !entry.empty()) << id;
        ASSERT_TRUE(entry.empty() || entry.mapped() == taken) << id;
    }
    EXPECT_FALSE(channel.oldest_flow());
}

} // namespace
} // namespace taut::detail::messaging
