// Transfers that succeed, through the real programs.

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <csignal>
#include <thread>

#include "descriptor.h"
#include "taut/event_loop.h"
#include "transfer_fixture.h"

namespace taut::tools::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class Transfer : public TransferFixture {
protected:
    void copy(const std::string& out = "out") {
        Process receiver = receive("--out " + out);
        Process sender = send();
        expect_success(sender, receiver);
    }
};

TEST_F(Transfer, BothEndsPrintWhatSha256sumPrints) {
    for (const std::size_t size : {0, 1, 65'535, 65'536, 65'537, 12'000'000}) {
        write_file(folder / "in", noise(size));
        Process receiver = receive();
        Process sender = send();
        expect_success(sender, receiver);
        expect_copy();
        Process reference = shell("sha256sum in out");
        ASSERT_EQ(reference.wait(), 0);
        EXPECT_EQ(sender.out() + receiver.out(), reference.out());
        EXPECT_EQ(sender.err() + receiver.err(), "");
        EXPECT_EQ(folder.listing(), "in out ");
    }
}

TEST_F(Transfer, TheSenderMayStartLongerAheadThanItsTimeout) {
    write_file(folder / "in", noise(100'000));
    Process sender = send("--in in --timeout 1 --wait inf");
    std::this_thread::sleep_for(1500ms);
    Process receiver = receive();
    expect_success(sender, receiver);
    expect_copy();
}

TEST_F(Transfer, TheReceiverMayStartLongerAheadThanItsTimeout) {
    write_file(folder / "in", noise(100'000));
    Process receiver = receive("--out out --timeout 1");
    std::this_thread::sleep_for(2200ms);
    Process sender = send();
    expect_success(sender, receiver);
    expect_copy();
}

TEST_F(Transfer, TakesNamesAndWildcards) {
    write_file(folder / "in", noise(100'000));
    const std::string from = std::to_string(sender_at.port());
    const std::string to = std::to_string(receiver_at.port());
    Process receiver =
        shell("exec recv_file --out out --bind 0.0.0.0:" + to + " --peer localhost:" + from);
    Process sender =
        shell("exec send_file --in in --bind localhost:" + from + " --peer 127.0.0.2:" + to);
    expect_success(sender, receiver);
    expect_copy();
}

TEST_F(Transfer, StandardOutputCarriesNothingButTheFile) {
    write_file(folder / "in", noise(300'000));
    for (const std::string name : {"-", "/dev/stdout"}) {
        Process receiver = receive("--out " + name);
        Process sender = send("--in - <in");
        expect_success(sender, receiver);
        EXPECT_TRUE(receiver.out() == read_file(folder / "in"));
        EXPECT_EQ(receiver.err(), sender.out().substr(0, 66) + name + "\n");
    }
}

TEST_F(Transfer, AStalledInputIsNotATimeout) {
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    Process receiver = receive("--out - --timeout 2");
    Process sender = send("--in - --timeout 2 <pipe");
    {
        const detail::Descriptor pipe(open((folder / "pipe").c_str(), O_WRONLY));
        ASSERT_EQ(write(pipe.get(), "early", 5), 5);
        EXPECT_TRUE(eventually([&] { return receiver.out() == "early"; }));
        std::this_thread::sleep_for(3s);
        ASSERT_TRUE(sender.running()) << sender.err();
        ASSERT_EQ(write(pipe.get(), " late", 5), 5);
    }
    expect_success(sender, receiver);
    EXPECT_EQ(receiver.out(), "early late");
}

TEST_F(Transfer, AStalledOutputHoldsTheSenderBackAndIsNotATimeout) {
    write_file(folder / "in", noise(8'000'000));
    ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
    Process receiver = receive("--out pipe --timeout 2");
    Process sender = send("--in in --timeout 2 --window 64");
    const detail::Descriptor stalled(open((folder / "pipe").c_str(), O_RDONLY));
    std::this_thread::sleep_for(3s);
    ASSERT_TRUE(sender.running()) << sender.err();
    EXPECT_LT(sender.proc_figure("io", "rchar"), 4'000'000U);
    Process reader = shell("exec cat pipe >out");
    expect_success(sender, receiver);
    EXPECT_EQ(reader.wait(), 0);
    expect_copy();
    EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
}

TEST_F(Transfer, AReplacedFileKeepsItsPermissions) {
    write_file(folder / "in", "new");
    write_file(folder / "out", "older and longer");
    fs::permissions(folder / "out", fs::perms{0750});
    copy();
    expect_copy();
    EXPECT_EQ(fs::status(folder / "out").permissions(), fs::perms{0750});
}

TEST_F(Transfer, ASymbolicLinkIsWrittenThrough) {
    write_file(folder / "in", "content");
    fs::create_directory(folder / "below");
    fs::create_symlink("../not-yet", folder / "below/link");
    copy("below/link");
    EXPECT_TRUE(fs::is_symlink(folder / "below/link"));
    expect_copy("not-yet");
}

TEST_F(Transfer, AFileCanBeSentOntoItself) {
    write_file(folder / "in", noise(500'000));
    copy("in");
    EXPECT_TRUE(read_file(folder / "in") == noise(500'000));
}

TEST_F(Transfer, TakesTheLongestName) {
    write_file(folder / "in", "content");
    copy(std::string(255, 'n'));
    expect_copy(std::string(255, 'n'));
}

TEST_F(Transfer, SendsAFileThatMisstatesItsSize) {
    fs::create_symlink("/proc/version", folder / "in");
    copy();
    expect_copy();
    EXPECT_GT(fs::file_size(folder / "out"), 0U);
}

TEST_F(Transfer, TheRateCapHolds) {
    write_file(folder / "in", noise(250'000));
    const auto start = std::chrono::steady_clock::now();
    Process receiver = receive();
    Process sender = send("--in in --rate 4M");
    expect_success(sender, receiver);
    EXPECT_GT(std::chrono::steady_clock::now() - start, 400ms);
}

TEST_F(Transfer, AHangUpIsIgnoredUnderNohup) {
    write_file(folder / "in", noise(500'000));
    Process receiver = shell(command("nohup recv_file", receiver_at, sender_at, "--out out"));
    Process sender = send("--in in --rate 8M");
    ASSERT_TRUE(is_under_way(receiver));
    receiver.signal(SIGHUP);
    expect_success(sender, receiver);
}

TEST_F(Transfer, SurvivesLossDuplicationReorderingAndDamage) {
    write_file(folder / "in", noise(2'000'000));
    RealUdpTransport relay(own_loopback());
    Process receiver =
        shell(command("recv_file", receiver_at, relay.local_endpoint(), "--out out"));
    Process sender = shell(command("send_file", sender_at, relay.local_endpoint(), "--in in"));

    EventLoop loop;
    std::mt19937 random(1);
    const auto forward = [&](const Datagram& datagram) {
        std::vector<std::byte> bytes(datagram.bytes.begin(), datagram.bytes.end());
        if (random() % 50 == 0) {
            bytes[random() % bytes.size()] ^= std::byte{4};
        }
        const Endpoint to = datagram.peer == sender_at ? receiver_at : sender_at;
        loop.after(random() % 5000 * 1us, [&relay, to, bytes = std::move(bytes)] {
            relay.send(std::array{Datagram{to, bytes}});
        });
    };
    loop.watch(relay.fd(), EventLoop::Ready::Readable, [&] {
        for (std::array<Datagram, 1> batch; relay.recv(batch) > 0;) {
            constexpr std::array copies{0, 0, 1, 1, 1, 1, 1, 1, 1, 2};
            for (int i = copies[random() % copies.size()]; i > 0; --i) {
                forward(batch[0]);
            }
        }
    });
    while (sender.running()) {
        loop.run_once(10ms);
    }
    // The receiver may still be waiting for its last ack, but the file must be in place.
    EXPECT_EQ(sender.wait(), 0) << sender.err();
    expect_copy();
}

} // namespace
} // namespace taut::tools::test
