// The dissector follows the documents alone, so these tests also hold the documents to the code.

#include <algorithm>
#include <set>
#include <sstream>

#include <gtest/gtest.h>

#include "process.h"
#include "secure/envelope.h"
#include "support/bytes.h"
#include "taut/inspect.h"
#include "taut/secure.h"
#include "taut/session.h"
#include "taut/sim_net.h"
#include "wire/envelope.h"

namespace taut::tools::test {
namespace {

using Lines = std::vector<std::string>;
using taut::test::Bytes;
using taut::test::from_hex;

std::string hex_of(const Bytes& bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string hex;
    for (const std::byte byte : bytes) {
        hex += {digits[std::to_integer<unsigned>(byte) / 16],
                digits[std::to_integer<unsigned>(byte) % 16]};
    }
    return hex;
}

class Dissector : public testing::Test {
protected:
    void SetUp() override {
        if (Process(".", "command -v tshark && command -v text2pcap").wait() != 0) {
            GTEST_SKIP() << "needs tshark and text2pcap";
        }
        std::filesystem::create_directory_symlink(TAUT_SOURCE_DIR, folder / "source");
    }

    Lines run(const std::string& command) {
        Process process(folder.path(), command);
        EXPECT_EQ(process.wait(), 0) << process.err();
        Lines lines;
        std::istringstream out(process.out());
        for (std::string line; std::getline(out, line);) {
            lines.push_back(line);
        }
        return lines;
    }

    void capture(const Lines& packets_in_hex, const std::string& ports) {
        std::string text;
        for (const std::string& packet : packets_in_hex) {
            text += packet + "\n";
        }
        write_file(folder / "hex", text);
        run("sed 's/ //g; s/../& /g; s/^/0000 /' hex | text2pcap -q -u " + ports + " - capture");
    }

    void capture(const std::vector<Bytes>& packets, const std::string& ports) {
        Lines in_hex;
        for (const Bytes& packet : packets) {
            in_hex.push_back(hex_of(packet));
        }
        capture(in_hex, ports);
    }

    /// With a home of its own, so that an installed copy of the dissector stays out of the way.
    Lines tshark(const std::string& arguments) {
        return run("HOME=$PWD tshark -n -X lua_script:source/native/tools/wireshark/taut.lua "
                   "-r capture -T fields " +
                   arguments);
    }

    Lines summaries(const std::string& arguments = "") {
        return tshark("-e _ws.col.Info " + arguments);
    }

    Lines documented_gossip() {
        return run("grep -oE '[45]6[0-9a-f]{40,}' source/docs/wire-format-gossip.md");
    }

    TemporaryFolder folder;
};

const std::string news = "46 05 0100000000000000 0200000000000000 01 ";

std::string life(int number) {
    return " 0" + std::to_string(number) + "00000000000000 ";
}

std::vector<std::pair<std::string, std::string>> packets_of_routes() {
    const std::string ends = life(1) + life(2);
    const std::string trail = life(1) + "01" + life(3);
    return {
        {"47 44332211 03 04 ff", "Part 4 of 4"},
        {"48 03" + ends + "03" + life(3) + life(4) + life(5) + "44 44332211 05 05 01",
         "Relayed, hop 4 of 4: Numbered 5: Ping"},
        {"58 00" + ends + "01" + life(3) + news, "Relayed copy, hop 1 of 2: Gossip News"},
        {"49 00" + ends + "05  07 44332211 01 04 0a000003 581b", "Routing Scout slot 7, urgent"},
        {"49 01" + ends + "05  04 07 44332211 81 02000000", "Routing Report slot 7"},
        {"49 02" + ends + "05" + trail + "09 01" + ends + trail + trail + trail + trail,
         "Routing Search after 1 of 1 relays"},
        {"49 03" + ends + "05  09 02" + life(3) + life(4), "Routing Found via 2"},
        {"5a 44332211" + life(9), "Check answered"},
    };
}

Bytes with_checksum(Bytes body) {
    body.resize(body.size() + wire::checksum_size);
    wire::Checksum("").fill(body);
    return body;
}

/// Cuts it at each byte, and changes each byte, and each run that may be a field.
void add_damaged_copies(const Bytes& body, std::set<Bytes>& copies) {
    for (std::size_t at = 0; at < body.size(); ++at) {
        copies.insert(with_checksum({body.data(), body.data() + at + 1}));
        const int old = std::to_integer<int>(body[at]);
        for (const int value : {0, 0x7f, 0xff, old + 1, old - 1, old ^ 8, old ^ 0x10, old ^ 0x20,
                                old ^ 0x40, old ^ 0x80}) {
            Bytes copy = body;
            copy[at] = static_cast<std::byte>(value);
            copies.insert(with_checksum(copy));
        }
        for (const std::size_t size : {2, 4, 8}) {
            Bytes copy = body;
            std::fill_n(&copy[at], std::min(size, body.size() - at), std::byte{0});
            copies.insert(with_checksum(copy));
        }
    }
}

TEST_F(Dissector, FindsAndReadsTheDocumentedExamplesOnAnyPort) {
    Lines packets{
        "44 44332211 ac02 02  06 05 05 05 6869 02 21  02 09 e807 3412 02 02 02 00  b49aabea",
        "42 44332211  ba7cb613"};
    for (const std::string& hex : documented_gossip()) {
        packets.push_back(hex);
    }
    capture(packets, "40001,40002");
    EXPECT_EQ(summaries(),
              (Lines{"Numbered 300: Messages ch1 class 2 seq 5-6; Ack 7-9,3", "Reset",
                     "Gossip Ping", "Gossip Challenge", "Gossip Introduce: a alive (0)",
                     "Gossip Ack", "Gossip PingReq: c suspect (5)", "Gossip RelayAck",
                     "Gossip Nack: c left (6)", "Gossip News: c dead (4294967295)"}));
    EXPECT_EQ(tshark("-e taut.token -e taut.floor -e taut.payload -e taut.ack.delay -c 1"),
              Lines{"0x11223344\t298\t6869,21\t1000"});
    EXPECT_EQ(tshark("-e taut.record.ipv4 -e taut.record.port -Y taut.record.metadata"),
              Lines{"10.0.0.1\t7000"});
    EXPECT_EQ(summaries("-o taut.cluster:other -Y taut"), Lines{});
}

TEST_F(Dissector, NamesWhatIsWrongWithAPacket) {
    const std::string header = "43 44332211 00 ";
    const std::string checksum = " 00000000";
    Lines packets;
    Lines expected;
    for (const auto& [frames, summary] : std::vector<std::pair<std::string, std::string>>{
             {"01 7f 01 ff 00 ffff", ": Ping; Extension 0x7f; Padding"},
             {"40 08 e803000000000000  41 03 05 d00f  42 0b feffffff0f ffffffff0f 07",
              ": Clock 1000 µs; Deadline in 2000 µs; Key 18446744073709551614 order 7"},
             {"41 03 05 05 01", " [malformed: a frame's fields do not fill its length]"},
             {"03 01 ffffffffffffffff3f", ": Delivered ch0 class 1 below 4611686018427387903"},
             {"03 01 ffffffffffffffff40", " [malformed: a varint is too large]"},
             {"03 01 8000", " [malformed: a varint is not in its shortest form]"},
             {"03 00 00", " [malformed: no such lane for this frame]"},
             {"06 02 00 7e", " [malformed: a field runs past the end]"},
             {"02 01 00 0000 02 00 00 00", " [malformed: an ack range is below zero]"},
             {"0c 14", ": Patience 20 ms"},
             {"3f", " [malformed: an unknown frame type]"}}) {
        packets.push_back(std::string(header).append(frames).append(checksum));
        expected.push_back("Ack" + summary + " [wrong checksum]");
    }
    capture(packets, "7000,7001");
    EXPECT_EQ(summaries(), expected);
}

TEST_F(Dissector, ReadsThePacketsOfRoutes) {
    std::vector<Bytes> packets{with_checksum(from_hex("22 44332211"))};
    Lines expected{"Packet [malformed: another wire version]"};
    for (const auto& [hex, summary] : packets_of_routes()) {
        packets.push_back(with_checksum(from_hex(hex)));
        expected.push_back(summary);
    }
    capture(packets, "7000,7001");
    EXPECT_EQ(summaries(), expected);
    EXPECT_EQ(tshark("-e taut.inside.ipv4 -e taut.scout.tag -Y taut.scout.urgent"),
              Lines{"10.0.0.3\t0x11223344"});
}

TEST_F(Dissector, CallsMalformedExactlyWhatTheLibraryDoes) {
    const std::string introduction = "0100000000000000 02000000 00000000 00001000 00081700 8000 "
                                     "ffffffff0f ffffffffffff0f00 01 ff ";
    const std::string numbered = "44 44332211 05 05 ";
    const std::string nearly_mapped = "00000000000000000000fffe0a000003 ";
    Lines bodies{"40 00000000 " + introduction + "0000000000000000 e8030000",
                 "45 44332211 " + introduction + "00 00 01",
                 "42 44332211",
                 "43 44332211 07  0c 14  40 08 ffffffffffff0f00",
                 news + "38 01 63 0300000000000000 00000000 0a000003 581b 00" + life(4) + "01 ff",
                 "56" + news.substr(2) + "06" + nearly_mapped + "581b",
                 numbered + "02 09 e807 3412 03 02 02 00 01 00  09",
                 numbered + "03 01 05  05 32 05  04 02 01 01  08 31 01 01",
                 numbered + "06 05 05 05 6869 02 21  70 01 ff  00 ff",
                 numbered + "41 10 ffffffffffffff07 ffffffffffffff07",
                 numbered + "42 0b ffffffff0f ffffffff0f 01  01",
                 numbered + "07 02 00 12 10 02 6869",
                 numbered + "07 02 00 f2ffffffffffffff3f f0ffffffffffffff3f 02 6869",
                 numbered + "0a 02 02 02  0b ffffffffffffffff3f 01 03 010203",
                 news + "06 01 63 0300000000000000 00000000 " + nearly_mapped + "581b"};
    for (const std::string& hex : documented_gossip()) {
        bodies.push_back(hex.substr(0, hex.size() - 2 * wire::checksum_size));
    }
    for (const auto& [hex, summary] : packets_of_routes()) {
        bodies.push_back(hex);
    }
    std::set<Bytes> copies;
    for (const std::string& body : bodies) {
        ASSERT_NE(inspect(with_checksum(from_hex(body))).front().name, "Invalid") << body;
        add_damaged_copies(from_hex(body), copies);
    }
    std::erase_if(copies, secure::looks_sealed);
    capture(std::vector(copies.begin(), copies.end()), "7000,7001");
    const Lines shown = summaries();
    ASSERT_EQ(shown.size(), copies.size());
    auto summary = shown.begin();
    for (const Bytes& copy : copies) {
        const bool invalid = inspect(copy).front().name == "Invalid";
        EXPECT_EQ(summary->find("[malformed") != std::string::npos, invalid)
            << hex_of(copy) << ": " << *summary;
        EXPECT_EQ(summary->find(".lua"), std::string::npos) << *summary;
        ++summary;
    }
}

TEST_F(Dissector, HoldsGossipToItsLongest) {
    const auto news_of_size = [](std::size_t size) {
        std::string hex = news;
        for (const std::size_t name : {128, 128, 128, 128, 128, 128, 128, 0}) {
            constexpr std::size_t rest_of_record = 20;
            const std::size_t left = size - from_hex(hex).size() - wire::checksum_size;
            const std::size_t length = name > 0 ? name : left - rest_of_record;
            hex += "02" + hex_of({static_cast<std::byte>(length)}) + std::string(2 * length, '6') +
                   "0300000000000000 00000000 0a000003 581b";
        }
        return with_checksum(from_hex(hex));
    };
    capture(std::vector{news_of_size(1200), news_of_size(1201)}, "7000,7001");
    EXPECT_EQ(tshark("-e udp.length -Y taut.malformed"), Lines{"1209"});
}

const std::string sealed_start = "27 72baa5c0 404142434445464748494a4b4c4d4e4f50515253545556";
const std::string sealed_end = " af7c21a3f64a104871 a65d8688cb6d1f25f171720b7f32e39c";

TEST_F(Dissector, ShowsTheEnvelopeOfASealedDatagram) {
    capture(Lines{sealed_start + "57" + sealed_end, sealed_start + "57 00"}, "7000,7001");
    EXPECT_EQ(summaries(), (Lines{"Sealed with key 72baa5c0, 9 B inside",
                                  "Sealed [malformed: a field runs past the end]"}));
    EXPECT_EQ(tshark("-e taut.sealed.key -e taut.sealed.ciphertext -e taut.sealed.tag -c 1"),
              Lines{"0x72baa5c0\taf7c21a3f64a104871\ta65d8688cb6d1f25f171720b7f32e39c"});
}

TEST_F(Dissector, FindsSealedDatagramsOnAnyPortAndLeavesLookalikes) {
    const std::string orderly = "27 00000001" + std::string(46, '0');
    const std::string lone = "27 11" + sealed_start.substr(5);
    capture(Lines{sealed_start + "57" + sealed_end, sealed_start + "58" + sealed_end,
                  orderly + "01" + sealed_end, orderly + "02" + sealed_end,
                  lone + "57" + sealed_end, lone + "57" + sealed_end},
            "40001,40002");
    EXPECT_EQ(tshark("-e frame.number -Y taut.sealed.key"), Lines{"2"});
    EXPECT_EQ(tshark("-2 -e frame.number -Y taut.sealed.key"), (Lines{"1", "2"}));
}

TEST_F(Dissector, ReadsASealedConnectionOnAnyPort) {
    SimNet net(1, {.delay = std::chrono::milliseconds(1)});
    std::vector<Bytes> packets;
    net.tap([&](const DatagramEvent& event) {
        if (event.fate == Fate::InFlight) {
            packets.emplace_back(event.bytes.begin(), event.bytes.end());
        }
    });
    Authority authority = Authority::create();
    SecureTransport sealed_a(net.endpoint({1, 1}), authority.issue("a"));
    SecureTransport sealed_b(net.endpoint({2, 2}), authority.issue("b"));
    Session a(sealed_a, {2, 2});
    Session b(sealed_b, {1, 1});
    b.on_message([](const Message&) {});
    for (int i = 0; i < 2; ++i) {
        a.send(Class::ReliableOrdered, Bytes(100));
        net.run_for({&a, &b}, std::chrono::milliseconds(100));
    }
    capture(packets, "40001,40002");
    const Lines shown = summaries("-2");
    ASSERT_GE(shown.size(), 5U);
    EXPECT_TRUE(shown[0].starts_with("Sealed in fleet " + authority.fleet_id())) << shown[0];
    std::set<std::string> types;
    for (const std::string& line : std::span(shown).subspan(2)) {
        EXPECT_TRUE(line.ends_with(" B inside") && line.find('[') == std::string::npos) << line;
        types.insert(line.substr(0, line.find_first_of(" :")));
    }
    EXPECT_EQ(types, (std::set<std::string>{"Ack", "Numbered", "Opening"}));
    EXPECT_EQ(tshark("-e taut.number -e taut.sealed.epoch -Y taut.intro.life"), Lines{"0\t0"});
}

TEST_F(Dissector, ReadsEveryPacketOfASimulation) {
    if (Process(".", "command -v taut").wait() != 0) {
        GTEST_SKIP() << "the taut program was not built";
    }
    run("taut sim source/tests/tools/every_frame.json --pcap capture");
    std::set<std::string> words;
    for (const std::string& line : tshark("-e _ws.col.Protocol -e _ws.col.Info")) {
        ASSERT_TRUE(line.starts_with("TAUT\t") && line.find('[') == std::string::npos) << line;
        std::istringstream text(line);
        for (std::string word; text >> word;) {
            words.insert(word.substr(0, word.find_first_of(":;")));
        }
    }
    for (const char* word :
         {"Hello",    "Welcome",   "Reset",   "Opening",   "Numbered", "Ack",        "Messages",
          "Fragment", "Delivered", "Dropped", "Skip",      "Settled",  "LossReport", "Repair",
          "Clock",    "Deadline",  "Gossip",  "Introduce", "alive",    "suspect"}) {
        EXPECT_TRUE(words.contains(word)) << word;
    }
    EXPECT_EQ(tshark(R"(-e frame.number -Y 'taut.type == "Hello" && !taut.clock.age')"), Lines{});
    const Lines sizes = tshark("-e taut.fragment.size -E occurrence=f -Y taut.fragment.size");
    EXPECT_EQ(std::set(sizes.begin(), sizes.end()), std::set<std::string>{"3000"});
}

} // namespace
} // namespace taut::tools::test
