// The examples of docs/wire-format-topics.md, and what it calls malformed.

#include <gtest/gtest.h>

#include "support/bytes.h"
#include "wire/messaging/letters.h"

namespace taut::wire {
namespace {

using test::from_hex;

test::Bytes written(const auto& letter) {
    test::Bytes bytes(messaging_overhead + letter.payload.size());
    Writer out(bytes);
    write_letter(out, letter);
    bytes.resize(out.size());
    return bytes;
}

TEST(LetterFormat, MatchesTheManual) {
    const ByteSpan hi = test::bytes_of("hi");
    EXPECT_EQ(written(Publication{1, 2, true, false, "a/b", 5, 4, 3, hi}),
              from_hex("72 01 03 612f62 05 01 06 6869"));
    EXPECT_EQ(written(Publication{.alias = 1, .payload = hi}), from_hex("00 01 6869"));
    EXPECT_EQ(written(Call{CallKind::Request, 0, 9, "go", hi}), from_hex("80 09 02 676f 6869"));
    EXPECT_EQ(encode_control({ControlKind::Changes, {{1}, {2, "a/*"}}}),
              from_hex("01 01 00 02 03 612f2a"));
}

TEST(LetterFormat, RefusesWhatIsMalformed) {
    for (const char* const hex :
         {"", "00", "10 01 00", "10 01 01 2a", "10 01 05 61", "20 01 01 02", "40 01 01", "80 01"}) {
        Publication publication;
        EXPECT_FALSE(read_publication(from_hex(hex), publication)) << hex;
    }
    for (const char* const hex : {"", "00 01", "80 01", "80 01 01 2f", "e0 01", "90"}) {
        EXPECT_FALSE(read_call(from_hex(hex))) << hex;
    }
    for (const char* const hex : {"", "07", "00 01 00", "01 01 02 2a2a", "02 00", "04 01", "05"}) {
        EXPECT_FALSE(decode_control(from_hex(hex))) << hex;
    }
}

} // namespace
} // namespace taut::wire
